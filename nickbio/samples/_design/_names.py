"""What the names and labels of a sample table hint at: donors, batches or biology.

A name must be read whole: `patient_age` and `platelet count` hold the right letters and the wrong thing.
"""

import re
import unicodedata
import warnings

import pandas as pd

from ..._barcodes import barcode
from ...genes import _table
from .._levels import levels
from .._wording import harm, leaning

_WRAPPING = re.compile(r"^(sample.)?(characteristics(.ch\d)?|factor.?value|comment)(?=[\W_])|[\W_]ch\d$|\(.*\)", re.I)
_ID = r"(?:submitter|unique|study|anon\w*)?(?:id|ids|identifier|identity|uid|uuid|barcode|number|num|nbr|no|nr|n°)"
_NAME = r"(?:code|name|label|index|key|initials|tag|eartag)"
_BEING = r"patient|donor|subject|individual|participant|volunteer|person|animal|mouse|rat|pig|monkey|macaque|cases?"
_SHORT_BEING = r"pat|pt|subj|usubj|indiv|ind"
_SOURCE = r"bcr|unique|study|source|original|orig|blood|tissue|cell|human|anonymi[sz]ed|anonymous|deidentified|sample"
_DONOR_ID = re.compile(rf"(?:\w*(?:{_BEING})|{_SHORT_BEING}){_ID}")
_DONOR = re.compile(rf"(?:{_SOURCE})*(?:{_BEING}|{_SHORT_BEING}){_NAME}?|(?:{_ID}|{_NAME})(?:of)?(?:{_BEING})|pid")
_NO_DONOR = re.compile(
    r"none|pool(ed)?|(healthy|normal)?[ _]?(controls?|ctrl|donor|volunteer)?|reference|blank|cell[ _]line", re.I
)

_STEP = (
    r"scan(?:ning|ned)?|hyb\w*|process(?:ing|ed)?|seq(?:uencing|uenced)?|extraction|isolation|librar(?:y|ies)|lib|"
    r"prep(?:aration)?|amplification|label+ing|(?:micro)?array|chip|assay|run|batch|plate|cel|flowcell"
)
_TECHNICAL = rf"(?:{_STEP}|rna|dna|cdna|pcr|sample|sort(?:ing)?|facs|tmt|ms|illumina|affy(?:metrix)?|experiment(?:al)?)"
_BATCH = re.compile(
    rf"(?:\w*batch|{_TECHNICAL}*(?:plate|lane|flowcell|run))(?:{_ID}|{_NAME})?"
    rf"|(?:sentrix|slide|beadchip|chip){_ID}|(?:scan|hyb\w*|processing|sequencing|extraction)day"
)
_DATE = r"(?:date(?:and)?(?:time)?|timestamp)"
_DATED = re.compile(rf"{_TECHNICAL}*(?:{_STEP}|experiment){_DATE}|{_DATE}(?:of)?{_TECHNICAL}*(?:{_STEP}|experiment)")
_TIME_OF_DAY = re.compile(r"[T_ ]?\d{1,2}:\d\d(:\d\d([.,]\d+)?)?( ?[ap]m)?( ?(Z|UTC|GMT|[+-]\d\d:?\d\d))?", re.I)

_FACILITY = re.compile(
    r"cent(er|re|ro)|zentrum|hospital|hopital|[ck]lini[ck]|institut\w*|lab|labor\w*|plat+[ae]?form\w*|scanner|sequencer|instrument"
)
_ORIGIN = re.compile(r"site|cohort|series|study|dataset|country|city|kit|operator|extraction|processing|preservation")
_TECHNICAL_LEVEL = re.compile(r"(?i)g(se|pl)\d+|cy[35]|ffpe|(fresh.?)?frozen")
_HANDLING = re.compile(r"id|source|batch|bank|protocol|method|date|year|run|plate|library|rna|qc|storage|sample")
_TRAIT = re.compile(
    r"er|pg?r|hr|her2|erbb2|o?estrogen\w*|progest\w*|re[cz]ept\w*|pam50|msi|mmr|idh\d?|mgmt|hpv|ebv|hiv|"
    r"\w*(sub|sous|cell|pheno|geno|karyo|histo)t[yi]p\w*|subgroup|lineage|clusters?|leiden|louvain|molecular|"
    r"stage|stadi\w+|stade|estadio|tnm|figo|grad(e|o|ing)?|gleason|[hi]+stolog\w*|patholog\w*|nodes?|nodal|"
    r"mut|muta\w+|fusion|amplifi\w+|deletion|cytogen\w*|sexe?|sexo|gender|geschlecht|age|menopaus\w*|smok\w+|"
    r"severity|event\w*|death|vital|surviv\w+|os|[pdr]fs|relapse|recurr\w+|remission|metasta\w+|respon\w+|recist"
)
# These name a trait only by themselves: `tissue type` is one, and `tissue fixation` is not.
_BARE_TRAIT = re.compile(
    r"(primary|final|clinical|major)?(tissue|cell|diagnos[ie]s|disease|treatment|therapy|dose|outcome|label)s?"
    r"(type|state|status|group|class|arm)?"
)
_TRAIT_LEVEL = re.compile(
    r"(?i:(er|pr|her2)?[ _]?([+-]|pos|neg|positiv[eo]?|negativ[eo]?)|wt|wild.?typ\w*|mut|muta\w+|(fe)?male|"
    r"(stage|grade) ?\w{1,4}|lum(inal)?[ _]?[ab]?|basal.*|her2.*|tnbc|ms[si](-[hl])?|cr|pr|sd|pd)"
    r"|[A-Z][A-Z\d]{2,}(/|::)[A-Z][A-Z\d]{2,}"  # a fusion, as BCR/ABL
)
_STAGE = re.compile(r"(?i)(i{1,3}|iv)[abc]?")
_TRANSLOCATION = re.compile(r"\b(t|del|inv)\(\d")
_MAX_GENE_STATES = 4
_CELL_BARCODE = re.compile(r"[ACGT]{12,}")

