"""What the tests of genes and of gene sets all start from: values, a design, contrasts and weights."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from anndata import AnnData

from .. import get, stats
from .._errors import DataError, DesignError, ScaleError
from .._lineage import LINEAGE
from .._params import Params
from .._progress import logger
from .._typing import GeneMask
from ..get._matrices import gene_mask, matrix
from ..get._steps import declared_scale, recorded_logs
from ..notes import _verbs as said
from ..notes import notes_table
from ..notes._scoring import OFFSETS_AND_VOOM
from ..notes._values import LOGGED_COUNTS
from ..samples._design._design import Column, Design, find_design
from ..scoring._overlap import table_lineage
from ..stats._outcomes._outcome import Continuous
from ..stats._values._counts import LENGTHS, are_logged_counts, at_lengths, typical_lengths, unlogged_counts
from ..stats._voom import expressed, tmm_factors
from ._contrast import Coefficient, Contrast, build_contrasts
from ._design_matrix import build_design
from ._donor_model import donor_model, overstates

Weights: TypeAlias = str | Sequence[float] | np.ndarray | pd.Series | pd.DataFrame | None
# A DGEList keeps its normalisation in these two columns.
_EDGER_COLUMNS = ["lib.size", "norm.factors"]


@dataclass(frozen=True)
class LinearModel:
    """`values` are samples x genes, and counts if there are `library_sizes`. `weights` are for samples or values."""

    values: pd.DataFrame
    design: pd.DataFrame
    contrasts: pd.DataFrame
    weights: np.ndarray | None
    library_sizes: np.ndarray | None
    blocks: pd.Series | None
    record: dict[str, Any]
    """The fields that each result has."""
    params: Params


def linear_model(
    adata: AnnData,
    design: str | pd.DataFrame | np.ndarray,
    *,
    coef: Coefficient | Sequence[Coefficient] | None = None,
    contrast: Contrast | Sequence[str] | None = None,
    weights: Weights = None,
    voom: bool | None = None,
    library_size: str | None = None,
    layer: str | None = None,
    mask_var: GeneMask = None,
    groups: Column = None,
    biology: Sequence[str] | None = None,
    block: str | None = None,
) -> LinearModel:
    """Read the model from the arguments of :func:`~nickbio.tl.limma`."""
    blocks = None if block is None else get.column(adata, block)
    built = build_design(adata.obs, design, usable=None if blocks is None else blocks.notna().to_numpy())
    contrasts, rows = build_contrasts(built, coef, contrast), built.matrix.index
    if voom and layer is None and "counts" in adata.layers:
        layer = "counts"
    values = get.expression(adata, layer=layer, mask_var=mask_var).iloc[rows]
    genes = np.flatnonzero(gene_mask(adata, mask_var))
    if n_infinite := np.isinf(values.to_numpy()).sum():
        raise DataError(f"{n_infinite} values are infinite. Take logarithms of x + 1, or set them to NaN.")

    sizes, notes = None, []
    if n_left_out := adata.n_obs - len(rows):
        notes.append(said.INCOMPLETE_DESIGN(n=n_left_out))
        logger.warning("%s", notes[0])
    named_counts = "counts" in (layer or adata.uns.get("X_name"), declared_scale(adata, layer))
    if voom is not False and recorded_logs(adata, layer) is None and are_logged_counts(values.to_numpy()):
        values = pd.DataFrame(unlogged_counts(values.to_numpy()), values.index, values.columns)
        notes.append(LOGGED_COUNTS())
    are_counts = _are_counts(values, voom, named_counts=named_counts)
    unmerged, given_sizes = values, _given_sizes(adata, library_size, layer) if are_counts else None
    has_offsets = are_counts and library_size is None and "offset" in adata.layers and "lib.size" in adata.obs
    if has_offsets:
        factors, given_sizes = _from_offsets(adata)
        values = values * factors[np.ix_(rows, genes)]
    elif are_counts and LENGTHS in adata.layers:
        lengths = get.expression(adata, layer=LENGTHS, mask_var=mask_var).to_numpy()
        scaled = at_lengths(values.to_numpy(), lengths[rows], typical_lengths(lengths))
        values = pd.DataFrame(scaled, values.index, values.columns)
    terms, description, units = built.matrix, built.description, None
    structure = _structure(
        adata,
        values,
        terms,
        contrasts,
        are_counts=are_counts,
        groups=groups if block is None else False,
        biology=biology,
    )
    name = next(iter(structure.columns("donor")), "")
    is_needed = bool(name) and (bool(groups) or overstates(terms, contrasts, structure.groups))
    donors = donor_model(terms, contrasts, structure.groups, name) if is_needed else None
    if donors:
        terms, contrasts, units = donors.design, donors.contrasts, donors.units
        values = values.groupby(units).agg("sum" if are_counts else "mean").set_axis(adata.obs_names[terms.index])
        if donors.is_paired:
            description += f" + {name}"
            notes.append(said.PAIRED_TEST(column=name))
        if len(values) < len(unmerged):
            notes.append(said.MERGED_SAMPLES(column=name, n_samples=len(unmerged), n_merged=len(values)))
    if are_counts:
        if given_sizes is not None:
            sizes = _positive(given_sizes.iloc[rows])
            sizes = sizes if units is None else np.bincount(units, sizes)
            notes.append(OFFSETS_AND_VOOM() if has_offsets else said.SIZES_AND_VOOM())
        else:
            _positive(values.sum(axis=1))
            if mask_var is None:
                kept = _enough_reads(values, terms)
                values, genes = values.loc[:, kept], genes[kept]
                notes.append(said.ENOUGH_READS(n_genes=len(kept), n=kept.sum()))
            sizes = _positive(values.sum(axis=1)) * tmm_factors(values.to_numpy())
            notes.append(said.TMM_AND_VOOM())
    elif library_size is not None:
        raise DesignError(f"`library_size` ({library_size!r}) applies only to counts. Name them with `layer`.")

    if weights is None and layer is None and "weights" in adata.layers:
        weights = "weights"
    record = {"design": description, "tested": "; ".join(contrasts.columns), "n_samples": len(values)}
    if notes:
        record |= {"preparation": " ".join(map(str, notes)), "notes": notes_table(notes)}
    weights_name = weights if isinstance(weights, str | None) else "given"
    precision = None if weights is None else _weights(adata, weights, rows, genes)
    if donors is None:
        lineage = table_lineage(values, sizes)
    else:
        lineage = table_lineage(unmerged, unmerged.sum(axis=1).to_numpy() if are_counts else None)
    if precision is not None and units is not None:
        precision = pd.DataFrame(precision).groupby(units).mean().to_numpy().reshape(-1, *precision.shape[1:])
    params: Params = {"voom": sizes is not None, "library_size": library_size, "weights": weights_name, "layer": layer}
    return LinearModel(
        values,
        terms,
        contrasts,
        precision,
        sizes,
        None if blocks is None else blocks.iloc[rows],
        record,
        params | structure.params | {"block": block, LINEAGE: lineage},
    )


def _structure(
    adata: AnnData,
    values: pd.DataFrame,
    terms: pd.DataFrame,
    contrasts: pd.DataFrame,
    *,
    are_counts: bool,
    groups: Column,
    biology: Sequence[str] | None,
) -> Design:
    """The donors. Batches are the formula's to name."""
    logs = values.to_numpy()
    if are_counts and groups is None:
        logs = np.log1p(logs / np.maximum(logs.sum(axis=1, keepdims=True), 1) * np.median(logs.sum(axis=1)))
    tested = Continuous(terms.to_numpy() @ contrasts.to_numpy()[:, 0])
    rows, modelled = terms.index.to_numpy(), terms.to_numpy()
    return find_design(
        adata, rows, logs, tested, modelled=modelled, groups=groups, batch=False, biology=biology, repeats=False
    )


