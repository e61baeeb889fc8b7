"""Writing .h5ad on a disk that may fill up."""

import io
from pathlib import Path
from typing import TYPE_CHECKING

import h5py
from anndata import AnnData, settings
from anndata.io import write_elem

from ..._errors import FileError
from ._atomic import atomic_path

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer


class _PatientFile(io.FileIO):
    """Keeps a failure until HDF5 has finished: told of one, it crashes the process when it closes the file."""

    failure: OSError | None = None

    def write(self, data: "ReadableBuffer") -> int:
        rest = memoryview(data).cast("B")
        size = len(rest)
        try:
            while rest and self.failure is None:
                rest = rest[super().write(rest) :]
        except OSError as error:
            self.failure = error.with_traceback(None)
        return size

    def truncate(self, size: int | None = None) -> int:
        try:
            return super().truncate(size)
        except OSError as error:
            self.failure = self.failure or error
            return size or 0


def _write(store: h5py.File, key: str, element: object, compression: str | None = None) -> None:
    with settings.override(allow_write_nullable_strings=True):
        write_elem(store, key, element, dataset_kwargs={"compression": compression})


def check_writable(adata: AnnData) -> None:
    """Refuse, before the work, the annotation that an .h5ad cannot hold. It is tried in memory."""
    tables = {"obs": adata.obs.copy(), "var": adata.var.copy()}
    for table in tables.values():
        adata.strings_to_categoricals(table)
    with h5py.File(io.BytesIO(), "w") as store:
        for key, element in (tables | {"uns": dict(adata.uns)}).items():
            try:
                _write(store, key, element)
            except Exception as error:  # anndata's refusals share no class
                cause = " ".join([str(error), *getattr(error, "__notes__", [])])
                raise FileError(
                    f"The data's .{key} cannot be saved in an .h5ad file ({cause}). Rename or remove that entry."
                ) from error


def write_h5ad(adata: AnnData, path: Path, *, compression: str | None = None) -> None:
    adata.strings_to_categoricals()
    with atomic_path(path) as temporary, _PatientFile(temporary, "w+") as file:
        try:
            with h5py.File(file, "w") as store:
                _write(store, "/", adata, compression)
                if adata.raw is None:
                    store.pop("raw", None)  # older readers know no null
        finally:
            if file.failure is not None:
                raise file.failure