_FLAGS = ({"0", "1"}, {"-1", "1"}, {"n", "y"}, {"no", "yes"}, {"false", "true"}, {"f", "t"}, {"f", "m"})
_LONGEST_NAME = 60
_FEW_DONORS = 6


def _letters(name: object) -> str:
    """A name without case, separators and what GEO wraps it in; empty if it relates one thing to another."""
    text = _WRAPPING.sub("", str(name).strip()).replace("#", " no")
    words = [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z°]+", text)]
    relates = {"in", "on", "per", "within", "by", "for", "is", "has", "same"} & set(words)
    return "" if relates or len(text) > _LONGEST_NAME else "".join(words)


def _can_be_ids(found: pd.Series) -> bool:
    """Measurements and answers of yes or no name nothing."""
    fractions = found.str.fullmatch(r"-?\d+\.\d+")
    return len(found) > 1 and set(found.str.casefold()) not in _FLAGS and not fractions.mean() > 0.5


def _look_like_ids(found: pd.Series, n_samples: int) -> bool:
    """Tell `P1`, `P2` from `healthy`, `T2D` in a column that is only called `subject`."""
    if len(found) < _FEW_DONORS:
        stems = found.str.replace(r"\d+$|(?<![a-zA-Z\d])[A-Z]$", "", regex=True)
        return bool((stems != found).all()) and stems.str.fullmatch(r"[\w .#-]*").all() and stems.nunique() <= 2
    coded = found.str.contains(r"\d|(?<![a-zA-Z])[A-Z]$").mean() > 0.5
    return bool(coded) or n_samples <= _FEW_DONORS * len(found) or len(found) >= 2 * _FEW_DONORS


def donor_labels(column: pd.Series) -> pd.Series:
    """Each sample's donor, missing where unknown. `control` or `pool` among ids is not one donor."""
    labels = levels(column)
    return labels.mask(labels.isin([level for level in labels.dropna().unique() if _NO_DONOR.fullmatch(level)]))


def donor_columns(obs: pd.DataFrame) -> list[str]:
    """The columns that read as the id of a patient, donor, subject or animal and have repeats, fewest donors first."""
    n_donors = {}
    for name, column in obs.items():
        letters = _letters(name)
        is_id = _DONOR_ID.fullmatch(letters)
        if not (is_id or _DONOR.fullmatch(letters)):
            continue
        labels = donor_labels(column).dropna()
        found = pd.Series(labels.unique(), dtype=object)
        # `case` or `patient` with 1 and 2 is a diagnosis.
        coded_group = letters in {"case", "cases", "patient"} and len(found) <= 3 and found.str.isdecimal().all()
        if len(found) == len(labels) or coded_group or not _can_be_ids(found):
            continue
        if is_id or _look_like_ids(found, len(labels)):
            n_donors[str(name)] = len(found)
    return sorted(n_donors, key=n_donors.__getitem__)


def _days(labels: pd.Series) -> pd.Series:
    """Drop the time of day, and give each day one spelling."""
    stamps = pd.Series(labels.dropna().unique(), dtype=object)
    # A spreadsheet counts days, with the time as the fraction.
    text = stamps.str.replace(r"^(\d{5})\.\d+$|^(\d{8})[T_ ]?\d{6}$", r"\1\2", regex=True)
    text = text.str.replace(_TIME_OF_DAY, "", regex=True).str.strip(" ,")
    with warnings.catch_warnings(action="ignore"):  # about the order of day and month, which does not matter here
        days = pd.to_datetime(text, format="mixed", errors="coerce", utc=True)
    text = text.groupby(days.astype(str).where(days.notna(), text)).transform("first")
    return labels.map(dict(zip(stamps, text, strict=True))).astype(object)


