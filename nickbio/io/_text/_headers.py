"""What the name of a row or column says about it."""

import re
from collections.abc import Sequence

from ._cells import is_number, words

SAMPLE_WORDS = {"sample", "samples", "sampleid", "patient", "patients", "subject", "donor", "barcode"}
GENE_WORDS = {"gene", "genes", "geneid", "probe", "probes", "probeset", "symbol", "feature", "ref"}
OUTCOME_WORDS = {
    *("outcome", "label", "class", "target", "group", "condition", "phenotype", "response", "responder", "diagnosis"),
    *("event", "status", "time", "survival", "relapse", "recurrence", "metastasis", "metastases", "death"),
    *("followup", "months", "years", "days", "age", "sex", "gender", "stage", "grade", "batch", "disease"),
}
_ID_WORDS = {"id", "ids", "name", "entrez", "ensembl", "unnamed"}
_OUTCOME_NAMES = {"y", "os", "pfs", "dfs", "rfs", "dmfs", "dss", "bmi", "pid", "futime", "fustat"}
_GENE_ANNOTATION = re.compile(
    r"(entrez|ncbi|locuslink|hgnc|gene|probe)[ _.]?(gene)?[ _.]?(id)?|(gene|transcript)?[ _.]?length"
    r"|(gene[ _.]?)?(start|end|width|chr|chrom|chromosome|strand|description|symbol|name|(bio)?type)|gweight"
    # The statistics of DESeq2, edgeR and limma, which are often saved beside the counts.
    r"|basemean|log2?[ _.]?(fc|fold[ _.]?change)|lfcse|stat|[pq][ _.-]?val(ue)?|padj|adj[ _.]p[ _.]val|fdr|aveexpr",
    re.I,
)


def header_key(name: str) -> str:
    """A header without its case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", name.lower())


def names_sample_annotation(name: str) -> bool:
    if name.lower() in _OUTCOME_NAMES or header_key(name) == "riskscore":
        return True
    return bool((OUTCOME_WORDS | SAMPLE_WORDS) & set(words(name)))


def names_ids(name: str) -> bool:
    return bool(name) and set(words(name)) <= SAMPLE_WORDS | GENE_WORDS | {"id", "entrez"}


def names_gene_annotation(name: str) -> bool:
    return _GENE_ANNOTATION.fullmatch(name) is not None


def is_headless(first_row: Sequence[str]) -> bool:
    """Tell a first row that holds a gene and its values from one that names the columns."""
    said = set(words(first_row[0]))
    # ID1 is a gene, and N_noFeature is a tally.
    is_id = any(word.isdecimal() for word in said - {"0"}) or first_row[0].startswith(("N_", "__"))
    if not is_id and (not first_row[0] or said & (SAMPLE_WORDS | GENE_WORDS | _ID_WORDS)):
        return False
    return bool(first_row[-1]) and is_number(first_row[-1])
