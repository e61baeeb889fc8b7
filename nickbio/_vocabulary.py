"""The one vocabulary of missing values, for expression, sample tables and outcomes."""

import re
from collections.abc import Iterable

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
