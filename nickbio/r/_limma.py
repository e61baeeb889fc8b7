"""limma on arrays. `fit-limma.R` makes the calls."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ._session import ask


class LimmaFit(NamedTuple):
    """topTable's table, the correlation within blocks, and limma's version."""

    table: pd.DataFrame
    correlation: float | None
    version: str


def fit_limma(
    values: pd.DataFrame,
    design: pd.DataFrame,
    contrasts: pd.DataFrame,
    *,
    blocks: pd.Series | None,
    library_sizes: pd.Series | None,
    trend: bool,
    robust: bool,
    voom: bool,
) -> LimmaFit:
    """Fit samples x genes values, and test the columns of `contrasts` jointly."""
    matrix = values.to_numpy()
    if n_infinite := np.isinf(matrix).sum():
        raise ValueError(f"{n_infinite} values are infinite. Take logarithms of x + 1, or set them to NaN.")
    reply = ask(
        "limma",
        {
            "values": matrix.T,
            "design": design.to_numpy(),
            "contrasts": contrasts.to_numpy(),
            "block": None if blocks is None else _block_codes(blocks, design.to_numpy()),
            "library_size": _library_sizes(values, library_sizes) if voom else None,
            "trend": trend,
            "robust": robust,
            "voom": voom,
        },
    )
    return LimmaFit(reply["table"].set_axis(values.columns), reply["correlation"], reply["version"])


def _block_codes(blocks: pd.Series, design: np.ndarray) -> np.ndarray:
    codes, labels = pd.factorize(blocks)
    if len(labels) == len(blocks):
        raise ValueError(f"No two samples share a value of {blocks.name!r}, so there are no blocks.")
    if np.linalg.matrix_rank(np.hstack([design, np.eye(len(labels))[codes]])) == design.shape[1]:
        raise ValueError(
            f"The design already tells the blocks of {blocks.name!r} apart. "
            "Use that column as the block or as a term, not as both."
        )
    return codes


def _library_sizes(counts: pd.DataFrame, given: pd.Series | None) -> np.ndarray:
    if not (counts.to_numpy() >= 0).all():
        raise ValueError("voom needs counts, but some values are negative or missing. Are they logarithms?")
    sizes = counts.sum(axis=1) if given is None else pd.to_numeric(given, errors="coerce").astype(float)
    if len(empty := sizes.index[~(sizes > 0)]):
        raise ValueError(f"The samples {list(empty[:5])} have no positive library size. Leave them out.")
    return sizes.to_numpy()
