"""Olink's export, with a row for each sample and assay."""

import pandas as pd

from .._text._cells import column_names, joined_words
from ._long import read_rows
from ._reading import Reading, Source

_CONTROL_ASSAY = r"(?i)(ext(ension)?|inc(ubation)?|amp(lification)?|det(ection)?)[ _](control|ctrl)"
_CONTROL_SAMPLE = r"(?i)control_sample|(neg(ative)?|plate|sample)[ _](ctrl|control)"


def read_olink(source: Source) -> Reading | None:
    table = source.table
    if len(table.header) > 100:
        return None
    named = {joined_words(name): name for name in column_names(table.header)}
    sample = named.get("sampleid") or named.get("sample") or named.get("samplename")
    if sample is None or not {"assay", "npx"} <= set(named):
        return None
    assay = named["assay"]

    def controls(rows: pd.DataFrame) -> pd.Series:
        is_assay, is_sample = rows[assay].str.match(_CONTROL_ASSAY), rows[sample].str.match(_CONTROL_SAMPLE)
        if "assaytype" in named:
            is_assay |= rows[named["assaytype"]].str.contains("(?i)ctrl|control")
        # Without Olink's own level SAMPLE, the column is the study's, and its controls are people.
        if "sampletype" in named and (types := rows[named["sampletype"]].str.upper()).eq("SAMPLE").any():
            is_sample |= types.str.contains("CTRL|CONTROL")
        return rows[assay].where(is_assay, rows[sample].where(is_sample))

    # Several panels measure some proteins, each by an assay with its own id.
    reading = read_rows(table, named.get("olinkid", assay), sample, named["npx"], controls=controls)
    var = reading.adata.var
    if assay in reading.adata.obs:  # the only protein
        var[assay] = reading.adata.obs.pop(assay).iloc[0]
    if assay in var:
        var[named["olinkid"]] = var.index
        var["symbol"] = var.pop(assay)
        reading.adata.var_names = var["symbol"].tolist()
    reading.layout, reading.scale = "Olink's export", "log"
    return reading
