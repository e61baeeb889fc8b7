"""Results in `.uns`."""

from collections.abc import Mapping
from typing import Any

from anndata import AnnData

from .._errors import InputError
from ..evaluation import Result


def store(adata: AnnData, key: str, result: Result) -> None:
    """Keep a result in `.uns[key]`, in a form that survives `write_h5ad`.

    Examples
    --------
    >>> adata = nb.datasets.simulate()
    >>> nb.get.store(adata, "note", nb.evaluation.Result(params={"beta": 1.0}))
    >>> nb.get.result(adata, "note").params
    {'beta': 1.0}
    """
    adata.uns[key] = result.to_dict()


def result(adata: AnnData, key: str = "analyze") -> Any:
    """The result that a `tl` function stored under `key`, by default that function's name.

    Examples
    --------
    >>> adata = nb.datasets.simulate()
    >>> nb.tl.cross_validate(adata, "outcome", n_repeats=1)
    >>> nb.get.result(adata, "cross_validate").metric
    'auc'
    """
    keys = [name for name, item in adata.uns.items() if isinstance(item, Mapping) and "format_version" in item]
    if key not in keys:
        raise InputError(
            f"There is no result {key!r} in .uns, which holds {keys or 'no results'}. "
            "Run the `tl` function first, or pass the `key_added` that it was given."
        )
    return Result.from_dict(adata.uns[key])
