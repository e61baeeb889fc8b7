"""What the tests of genes and of gene sets all start from: values, a design, contrasts and weights."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData

from .. import get, stats
from .._lineage import LINEAGE
from ..get._matrices import gene_mask, matrix
from ..get._steps import declared_scale
from ..scoring._overlap import table_lineage
from ..stats._voom import expressed, tmm_factors
from ._contrast import build_contrasts
from ._design import build_design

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
    params: dict[str, Any]


def linear_model(
    adata: AnnData,
    design: Any,
    *,
    coef: Any,
    contrast: Any,
    weights: Any,
    voom: bool | None,
    library_size: str | None,
    layer: str | None,
    mask_var: Any,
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
        raise ValueError(f"{n_infinite} values are infinite. Take logarithms of x + 1, or set them to NaN.")

    sizes, preparation = None, None
    named_counts = "counts" in (layer or adata.uns.get("X_name"), declared_scale(adata, layer))
    if _are_counts(values, voom, named_counts=named_counts):
        if (sizes := _given_sizes(adata, library_size, layer)) is not None:
            sizes = _positive(sizes.iloc[rows])
            preparation = "Counts were normalised by the given library sizes"
        else:
            _positive(values.sum(axis=1))
            preparation = "Counts were normalised by TMM (Robinson and Oshlack 2010)"
            if mask_var is None:
                kept = _enough_reads(values, built.matrix)
                values, genes = values.loc[:, kept], genes[kept]
                preparation = f"Of {len(kept):,} genes, {kept.sum():,} had enough reads to be tested. {preparation}"
            sizes = _positive(values.sum(axis=1)) * tmm_factors(values.to_numpy())
        preparation += " and weighted by voom (Law et al. 2014)."
    elif library_size is not None:
        raise ValueError(f"`library_size` ({library_size!r}) applies only to counts. Name them with `layer`.")

    if weights is None and layer is None and "weights" in adata.layers:
        weights = "weights"
    record = {"design": built.description, "tested": "; ".join(contrasts.columns), "n_samples": len(values)}
    weights_name = weights if isinstance(weights, str | None) else "given"
    return LinearModel(
        values,
        built.matrix,
        contrasts,
        None if weights is None else _weights(adata, weights, rows, genes),
        sizes,
        None if blocks is None else blocks.iloc[rows],
        record | {"preparation": preparation},
        {"voom": sizes is not None, "library_size": library_size, "weights": weights_name, "layer": layer}
        | {LINEAGE: table_lineage(values, sizes)},
    )


def threshold(treat: float | None) -> float | None:
    """The log2 fold change of `treat`. `True` stands for limma's default, a fold change of 1.2."""
    if treat is None or isinstance(treat, bool):
        return float(np.log2(1.2)) if treat else None
    if not (isinstance(treat, int | float | np.number) and 0 <= treat < np.inf):
        raise ValueError(f"`treat` is {treat!r}. Give a log2 fold change of 0 or more, such as 0.585 for 1.5-fold.")
    return float(treat)


def _are_counts(values: pd.DataFrame, voom: bool | None, *, named_counts: bool) -> bool:
    matrix = values.to_numpy()
    scale = stats.detect_scale(matrix)
    if voom or (voom is None and (scale == "counts" or (named_counts and scale != "log"))):
        if not (matrix >= 0).all():
            raise ValueError("voom needs counts, but some values are negative or missing. Are they logarithms?")
        if scale == "log" and (matrix % 1).any():
            raise ValueError(
                f"voom needs counts, but the values look like logarithms (they reach {matrix.max():.3g}). "
                "Name the counts with `layer`, or leave out `voom`."
            )
        return True
    if scale != "log":
        remedy = "leave out `voom`" if scale == "counts" else "apply `pp.log_transform` first"
        warnings.warn(
            f"The values do not look like logarithms (they reach {np.nanmax(matrix):,.0f}), so logFC is "
            f"no log fold change and the p-values may mislead: {remedy}.",
            stacklevel=4,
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


def _positive(sizes: pd.Series) -> np.ndarray:
    if len(empty := sizes.index[~(sizes > 0)]):
        raise ValueError(f"The samples {list(empty[:5])} have no positive library size. Leave them out.")
    return sizes.to_numpy()


def _enough_reads(counts: pd.DataFrame, design: pd.DataFrame) -> np.ndarray:
    kept = expressed(counts.to_numpy(), design.to_numpy())
    if kept.sum() < 2:
        raise ValueError(
            f"Only {kept.sum()} of {len(kept):,} genes have about 10 reads in a group's worth of samples. "
            "Sum single cells with `pp.pseudobulk`, or choose the genes with `mask_var`."
        )
    return kept


def _weights(adata: AnnData, weights: Any, rows: pd.Index, genes: np.ndarray) -> np.ndarray:
    if isinstance(weights, str):
        weights = get.expression(adata, layer=weights) if weights in adata.layers else get.column(adata, weights)
    elif isinstance(weights, pd.Series | pd.DataFrame) and not isinstance(weights.index, pd.RangeIndex):
        weights = weights.reindex(adata.obs_names)
        weights = weights.reindex(columns=adata.var_names) if weights.ndim == 2 else weights
    array = np.asarray(weights, dtype=float)
    if array.shape not in (adata.shape, (adata.n_obs,)):
        raise ValueError(
            f"`weights` has the shape {array.shape}. Give one for each of the {adata.n_obs} samples, or for each value."
        )
    array = array[rows] if array.ndim == 1 else array[np.ix_(rows, genes)]
    if n_bad := np.count_nonzero(~(np.isfinite(array) & (array >= 0))):
        raise ValueError(f"`weights` is missing, infinite or negative for {n_bad:,} values. Give those a weight of 0.")
    return array
