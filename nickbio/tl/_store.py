"""The last step of every function here."""

from anndata import AnnData

from .. import get
from ..evaluation import Result


def stored(adata: AnnData, key: str, result: Result, *, copy: bool) -> AnnData | None:
    adata = adata.copy() if copy else adata
    get.store(adata, key, result)
    return adata if copy else None
