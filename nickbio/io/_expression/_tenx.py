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
from ...notes import Note
from ...notes._instruments import FOREIGN_CELLS, ONE_GENOME
from ...notes._reading import OTHER_FEATURES
from .._annotation._samples import require_unique
from .._text._bytes import StrPath, read_chunks, read_lines
from .._text._cells import some
from ._reading import Reading, Source, new_anndata
from ._sample_names import name_files

_SIZE = re.compile(rb"(?:%[^\n]*\n)+\s*(\d+)\s+(\d+)\s+(\d+)")
_EXPRESSION = "Gene Expression"
_PER_SAMPLE = "per_sample_outs"
_RAW = re.compile(r"raw_(feature|gene)_bc_matri|(^|/)raw/matrix|(?<![a-z])raw[._-]matrix")
_CLEAR_MAJORITY = 0.6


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


def _is_raw(path: Path) -> bool:
    return _RAW.search("/".join(path.parts[-3:])) is not None


def _owner(path: Path) -> str:
    """What the paths of one sample's matrices share: filtered or raw, as a folder or as HDF5."""
    name = re.sub(r"(_h5)?\.h5$|[/._-]?matrix\.mtx(\.gz)?$", "", path.as_posix())
    return re.sub(r"(?<![a-z])(filtered|raw)(?![a-z])_?", "", name)


def find_matrices(paths: list[Path]) -> list[Path]:
    """Give one matrix for each sample. Cell Ranger writes each twice, and again with the empty droplets."""
    found = list(filter(_is_matrix, paths))
    hdf5 = [path for path in paths if path.suffix == ".h5" and "probe_bc" not in path.name]
    if found:
        # Version 2 keeps a folder for each genome within the folder that its .h5 file is named after.
        covered = {path.parents[1].as_posix() for path in found}
        hdf5 = [path for path in hdf5 if re.search("(feature|gene)_bc_matri", path.name)]
        hdf5 = [path for path in hdf5 if path.as_posix().removesuffix("_h5.h5") not in covered]
    found += filter(_is_tenx_h5, hdf5)
    # Beside the folders of its samples, `multi` keeps all their droplets once more.
    runs = {folder.parent for path in found for folder in path.parents if folder.name == _PER_SAMPLE}
    found = [path for path in found if _PER_SAMPLE in path.parts or runs.isdisjoint(path.parents)]
    best_last = sorted(found, key=lambda path: (not _is_raw(path), "filtered" in path.as_posix(), _is_matrix(path)))
    chosen = sorted({_owner(path): path for path in best_last}.values())
    if (raw := list(filter(_is_raw, chosen))) and any("filtered" in str(path) for path in set(chosen) - set(raw)):
        raise FileError(f"{raw[0]} holds empty droplets, but other samples are filtered. Add its filtered matrix.")
    return chosen


def _main_genome(
    counts: sparse.csr_matrix, features: pd.DataFrame, source: Source
) -> tuple[sparse.csr_matrix, pd.DataFrame, list[Note]]:
    """Of a reference of several genomes, keep the one with most counts, without its name before each gene's."""
    if "symbol" not in features or "_" not in features["id"].iloc[0] or features["id"].equals(features["symbol"]):
        return counts, features, []
    prefixes = (features["id"] + "\t" + features["symbol"]).str.extract(r"^([^_\t]+_+)[^\t]*\t\1")[0]
    if prefixes.isna().any() or prefixes.nunique() < 2:
        return counts, features, []
    totals = pd.Series(np.ravel(counts.sum(axis=0))).groupby(prefixes.to_numpy()).sum()
    prefix, share = str(totals.idxmax()), totals.max() / max(totals.sum(), 1)
    if share < _CLEAR_MAJORITY:
        raise FileError(
            f"{source.path} has about as many counts of each genome ({some(totals.index.str.rstrip('_'))}). Which "
            "species is meant? Save its cells and genes as an .h5ad file, or count with its reference alone."
        )
    is_kept = (prefixes == prefix).to_numpy()
    kept, genome = counts[:, is_kept], prefix.rstrip("_")
    notes = [ONE_GENOME(genome=genome, share=share)]
    if n_foreign := int((2 * kept.sum(axis=1) < counts.sum(axis=1)).sum()):
        notes.append(FOREIGN_CELLS(n=n_foreign))
    features = features[is_kept].apply(lambda names: names.str.removeprefix(prefix))
    return kept, features, notes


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
    stems = [re.sub(r"[._-]?matrix\.mtx(\.gz)?$", "", path.absolute().as_posix()) for path in paths]
    names = name_files([re.sub(rf"{_PER_SAMPLE}/([^/]+)/.*", r"\1", stem) for stem in stems], source.samples)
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
    counts, features, of_genomes = _main_genome(counts, features, source)
    notes += of_genomes
    adata = new_anndata(counts, obs, features.set_index("id").rename_axis(None))
    layout = f"{len(paths)} 10x matrices" if len(paths) > 1 else "a 10x matrix"
    scale = "counts" if (np.mod(counts.data, 1) == 0).all() else None
    return Reading(adata, f"{layout} of single cells", scale=scale, notes=notes)


def read_tenx(source: Source) -> Reading | None:
    is_hdf5 = source.start.startswith(b"\x89HDF")
    if _is_matrix(source.path) or (is_hdf5 and _is_tenx_h5(source.path)):
        return read_matrices([source.path], source)
    return None
