"""Sending a linear model to limma. `shared-limma.R` makes the calls."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from .._errors import DesignError
from ..r._session import ask
from ._linear_model import LinearModel


def ask_limma(service: str, model: LinearModel, options: Mapping[str, object]) -> dict[str, Any]:
    """Run `limma`, `camera` or `fry` on a linear model. The answer has a `table` and limma's `version`."""
    design = model.design.to_numpy()
    return ask(
        service,
        {
            "values": model.values.to_numpy().T,
            "genes": model.values.columns,
            "design": design,
            "coefficients": model.design.columns,
            "contrasts": model.contrasts.to_numpy(),
            "tested": model.contrasts.columns,
            "weights": None if model.weights is None else model.weights.T,
            "library_size": model.library_sizes,
            "block": None if model.blocks is None else _block_codes(model.blocks, design),
            **options,
        },
    )


def _block_codes(blocks: pd.Series, design: np.ndarray) -> np.ndarray:
    codes, labels = pd.factorize(blocks)
    if len(labels) == len(blocks):
        raise DesignError(f"No two samples share a value of {blocks.name!r}, so there are no blocks.")
    if np.linalg.matrix_rank(np.hstack([design, np.eye(len(labels))[codes]])) == design.shape[1]:
        raise DesignError(
            f"The design already tells the blocks of {blocks.name!r} apart. "
            "Use that column as the block or as a term, not as both."
        )
    return codes
