"""Writing a command's files: all of them, or none."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from anndata import AnnData

from .. import get, io, report
from ..evaluation import Analysis
from ..network import Network
from ._console import conclude
from ._inputs import checksums

Writer = Callable[[Path], Any]
Sources = Sequence[str | Path | None]

ANALYSIS_FILES = (
    "report.html",
    "results.json",
    "signature.json",
    "predictions.csv",
    "genes.csv",
    "modules.graphml",
    "data.h5ad",
    "short_signature.json",
)


def check_folder(folder: Path, names: Iterable[str], inputs: Sources) -> None:
    """Refuse now what could not be written after the work."""
    existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not existing.is_dir() or not os.access(existing, os.W_OK):
        raise ValueError(f"Cannot write into {folder}: {existing} is a file, or read-only. Choose another --out.")
    for name in names:
        io.check_output(folder / name, inputs=inputs)


def write_folder(folder: Path, writers: Mapping[str, Writer]) -> str:
    """Each file takes its name only once all are complete. Returns a sentence that says what was written."""
    with ExitStack() as stack:
        for name, write in writers.items():
            write(stack.enter_context(io.atomic_path(folder / name)))
    first, *others = writers
    return f"Open {folder / first}. Beside it: {', '.join(others)}."


def _text(content: str) -> Writer:
    return partial(Path.write_text, data=content, encoding="utf-8")


def _with_checksums(adata: AnnData, key: str, inputs: Sources) -> Any:
    """The result under `key`, stored again with the inputs' checksums."""
    result = get.result(adata, key)
    result = replace(result, params=result.params | {"checksums": checksums(inputs)})
    get.store(adata, key, result)
    return result


def _report_of(adata: AnnData, key: str) -> Writer:
    return partial(report.write, adata, keys=[key])


class TableOutput(NamedTuple):
    """The three files of a command whose result is a summary and one table."""

    page: str
    json: str
    csv: str

    def write(self, adata: AnnData, key: str, table: str, *, folder: Path, inputs: Sources) -> None:
        result = _with_checksums(adata, key, inputs)
        writers: dict[str, Writer] = {
            self.page: _report_of(adata, key),
            self.json: _text(result.to_json()),
            self.csv: partial(io.write_table, getattr(result, table)),
        }
        conclude(result.notes["note"], result.summary(), write_folder(folder, writers))


def write_analysis(adata: AnnData, folder: Path, inputs: Sources) -> None:
    result: Analysis = _with_checksums(adata, "analyze", inputs)
    top = result.genes[result.genes["module"] > 0].drop_duplicates("gene").set_index("gene")
    modules = Network.from_edges(result.edges, weight="weight")
    writers: dict[str, Writer] = {
        "report.html": _report_of(adata, "analyze"),
        "results.json": _text(result.to_json()),
        "signature.json": _text(result.signature.to_json()),
        "predictions.csv": partial(io.write_table, result.cross_validation.predictions),
        "genes.csv": partial(io.write_table, result.genes),
        "modules.graphml": partial(io.write_network, modules, attributes=top),
        "data.h5ad": adata.write_h5ad,
    }
    if result.short_signature is not None:
        writers["short_signature.json"] = _text(result.short_signature.signature.to_json())
    written = write_folder(folder, writers)
    if result.short_signature is None:
        # One from an earlier run would pass for this run's.
        (folder / "short_signature.json").unlink(missing_ok=True)
    conclude(result.cross_validation.notes["note"], f"{result.summary()}\nVerdict: {result.verdict}", written)