def _are_counts(values: pd.DataFrame, voom: bool | None, *, named_counts: bool) -> bool:
    matrix = values.to_numpy()
    scale = stats.detect_scale(matrix)
    if voom or (voom is None and (scale == "counts" or (named_counts and scale != "log"))):
        if not (matrix >= 0).all():
            raise ScaleError("voom needs counts, but some values are negative or missing. Are they logarithms?")
        if scale == "log" and (matrix % 1).any():
            raise ScaleError(
                f"voom needs counts, but the values look like logarithms (they reach {matrix.max():.3g}). "
                "Name the counts with `layer`, or leave out `voom`."
            )
        return True
    if scale != "log" and voom is None:
        raise ScaleError(
            f"The values do not look like logarithms (they reach {np.nanmax(matrix):,.0f}), so logFC would be no log "
            "fold change. Apply `pp.log_transform` first, or to test them as they are, give `voom=False`."
        )
    return False


def _given_sizes(adata: AnnData, library_size: str | None, layer: str | None) -> pd.Series | None:
    """The user's own effective library sizes. A DGEList that still has its plain totals has none."""
    if library_size is not None:
        return pd.to_numeric(get.column(adata, library_size), errors="coerce").astype(float)
    if not set(_EDGER_COLUMNS) <= set(adata.obs):
        return None
    sizes = adata.obs[_EDGER_COLUMNS].astype(float).prod(axis=1, skipna=False)
    return None if np.allclose(sizes, matrix(adata, layer).sum(axis=1), rtol=1e-12) else sizes


