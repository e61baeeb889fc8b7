"""Finding a column of `.obs`."""

import re

import pandas as pd
from anndata import AnnData

from .._errors import InputError

# GDC's newer exports put a table's name before each column: demographic.vital_status.
_GDC_TABLE = re.compile(r"^(cases|demographic|diagnoses|treatments|exposures|follow_ups|samples)\.")


def _folded(name: object) -> str:
    # The readers replace "/", which HDF5 does not allow in a name.
    return str(name).strip().casefold().replace("/", "_")


def matching_columns(adata: AnnData, name: str) -> list[str]:
    if name in adata.obs.columns:
        return [name]
    folded = {found: _folded(found) for found in adata.obs.columns}
    alike = [found for found, text in folded.items() if text == _folded(name)]
    return alike or [found for found, text in folded.items() if _GDC_TABLE.sub("", text) == _folded(name)]


def column(adata: AnnData, name: str) -> pd.Series:
    """A column of `.obs`. Letter case and outer spaces in its name do not matter, unless they must.

    Examples
    --------
    >>> nb.get.column(nb.datasets.simulate(), "Outcome").name
    'outcome'
    """
    return required_column(adata, name, InputError)


def required_column(adata: AnnData, name: str, fault: type[InputError]) -> pd.Series:
    """As `column`, with the kind of error that its absence is."""
    if len(found := matching_columns(adata, name)) == 1:
        return adata.obs[found[0]]
    columns = list(adata.obs.columns)
    choice = f"Choose one of: {', '.join(map(repr, columns))}." if columns else "Give a sample table with `samples`."
    raise fault(f"The samples have no column {name!r}. {choice}")
