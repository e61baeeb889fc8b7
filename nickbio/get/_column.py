"""Finding a column of `.obs`."""

import pandas as pd
from anndata import AnnData


def _folded(name: object) -> str:
    # The readers replace "/", which HDF5 does not allow in a name.
    return str(name).strip().casefold().replace("/", "_")


def column(adata: AnnData, name: str) -> pd.Series:
    """A column of `.obs`. Letter case and outer spaces in its name do not matter, unless they must.

    Examples
    --------
    >>> nb.get.column(nb.datasets.simulate(), "Outcome").name
    'outcome'
    """
    columns = list(adata.obs.columns)
    alike = [found for found in columns if _folded(found) == _folded(name)]
    if name in columns or len(alike) == 1:
        return adata.obs[name if name in columns else alike[0]]
    choice = f"Choose one of: {', '.join(map(repr, columns))}." if columns else "Give a sample table (--samples)."
    raise ValueError(f"The samples have no column {name!r}. {choice}")