def _from_offsets(adata: AnnData) -> tuple[np.ndarray, pd.Series]:
    """Factors for the counts, and library sizes, that together do what a DGEList's offsets do.

    An offset is the natural log of one value's library size, up to a constant for each gene. voom takes one a sample.
    """
    offsets = get.expression(adata, layer="offset").to_numpy()
    if n_bad := np.count_nonzero(~np.isfinite(offsets)):
        raise DataError(f"The DGEList's offset is missing or infinite for {n_bad:,} values. Leave those genes out.")
    offsets = offsets - offsets.mean(axis=0)
    shared, typical = offsets.mean(axis=1), np.log(_positive(adata.obs["lib.size"].astype(float))).mean()
    return np.exp(shared[:, None] - offsets), pd.Series(np.exp(shared + typical), adata.obs_names)


def _positive(sizes: pd.Series) -> np.ndarray:
    if len(empty := sizes.index[~(sizes > 0)]):
        raise DesignError(f"The samples {list(empty[:5])} have no positive library size. Leave them out.")
    return sizes.to_numpy()


def _enough_reads(counts: pd.DataFrame, design: pd.DataFrame) -> np.ndarray:
    kept = expressed(counts.to_numpy(), design.to_numpy())
    if kept.sum() < 2:
        raise DesignError(
            f"Only {kept.sum()} of {len(kept):,} genes have about 10 reads in a group's worth of samples. "
            "Sum single cells with `pp.pseudobulk`, or choose the genes with `mask_var`."
        )
    return kept


def _weights(adata: AnnData, weights: Weights, rows: pd.Index, genes: np.ndarray) -> np.ndarray:
    if isinstance(weights, str):
        weights = get.expression(adata, layer=weights) if weights in adata.layers else get.column(adata, weights)
    elif isinstance(weights, pd.Series | pd.DataFrame) and not isinstance(weights.index, pd.RangeIndex):
        by_sample: pd.Series | pd.DataFrame = weights
        by_sample = by_sample.reindex(adata.obs_names)
        weights = by_sample.reindex(columns=adata.var_names) if by_sample.ndim == 2 else by_sample
    array = np.asarray(weights, dtype=float)
    if array.shape not in (adata.shape, (adata.n_obs,)):
        raise DesignError(
            f"`weights` has the shape {array.shape}. Give one for each of the {adata.n_obs} samples, or for each value."
        )
    array = array[rows] if array.ndim == 1 else array[np.ix_(rows, genes)]
    if n_bad := np.count_nonzero(~(np.isfinite(array) & (array >= 0))):
        raise DesignError(f"`weights` is missing, infinite or negative for {n_bad:,} values. Give those a weight of 0.")
    return array
