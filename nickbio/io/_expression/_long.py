"""Tables with a row for each gene and sample."""

import re
from collections.abc import Callable, Collection, Iterator
from itertools import combinations, islice

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from ..._errors import FileError
from ..._memory import require_memory
from ...notes._instruments import CONTROLS, WELLS_AVERAGED
from ...notes._reading import COLUMNS_UNUSED, LONG_COLUMNS, PAIRS_MISSING
from ...stats._values._scale import LAST_CYCLE, like_cycles
from .._text._cells import column_names, is_number, some, typed_frame, words
from .._text._headers import GENE_WORDS, SAMPLE_WORDS
from .._text._table import Table
from ._grid import SUMMARY, UNDETECTED, read_column
from ._orientation import gene_share
from ._reading import Reading, Rows, Source, new_anndata

_MOST_COLUMNS, _MOST_UNNAMED_COLUMNS = 40, 8
_ROWS_AT_ONCE = 200_000
_QUALIFIERS = {"id", "ids", "name", "names", "accession", "geo", "hgnc", "hugo", "set"}
_SAMPLES = SAMPLE_WORDS | {"specimen", "run", "library", "cell", "gsm", "samplename"}
_GENES = GENE_WORDS | {"transcript", "protein", "entrez", "ensembl", "genename", "genesymbol"}
_ASSAYS = {"target", "detector", "assay"}
# Best first. Counts keep the depth of sequencing, which the preparation corrects.
_VALUES = ("value", "values", "expression", "expr", "count", "counts", "abundance", "intensity", "tpm", "fpkm")
CYCLES = ("ct", "cq")
_OF_A_WELL = re.compile(r"(?i)well|pos|plate|rep|run|row|col|baseline|index|^(id|no|#)$|experiment|file|barcode")


def _pieces(table: Table) -> Iterator[pd.DataFrame]:
    rows, names = table.rows(), column_names(table.header)
    while piece := {line: list(map(str.strip, cells)) for line, cells in islice(rows, _ROWS_AT_ONCE)}:
        yield pd.DataFrame(list(piece.values()), index=list(piece), columns=names, dtype=object)


def _holds_numbers(cells: pd.Series) -> bool:
    top = cells[cells != ""].iloc[:200]
    return 2 * sum(is_number(cell) or bool(UNDETECTED.fullmatch(cell)) for cell in top) > len(top)


def _named(names: list[str], nouns: set[str]) -> list[str]:
    return [name for name in names if (said := set(words(name))) & nouns and said <= nouns | _QUALIFIERS]


def _is_fixed_by(frame: pd.DataFrame, name: str, key: str) -> bool:
    return len(frame[[key, name]].drop_duplicates()) == frame[key].nunique()


def _find_keys(top: pd.DataFrame, source: Source) -> tuple[str, str] | None:
    """Give the columns of genes and of samples, if each gene comes again for each sample."""
    names, n_levels = top.columns.tolist(), top.nunique()
    genes, samples = _named(names, _GENES), _named(names, _SAMPLES)
    if not genes and any(name.lower() in CYCLES for name in names):
        genes = _named(names, _ASSAYS)
    if genes and samples:
        gene, sample = (max(found, key=n_levels.__getitem__) for found in (genes, samples))
        genes_repeat = n_levels[gene] < 0.9 * len(top) or n_levels[sample] == 1 < n_levels[gene]
        return (gene, sample) if genes_repeat and n_levels[sample] <= 0.6 * len(top) else None
    # As melted by R or pandas: Var1, Var2, value. Only a nearly full grid of pairs shows that.
    texts = [name for name in names if name in genes + samples or not _holds_numbers(top[name])]
    pairs = [[a, b] for a, b in combinations(texts, 2) if n_levels[a] * n_levels[b] <= 2 * len(top)]
    if (n_levels[texts] > 0.6 * len(top)).any():
        return None
    keys = next((pair for pair in pairs if not top.duplicated(pair).any()), None)
    if keys is None:
        return None
    first, second = (top[name].unique().tolist() for name in keys)

    def likeness(name: str, ids: list[str]) -> tuple[float, ...]:
        in_table = 0 if source.samples is None else source.samples.best_column(ids)[1] / len(ids)
        expected = sum(gene in source.features for gene in ids) / len(ids)
        return -in_table, expected, name in genes, name not in samples, gene_share(ids), len(ids)

    genes_first = likeness(keys[0], first) >= likeness(keys[1], second)
    if source.orientation is not None:
        genes_first = source.orientation == "genes"
    return (keys[0], keys[1]) if genes_first else (keys[1], keys[0])


def _find_columns(table: Table, source: Source) -> tuple[str, str, str] | None:
    """Give the columns of genes, samples and values."""
    if not 3 <= len(table.header) <= _MOST_COLUMNS:
        return None
    names = column_names(table.header)
    if len(names) > _MOST_UNNAMED_COLUMNS and not (_named(names, _GENES | _ASSAYS) and _named(names, _SAMPLES)):
        return None
    top = next(_pieces(table), None)
    if top is None or (keys := _find_keys(top, source)) is None:
        return None
    gene, sample = keys
    numeric = [
        name
        for name, written in zip(names, table.header, strict=True)
        if written not in {"", "Unnamed: 0"} and name not in keys and _holds_numbers(top[name])
    ]
    varying = [name for name in numeric if not _is_fixed_by(top, name, sample)] or numeric
    varying = [name for name in varying if not _is_fixed_by(top, name, gene)] or varying
    if len(varying) > 1:
        varying = next(
            filter(None, ([name for name in varying if word in words(name)] for word in (*_VALUES, *CYCLES))), varying
        )
    if len(varying) != 1:
        raise FileError(
            f"{table.path} has a row for each {gene!r} and {sample!r}, so it needs one column of values, but has "
            f"{some(varying) or 'none'}. Name the one to use 'value'."
        )
    return gene, sample, varying[0]


