"""The exports of qPCR instruments, with a row for each well."""

import re

import pandas as pd

from ...stats._values._scale import like_cycles
from .._text._cells import column_names, joined_words, words
from .._text._table import Table
from ._long import CYCLES, read_rows
from ._reading import Reading, Source
from ._wide import read_wide_table

# Best first.
_TARGETS = ("targetname", "target", "detectorname", "detector", "genename", "gene", "assayname", "assay")
_SAMPLES = ("samplename", "sample", "sampleid")
_CYCLES = (*CYCLES, "crt", "cp", "ctvalue", "cqvalue", "ctmean", "cqmean", "meanct", "meancq")
_ROLES = ("task", "content", "type", "sampletype", "welltype")
_CONTROL_ROLE = r"(?i)(ntc|nrt|nac|std|standard|blank|(neg|pos)(ative|itive)?[ _](ctrl|control))([-_ ]?\d+)?"
_CONTROL_SAMPLE = r"(?i)(ntc|nrt|no[-_ ]?rt|no[-_ ]template( control)?|h2o|water|blank)([-_ ]?\d+)?"
_CYCLE_COLUMN = re.compile(r"(?i)[\t,;]\W*(mean )?c(r?t|q|p|т|\(t\))\b|^\W*c[tq][\t,;]")


def _key(name: str) -> str:
    return joined_words(name.replace("т", "t"))  # Applied Biosystems writes Ct with a Cyrillic letter


def _find_columns(header: list[str]) -> list[str] | None:
    # CP is a gene, and a difference of cycles is no cycle.
    named = {_key(name): name for name in reversed(header) if not re.search(r"[Δ∆]|\bCP\b", name)}
    found = [next((named[key] for key in keys if key in named), "") for keys in (_TARGETS, _SAMPLES, _CYCLES)]
    return found if all(found) else None


def _results(source: Source) -> Table | None:
    """Cut the table of wells from among the run's settings and its other sections."""
    text = source.text
    start = max(text.find("[Results]"), 0) if text.startswith(("*", "[", '"*')) else 0
    for line in text[start : start + 20_000].splitlines(keepends=True)[:100]:
        separator = max("\t;,", key=line.count)
        if _CYCLE_COLUMN.search(line) and _find_columns(line.split(separator)):
            wells = re.split(r"\n\[|\n[\s,;]*\n(?=\"?Analysis Type)", text[start:], maxsplit=1)[0]
            return Table(source.path, "\n" * text.count("\n", 0, start) + wells)
        start += len(line)
    return None


def read_qpcr(source: Source) -> Reading | None:
    if (table := _results(source)) is None or (columns := _find_columns(column_names(table.header))) is None:
        return None
    target, sample, cycle = columns
    named = {_key(name): name for name in column_names(table.header)}

    def controls(rows: pd.DataFrame) -> pd.Series:
        names = rows[sample].where(rows[sample].str.fullmatch(_CONTROL_SAMPLE))
        for role in (rows[named[key]] for key in _ROLES if key in named):
            names = names.mask(role.str.fullmatch(_CONTROL_ROLE), role)
        for omit in (rows[named[key]] for key in ("omit", "omitted") if key in named):
            names = names.mask(omit.str.lower() == "true", "(omitted wells)")
        if "well" in named or "wellposition" in named:
            names = names.mask(names.isna() & (rows[sample] == ""), "(wells without a sample)")
        return names

    # Bio-Rad's software has no word for a well that did not amplify.
    undetected = ("NaN", "N/A") if {"fluor", "content"} <= set(named) else ()
    return read_rows(table, target, sample, cycle, controls=controls, are_cycles=True, undetected=undetected)


def read_cycle_table(source: Source) -> Reading | None:
    """Read a table of targets and samples whose corner says that it holds Ct values."""
    if not set(words(source.table.header[0])) & set(CYCLES):
        return None
    reading = read_wide_table(source)
    if like_cycles(reading.adata.X):
        reading.scale = "ct"
    return reading
