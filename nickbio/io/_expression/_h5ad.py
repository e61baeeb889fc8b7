"""AnnData's own files."""

import warnings
from pathlib import Path

import anndata
import h5py
import numpy as np
from scipy import sparse

from ..._errors import FileError
from .._annotation._samples import require_unique
from ._reading import Reading, Source


def read_h5ad(source: Source) -> Reading | None:
    if not source.start.startswith(b"\x89HDF"):
        return None
    path = source.path
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "(Variable|Observation) names are not unique")
            with h5py.File(path) as file:
                if not {"obs", "var"} <= set(file):
                    raise OSError("it has no obs and var")
            adata = anndata.read_h5ad(path)
    except (OSError, KeyError) as error:
        raise FileError(f"{path} is not a complete .h5ad file ({error}). Write or copy it again.") from error
    return _reading(adata, path, "an .h5ad file")


def read_zarr(source: Source) -> Reading | None:
    path = source.path
    if not any((path / name).is_file() for name in (".zgroup", ".zarray", "zarr.json")):
        return None
    remedy = "Save the data with AnnData's `write_h5ad`, and give that file."
    if not all((path / name).is_dir() for name in ("X", "obs", "var")):
        raise FileError(f"{path} is a zarr store without AnnData's X, obs and var. {remedy}")
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "(Variable|Observation) names are not unique")
            adata = anndata.read_zarr(path)
    except (ImportError, OSError, KeyError, ValueError, RuntimeError) as error:
        raise FileError(f"{path} is a zarr store that could not be read ({error}). {remedy}") from error
    return _reading(adata, path, "a zarr store")


def _reading(adata: anndata.AnnData, path: Path, layout: str) -> Reading:
    # Ids are plain text, also where pandas' nullable strings held them.
    adata.obs_names, adata.var_names = (ids.astype(str) for ids in (adata.obs_names, adata.var_names))
    require_unique(adata.obs_names, path)
    reading = Reading(adata, layout, "samples")
    if adata.X is None:
        return reading
    adata.X = values = adata.X.astype(np.float64, copy=False)
    if np.isinf(values.data if sparse.issparse(values) else values).any():
        rows, columns = (abs(values) == np.inf).nonzero()
        raise FileError(
            f"{path}: the value of {adata.var_names[columns[0]]!r} in sample {adata.obs_names[rows[0]]!r} is "
            "infinite. If it is the log of zero, use the values from before the log."
        )
    return reading
