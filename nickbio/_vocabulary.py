"""The one vocabulary of tables and outcomes: what is missing, and which spellings are one level."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping

_MARKS = ("", "?", ".", "--", "---", "'--", "na", "n/a", "n.a.", "n.a", "nan", "<na>", "null", "n.d.", "n.d", "n/d")
_SPREADSHEET_ERRORS = ("#n/a", "#na", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!")
_NOT = ("available", "reported", "applicable", "evaluated", "determined", "assessed", "known", "recorded", "collected")
_PHRASES = ("na", "n/a", "unk", "unknown", "missing", "no data", "not provided", *(f"not {word}" for word in _NOT))
_TCGA = ("[discrepancy]", "[pending]", "[completed]", "not allowed to collect")

MISSING = frozenset(
    {*_MARKS, *_SPREADSHEET_ERRORS, *_TCGA}
    | {
        form.format(phrase.replace(" ", space))
        for phrase in _PHRASES
        for space in " _"
        for form in ("{}", "[{}]", "({})", "<{}>")
    }
)
"""In lower case, what is missing wherever it stands."""

_DASHES = frozenset("-–—")
MISSING_NUMBER = MISSING | _DASHES | {"none", "nd"}
"""Among words the last few can be levels (ER "-", drug "None", diet "ND"); among numbers they cannot."""

NO_GENE = frozenset({"", "?", "-", "--", "---", "NA", "N/A", "#N/A", "NaN", "null", "NULL", "<NA>"})
"""What stands for no gene id. Letter case counts, since `na` and `nan` are genes of the fly."""

LOWER_BOUND = re.compile(r"^(?:>=?|≥) ?(?=\d)|(?<=\d) ?\+$")
"""The mark of a time that was outlasted: `>72`, or `72+` as R prints it."""

_ALLELES = re.compile(r"(?:([a-z])/?\1[ ;]?)+")
_YES_OR_NO = ({"0", "1"}, {"no", "yes"}, {"false", "true"}, {"alive", "dead"}, {"case", "control"})
_DIET_OR_DIABETES = re.compile(r"hfd?|hfhs|wd|hcd|t[12]dm?|dm?|.*diabet.*")


def missing_levels(levels: Iterable[str]) -> set[str]:
    """Those of a column's levels that stand for no value. For a few, that depends on the others."""
    folded = {level: " ".join(level.casefold().split()) for level in levels}
    real = set(folded.values()) - MISSING
    others = real - MISSING_NUMBER
    if "+" not in real and len(real) > 2:
        real -= _DASHES
    if others in _YES_OR_NO:
        real.discard("none")
    # "Not determined", unless it is the normal diet, the non-diabetic or the only other level.
    if len(real) > 2 and not any(map(_DIET_OR_DIABETES.fullmatch, others)):
        real.discard("nd")
    return {level for level, key in folded.items() if key not in real}


def _are_genotypes(key: str, spellings: list[str], *, alone: bool) -> bool:
    """`AA`, `Aa` and `aa` are; the stages `II` and `ii` beside `III` are not."""
    mixed = any(not (spelling.isupper() or spelling.islower()) for spelling in spellings)
    return bool(_ALLELES.fullmatch(key)) and (mixed or alone)


def usual_spellings(counts: Mapping[str, int], *, declared: bool = False) -> dict[str, str]:
    """Give each level that is not missing the commonest of the spellings that differ from it in case or spaces.

    Genotypes stay apart. So do levels that the user has `declared`, as in a factor, but for yes and no.
    """
    gaps = missing_levels(counts)
    alike = defaultdict(list)
    for level in sorted(counts.keys() - gaps, key=lambda level: (-counts[level], level)):
        alike[" ".join(unicodedata.normalize("NFKC", level).casefold().rstrip(".").split())].append(level)
    usual: dict[str, str] = {}
    for key, spellings in alike.items():
        own_word = declared and key not in {"yes", "no", "true", "false"}
        apart = own_word or _are_genotypes(key, spellings, alone=len(alike) == 1)
        usual |= {level: level if apart else spellings[0] for level in spellings}
    return usual


def alphabetical(levels: Iterable[str]) -> list[str]:
    """In the order of R's factors, where `control` comes before `Treated`."""
    return sorted(set(levels), key=lambda level: (level.casefold(), level.swapcase()))
