"""The donors and batches of a cohort that validates a signature."""

from typing import Any

import numpy as np
from anndata import AnnData

from .. import get
from ..samples._design import Column, donor_groups, with_repeats, within_batches
from ..stats._missing import standardised
from ..stats._outcome import Outcome
from ._applied import Applied
from ._new_data import signature_columns


def new_design(
    adata: AnnData, rows: np.ndarray, outcome: Outcome, main: Applied, *, target: str, groups: Column, batch: Column
) -> tuple[Outcome, np.ndarray, dict[str, Any], list[str]]:
    """The outcome within the batches that track it, the patients, their columns, and notes."""
    ignored = [str(get.column(adata, target).name)]
    codes, donors, _ = donor_groups(adata, rows, groups, ignored=ignored)
    if groups is not False:
        values = standardised(signature_columns(main.expression, main.signature).iloc[rows]).fillna(0).to_numpy()
        codes = with_repeats(codes, values, adata.obs_names[rows])[0]
    outcome, batches, notes = within_batches(adata, rows, batch, outcome, codes, ignored=ignored)
    if (n_patients := len(np.unique(codes))) < len(rows):
        by = f"by {' or '.join(map(repr, donors))} and " * bool(donors)
        notes.append(
            f"The {len(rows):,} samples come from {n_patients:,} patients, told {by}by their expression, and the "
            "intervals allow for that; `groups=False` turns this off."
        )
    return outcome, codes, {"group_columns": donors, "batch_columns": batches}, notes
