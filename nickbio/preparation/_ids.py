"""From one kind of gene id to another."""

import os
from collections.abc import Mapping

import pandas as pd
from anndata import AnnData

from .. import get, io
from .._errors import ArgumentError, GeneError
from ..genes import id_kind, translate_ids
from ..notes._values import IDS_AMBIGUOUS, TRANSLATED, UNTRANSLATED
from ._probes import IdKind, ProbeMapping, merge_features

_KIND_WORDS = {"symbol": "symbols", "entrez": "Entrez ids", "ensembl": "Ensembl ids"}


def plain_ids(ids: pd.Series) -> pd.Series:
    """Drop Ensembl's version, and the ".0" of a number that was stored as a float."""
    text = ids.astype(str).where(ids.notna(), "").str.strip()
    return text.str.replace(r"^(ENS[A-Z]+\d+|\d+(?=\.0$))\.\d+$", r"\1", regex=True)


def _as_table(mapping: ProbeMapping) -> pd.DataFrame:
    if isinstance(mapping, str | os.PathLike):
        return io.read_gene_table(mapping)
    if isinstance(mapping, Mapping):
        mapping = pd.Series(mapping)
    if mapping.ndim == 2 and isinstance(mapping.index, pd.RangeIndex):
        return mapping
    return mapping.reset_index(allow_duplicates=True)


def _by_table(ours: pd.Series, table: pd.DataFrame, to: IdKind) -> tuple[pd.Series, pd.Series]:
    """Give the new id of each feature that has one, and mark the features that have several."""
    columns = [plain_ids(table.iloc[:, i]) for i in range(table.shape[1])]
    matches = [ours[ours != ""].isin(column).sum() for column in columns]
    source = matches.index(max(matches))
    if not matches[source]:
        raise GeneError(
            f"None of the {len(ours):,} genes is in the table. The data have {', '.join(ours[:5])}; the "
            f"table's first row has {', '.join(map(str, table.iloc[:1, :6].to_numpy().ravel()))}."
        )
    targets = io.probe_genes(table, to)
    if targets is None and table.shape[1] == 2:
        targets = io.probe_genes(pd.DataFrame({to: columns[1 - source]}), to)
    if targets is None:
        raise GeneError(
            f"No column of the table holds {_KIND_WORDS[to]}; its columns are {list(table.columns)[:20]}. "
            f"Name that column {to!r}, or ask for another kind."
        )
    pairs = pd.DataFrame({"old": columns[source], "new": plain_ids(targets)}).drop_duplicates()
    pairs = pairs[(pairs != "").all(axis="columns")]
    several = pairs["old"].duplicated(keep=False) | pairs["new"].str.contains("///")
    genes = ours.map(pairs[~several].set_index("old")["new"]).dropna()
    if genes.empty:
        raise GeneError(f"No gene has a single translation to {_KIND_WORDS[to]}. Check the table.")
    return genes, ours.isin(pairs.loc[several, "old"])


def _built_in(ours: pd.Series, to: IdKind) -> tuple[pd.Series, pd.Series]:
    genes, kind = ours.map(translate_ids(ours, to)).dropna(), id_kind(ours)
    if genes.empty or kind is None:
        raise GeneError(
            f"nickbio has no {_KIND_WORDS[to]} for {kind or 'ids'} such as {', '.join(ours[:5])}. It knows human "
            "genes, and mouse symbols, Ensembl and Entrez ids. Give a table of ids as `mapping`."
        )
    # Aligners give the copy on the Y chromosome no reads, and it would halve the gene's mean.
    is_copy = ours[genes.index].str.contains("PAR_Y") & genes.duplicated(keep=False)
    return genes[~is_copy], pd.Series(False, index=ours.index)


def translated(adata: AnnData, mapping: ProbeMapping | None, *, to: IdKind, method: str) -> AnnData:
    if to not in _KIND_WORDS:
        raise ArgumentError(f"`to` is {to!r}. Use 'symbol', 'entrez' or 'ensembl'.")
    ours = plain_ids(pd.Series(adata.var_names))
    genes, ambiguous = _built_in(ours, to) if mapping is None else _by_table(ours, _as_table(mapping), to)
    merged = merge_features(adata, genes, method)

    unknown = ours.drop(genes.index)[~ambiguous.drop(genes.index)]
    notes = [TRANSLATED(n_matched=len(genes), n_ids=adata.n_vars, n_genes=merged.n_vars, kind=_KIND_WORDS[to])]
    if len(unknown):
        notes.append(UNTRANSLATED(n=len(unknown), ids=unknown[:3]))
    if ambiguous.any():
        notes.append(IDS_AMBIGUOUS(n=ambiguous.sum()))
    get.record_step(merged, "translate_genes", notes, params={"to": to, "method": method})
    return merged