def batch_labels(column: pd.Series) -> pd.Series:
    """Each sample's batch, missing where unknown. A date and time becomes its day."""
    labels = levels(column)
    dated = _DATED.fullmatch(_letters(column.name)) or pd.api.types.is_datetime64_any_dtype(column)
    return _days(labels) if dated and labels.notna().any() else labels


def batch_columns(obs: pd.DataFrame) -> dict[str, pd.Series]:
    """The labels of each column that reads as a batch, plate, lane or scan date which most samples share."""
    batches = {}
    for name, column in obs.items():
        letters = _letters(name)
        if not (_BATCH.fullmatch(letters) or _DATED.fullmatch(letters)):
            continue
        labels = batch_labels(column)
        known = labels.dropna()
        found = pd.Series(known.unique(), dtype=object)
        # Batches may be numbered 0 and 1. A run of the Sequence Read Archive is one library.
        named = _can_be_ids(found) or set(found) == {"0", "1"}
        if named and known.duplicated(keep=False).mean() >= 0.5 and not found.str.fullmatch(r"[SED]RR\d+").all():
            batches[str(name)] = labels
    return batches


def _words(name: object) -> list[str]:
    plain = unicodedata.normalize("NFKD", _WRAPPING.sub("", str(name))).encode("ascii", "ignore").decode()
    parts = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", plain)
    return [word.lower() for word in [*re.findall(r"[A-Za-z\d]+", plain), *parts]]


def describe_patients(found: pd.Series) -> bool:
    """Whether some of these levels are words for a patient's state, such as `control`, `relapse` or `mutant`."""
    worded = found[~found.str.fullmatch(r"[\d.]+|\w")]
    has_leaning = any(leaning(level) or harm(level.casefold()) for level in worded)
    return has_leaning or bool(worded.str.fullmatch(_TRAIT_LEVEL).any())


def reads_as_facility(name: object, found: pd.Series) -> bool:
    """The name or the levels `found` say where or how samples were measured, which is no coding of an outcome."""
    words = _words(name)
    if any(map(_FACILITY.fullmatch, words)) or found.str.fullmatch(_TECHNICAL_LEVEL).all():
        return True
    # A `cohort` may be cases and controls, and a `metastatic site` is biology.
    is_trait = any(map(_TRAIT.fullmatch, words)) or describe_patients(found)
    return any(map(_ORIGIN.fullmatch, words)) and not is_trait


def reads_as_biology(name: object, found: pd.Series) -> bool:
    """The name, or the levels `found`, are those of a patient's or a tumour's trait, or the name is a gene's."""
    words = _words(name)
    if reads_as_facility(name, found) or any(map(_HANDLING.fullmatch, words)):
        return False
    if any(map(_TRAIT.fullmatch, words)) or _BARE_TRAIT.fullmatch(_letters(name)) or _TRANSLOCATION.search(str(name)):
        return True
    symbols = re.findall(r"\b[A-Z][A-Z\d]{2,}(?![a-z])", str(name).replace("_", " "))
    are_states = len(found) <= _MAX_GENE_STATES and not found.str.fullmatch("[A-E]").all()
    if are_states and any(symbol in _table.rows("symbol") for symbol in symbols):
        return True
    are_stages = len(found) > 2 and found.str.fullmatch(_STAGE).mean() > 0.5
    return bool(are_stages or found.str.fullmatch(_TRAIT_LEVEL).mean() > 0.5)


def read_as_ids(found: pd.Series) -> bool:
    """Codes such as `S1`, `mouse 12` or `B`, and not words."""
    return bool(found.str.contains(r"\d$|(?<![a-zA-Z\d])[A-Z]$").mean() > 0.5)


def tcga_patients(ids: pd.Index) -> pd.Series:
    return pd.Series([code.patient if (code := barcode(sample)) else None for sample in ids], ids, dtype=object)


def cell_runs(ids: pd.Index) -> pd.Series | None:
    """What stands around each cell's barcode, as in `S1_ACGT...` or `ACGT...-2`: the run that it comes from."""
    if not ids[:100].str.contains(_CELL_BARCODE).all():
        return None
    return pd.Series("run " + ids.str.replace(_CELL_BARCODE, "", regex=True), ids)


def id_stems(ids: pd.Series) -> pd.Series:
    """Each sample's id without its last part, as `P1` of `P1_left`."""
    return ids.astype(str).str.replace(r"[-_. :,]+[^-_. :,]*$", "", regex=True)