def _describing(frame: pd.DataFrame, key: str, names: list[str]) -> pd.DataFrame:
    """Give the columns that have one value for each level of `key`."""
    fixed = [name for name in names if _is_fixed_by(frame, name, key)]
    first = frame.drop_duplicates(key)
    return first[fixed].astype(object).set_axis(first[key].tolist())


def _average_wells(cycles: pd.Series, pairs: np.ndarray, others: pd.DataFrame, table: Table) -> pd.Series:
    """Give each well the mean of its repeats. One that did not amplify counts only if none did."""
    is_repeated = pd.Series(pairs).duplicated(keep=False).to_numpy()
    for name, cells in others[is_repeated].items():
        is_label = not _OF_A_WELL.search(str(name)) and not cells.astype(str).str.match(r"-?\d*[.,]\d").any()
        if is_label and (cells.groupby(pairs[is_repeated]).nunique() > 1).mean() > 0.5:
            raise FileError(
                f"{table.path} repeats each target and sample with another {name!r} ({some(cells.unique(), 3)}). "
                "Give different samples different names, or delete that column to have the wells averaged."
            )
    codes = [0, LAST_CYCLE, 999] if like_cycles(cycles.to_numpy()[None]) else [LAST_CYCLE]
    return (
        cycles.mask(cycles.isin(codes)).groupby(pairs).transform("mean").fillna(cycles.groupby(pairs).transform("max"))
    )


def read_long_table(source: Source) -> Reading | None:
    if (columns := _find_columns(source.table, source)) is None:
        return None
    return read_rows(source.table, *columns, are_cycles=columns[2].lower() in CYCLES)


def read_rows(
    table: Table,
    gene: str,
    sample: str,
    value: str,
    *,
    controls: Callable[[pd.DataFrame], pd.Series] | None = None,
    are_cycles: bool = False,
    undetected: Collection[str] = (),
) -> Reading:
    """Read by these three columns. `controls` names the rows to leave out; `undetected` adds words for no Ct."""
    style = table.number_style()
    numbers, texts = [], []
    left_out: dict[str, None] = {}
    for piece in _pieces(table):
        totals = [name for name in piece[gene].unique() if not name or SUMMARY.fullmatch(name)]
        piece = piece[~piece[gene].isin(totals)]
        if controls is not None:
            names = controls(piece).dropna()
            left_out |= dict.fromkeys(names)
            piece = piece.drop(index=names.index)
        if (unnamed := piece.index[piece[sample] == ""]).size:
            raise FileError(f"{table.path}, line {unnamed[0]}: the row has no sample id. Add it, or delete the row.")
        cells = piece[value]
        if are_cycles:
            cells = cells.mask(cells.map(UNDETECTED.fullmatch).notna() | cells.isin(undetected), f"{LAST_CYCLE:.0f}")
        numbers.append(pd.Series(read_column(cells, table.path, style), index=piece.index))
        texts.append(piece.drop(columns=value).astype("category"))
    if not numbers:
        raise FileError(f"{table.path} has a header but no rows. Check the file.")
    values = pd.concat(numbers)
    if values.empty:
        raise FileError(f"{table.path} names no gene in the column {gene!r}. Check the file.")
    frame = pd.DataFrame({name: union_categoricals([piece[name] for piece in texts]) for name in texts[0]})

    others = [name for name in frame if name not in {gene, sample}]
    obs = _describing(frame, sample, others)
    var = _describing(frame, gene, [name for name in others if name not in obs])
    require_memory(8 * len(obs) * len(var), f"Reading {table.path}", "Store data of that size as .h5ad.")
    rows, genes = (pd.factorize(frame[name])[0] for name in (sample, gene))
    matrix = np.full((len(obs), len(var)), np.nan)
    notes = [LONG_COLUMNS(gene=gene, sample=sample, value=value)]
    if left_out:
        notes.append(CONTROLS(names=list(left_out)))
    pairs = rows * len(var) + genes
    if are_cycles and (n_repeated := (np.bincount(pairs) > 1).sum()):
        values = _average_wells(values, pairs, frame[others], table)
        notes.append(WELLS_AVERAGED(n=n_repeated))
    matrix[rows, genes] = values
    if (differing := np.flatnonzero(~np.isclose(matrix[rows, genes], values, rtol=0, atol=0, equal_nan=True))).size:
        row = frame.iloc[differing[0]]
        raise FileError(
            f"{table.path}, line {values.index[differing[0]]}: {row[gene]!r} has another value in the sample "
            f"{row[sample]!r} further down. Keep one row for each gene and sample."
        )
    if unused := [name for name in others if name not in obs and name not in var]:
        notes.append(COLUMNS_UNUSED(names=unused))
    if n_missing := np.isnan(matrix).sum():
        notes.append(PAIRS_MISSING(n=n_missing))
    first: Rows = "genes" if frame.columns.get_loc(gene) < frame.columns.get_loc(sample) else "samples"
    adata = new_anndata(matrix, typed_frame(obs, table.separator), var)
    return Reading(adata, "a long table", first, scale="ct" if are_cycles else None, notes=notes)
