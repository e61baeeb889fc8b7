"""MaxQuant's proteinGroups.txt."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..._errors import FileError
from ...notes._reading import DECOYS, ZEROS_MISSING
from .._annotation._samples import require_unique
from .._text._headers import header_key
from ._grid import read_column
from ._reading import Reading, Source, new_anndata
from ._sample_names import best_spelling

# Best first. R turns the spaces into dots.
_MEASURES = ("LFQ intensity", "Reporter intensity corrected", "Intensity", "iBAQ")
_RATIO = "Ratio H/L normalized"
_CHANNEL = re.compile("[LMH][ ._].+")
_IDS = ("majorityproteinids", "proteinids")
_FLAGS = {"reverse", "decoy", "potentialcontaminant", "contaminant", "onlyidentifiedbysite"}
_LARGEST_LOG_VALUE = 100


def _sample_columns(header: list[str], measures: Sequence[str] = _MEASURES) -> tuple[str, dict[str, int]]:
    has_ratios = any(re.match("ratio[hm]l", header_key(name)) for name in header)
    for measure in measures:
        pattern = re.compile(re.sub("[ /]", "[ ._/]", measure) + "[ ._](?!peptides$)(.+)", re.I)
        found = [(match[1], j) for j, name in enumerate(header) if (match := pattern.fullmatch(name))]
        # With several experiments, each reporter channel also has a column of their total.
        if measure.startswith("Reporter"):
            found = [(name, j) for name, j in found if not name.isdecimal()] or found
        # With SILAC, each experiment and each channel also has a column of its total.
        elif measure != _RATIO and (has_ratios or {"L", "H"} <= dict(found).keys()):
            channels = [(name, j) for name, j in found if _CHANNEL.fullmatch(name)]
            found = channels or found
        if found:
            require_unique([name for name, _ in found], f"the {measure} columns")
            return measure, dict(found)
    return "", {}


def read_maxquant(source: Source) -> Reading | None:
    table = source.table
    if not any(header_key(name) in _IDS for name in table.header):
        return None
    measure, samples = _sample_columns(table.header)
    if not samples:
        return None
    # A sample table that lists SILAC's experiments, and not their channels, asks for their ratios.
    if source.samples is not None and (ratios := _sample_columns(table.header, [_RATIO])[1]):
        in_table = source.samples.best_column
        if in_table(list(ratios))[1] > in_table(list(samples))[1]:
            measure, samples = _RATIO, ratios
    keys = {header_key(name): j for j, name in reversed(list(enumerate(table.header)))}
    frame = table.frame()
    proteins = frame.iloc[:, next(keys[name] for name in _IDS if name in keys)].str.split(";").str[0]
    flagged = frame.iloc[:, [keys[name] for name in _FLAGS & set(keys)]].eq("+").any(axis="columns")
    is_real = ~flagged & ~proteins.str.match("REV_|CON_") & (proteins != "")
    frame, style = frame[is_real], table.number_style()
    if frame.empty:
        raise FileError(f"{table.path} holds no proteins but decoys and contaminants. Check the search.")
    values = np.array([read_column(frame.iloc[:, j], table.path, style) for j in samples.values()])
    n_zeros = np.count_nonzero(values == 0)
    values[values == 0] = np.nan
    var = pd.DataFrame(index=proteins[is_real].tolist())
    if "genenames" in keys:
        var["symbol"] = frame.iloc[:, keys["genenames"]].to_numpy()
    names = best_spelling([list(samples), [table.header[j] for j in samples.values()]], source.samples)
    return Reading(
        new_anndata(values, pd.DataFrame(index=names), var),
        f"the {measure} columns of a MaxQuant table",
        scale="linear"
        if (values > _LARGEST_LOG_VALUE).any() or (measure == _RATIO and not (values < 0).any())
        else None,
        notes=[DECOYS(n=(~is_real).sum()), ZEROS_MISSING(n=n_zeros)],
    )
