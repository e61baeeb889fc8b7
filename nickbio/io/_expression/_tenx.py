"""The count matrices of 10x Genomics' Cell Ranger, as folders and as HDF5."""

import io
import re
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import scipy
from scipy import sparse

from ..._errors import FileError
from ..._memory import require_memory
from ...notes._reading import OTHER_FEATURES
from .._annotation._samples import require_unique
from .._text._bytes import StrPath, read_chunks, read_lines
from ._reading import Reading, Source, new_anndata
from ._sample_names import name_files

_SIZE = re.compile(rb"(?:%[^\n]*\n)+\s*(\d+)\s+(\d+)\s+(\d+)")
_EXPRESSION = "Gene Expression"


def _h5_groups(file: h5py.File) -> list[h5py.Group]:
    """Version 3 has one group, named matrix; version 2 has one for each genome."""
    return [group for group in file.values() if isinstance(group, h5py.Group) and {"barcodes", "indptr"} <= set(group)]


def _is_tenx_h5(path: StrPath) -> bool:
    try:
        with h5py.File(path) as file:
            return len(_h5_groups(file)) == 1
    except OSError:
        return False


def _is_matrix(path: Path) -> bool:
    return path.name.endswith(("matrix.mtx", "matrix.mtx.gz"))


def find_matrices(paths: list[Path]) -> list[Path]:
    """Give one matrix for each sample. Cell Ranger writes each twice, and again with the empty droplets."""
    found = list(filter(_is_matrix, paths)) or [path for path in paths if path.suffix == ".h5" and _is_tenx_h5(path)]
    # Of two paths that differ only in these words, the filtered one sorts first.
    twins = {re.sub("filtered|raw", "", str(path)): path for path in sorted(found, reverse=True)}
    return sorted(twins.values())


def _read_h5(path: Path) -> tuple[sparse.csr_matrix, list[str], pd.DataFrame]:
    try:
        with h5py.File(path) as file:
            [group] = _h5_groups(file)
            names = {"id": "genes", "symbol": "gene_names"}
            if "features" in group:
                names = {"id": "features/id", "symbol": "features/name", "kind": "features/feature_type"}
            features = pd.DataFrame({name: group[key].asstr("utf-8")[:] for name, key in names.items()})
            require_memory(20 * len(group["data"]), f"Reading {path}", "Use the filtered matrix.")
            parts = (group["data"][:].astype(float), group["indices"][:], group["indptr"][:])
            counts = sparse.csr_matrix(parts, shape=tuple(group["shape"][:][::-1]))
            counts.check_format()
            return counts, group["barcodes"].asstr("utf-8")[:].tolist(), features
    except (OSError, KeyError, ValueError) as error:
        raise FileError(f"{path} is not a complete 10x file ({error}). Copy it again.") from error


def _beside(matrix: Path, *names: str) -> list[list[str]]:
    prefix = matrix.name[: matrix.name.index("matrix.mtx")]
    options = [matrix.with_name(prefix + name + ending) for name in names for ending in (".gz", "")]
    path = next(filter(Path.exists, options), None)
    if path is None:
        raise FileNotFoundError(
            f"There is no {options[1].name} beside {matrix}. A 10x matrix needs its features and barcodes."
        )
    return [line.split("\t") for _, line in read_lines(path)]


def _read_mtx(path: Path) -> tuple[sparse.csr_matrix, list[str], pd.DataFrame]:
    barcodes = [cells[0] for cells in _beside(path, "barcodes.tsv")]
    features = pd.DataFrame([cells[:3] for cells in _beside(path, "features.tsv", "genes.tsv")]).fillna("")
    features.columns = ["id", "symbol", "kind"][: features.shape[1]]
    data = b"".join(read_chunks(path, megabytes=16))
    size = _SIZE.match(data)
    if size is None or int(size[3]) > data.count(b"\n"):
        raise FileError(f"{path} is cut short, or is no Matrix Market file. Copy it again.")
    if (int(size[1]), int(size[2])) != (len(features), len(barcodes)):
        raise FileError(
            f"{path} is {int(size[1]):,} x {int(size[2]):,}, but {len(features):,} features and {len(barcodes):,} "
            "barcodes are listed beside it. The three files must come from one run."
        )
    require_memory(40 * int(size[3]), f"Reading {path}", "Use the filtered matrix.")
    try:
        return sparse.csr_matrix(scipy.io.mmread(io.BytesIO(data), spmatrix=False).T, dtype=float), barcodes, features
    except ValueError as error:
        raise FileError(f"{path} is damaged ({error}). Copy it again.") from error


def read_matrices(paths: list[Path], source: Source) -> Reading:
    """Read the cells of one or more samples. `.obs["sample"]` says whose each is."""
    parts = [_read_mtx(path) if _is_matrix(path) else _read_h5(path) for path in paths]
    features = parts[0][2]
    for path, (_, barcodes, theirs) in zip(paths, parts, strict=True):
        require_unique(barcodes, path)
        if not theirs["id"].equals(features["id"]):
            raise FileError(f"{path} and {paths[0]} list different features. Count both with the same reference.")
    names = name_files(
        [re.sub(r"[._-]?matrix\.mtx(\.gz)?$", "", str(path.absolute())) for path in paths], source.samples
    )
    counts = sparse.vstack([part[0] for part in parts], format="csr") if len(parts) > 1 else parts[0][0]
    cells = {
        (f"{name}_{barcode}" if len(parts) > 1 else barcode): name
        for name, part in zip(names, parts, strict=True)
        for barcode in part[1]
    }
    obs = pd.Series(cells, dtype="category").to_frame("sample")
    notes = []
    kinds = features.pop("kind") if "kind" in features else pd.Series(_EXPRESSION, index=features.index)
    is_gene = (kinds == _EXPRESSION).to_numpy()
    if is_gene.any() and not is_gene.all():
        notes.append(OTHER_FEATURES(n=(~is_gene).sum(), kinds=kinds[~is_gene].unique()))
        counts, features = counts[:, is_gene], features[is_gene]
    adata = new_anndata(counts, obs, features.set_index("id").rename_axis(None))
    layout = f"{len(paths)} 10x matrices" if len(paths) > 1 else "a 10x matrix"
    scale = "counts" if (np.mod(counts.data, 1) == 0).all() else None
    return Reading(adata, f"{layout} of single cells", scale=scale, notes=notes)


def read_tenx(source: Source) -> Reading | None:
    is_hdf5 = source.start.startswith(b"\x89HDF")
    if _is_matrix(source.path) or (is_hdf5 and _is_tenx_h5(source.path)):
        return read_matrices([source.path], source)
    return None
