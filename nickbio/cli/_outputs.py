"""Writing a command's files: all of them or none, and over nothing but its own earlier output."""

import itertools
import os
import shutil
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from anndata import AnnData

from .. import evaluation, get, io
from .._errors import FileError
from ..get._steps import step_params
from ..io._write._atomic import atomic_paths, is_read_only
from ..io._write._h5ad import write_h5ad
from ..models import Signature
from ..network import Network
from ..notes import notes_of
from ..notes._note import labelled
from ._console import as_flag, conclude, say, verbose
from ._record import add_to_record, checksum, recorded

Writer = Callable[[Path], object]
Sources = Sequence[str | Path | None]

_PANEL_FILES = ("short_signature.json", "panel.csv")
ANALYSIS_FILES = (
    "report.html",
    "results.json",
    "signature.json",
    "predictions.csv",
    "genes.csv",
    "pathways.csv",
    "pathway_scores.csv",
    "modules.graphml",
    "data.h5ad",
)


@dataclass(frozen=True)
class Output:
    """The files that a command will write. Making one refuses at once what could not be written after the work."""

    command: str
    folder: Path
    names: Sequence[str]
    inputs: Sources
    force: bool

    def __post_init__(self) -> None:
        existing = next(path for path in (self.folder, *self.folder.absolute().parents) if path.exists())
        if not existing.is_dir() or is_read_only(existing):
            raise FileError(
                f"Cannot write into {self.folder}: {existing} is a file, or read-only. Choose another --out."
            )
        self._check(self.names)

    def _objection(self, path: Path) -> str | None:
        """Why an existing file is not this command's to replace."""
        if not (versions := recorded(path)):
            return "is not in this folder's record of what nickbio wrote"
        if (writer := versions.get(checksum(path))) is None:
            return "was changed after nickbio wrote it"
        return None if writer == self.command else f"was written by nickbio {writer}"

    def _check(self, names: Iterable[str]) -> None:
        paths = [self.folder / name for name in names]
        for path in paths:
            io.check_output(path, inputs=self.inputs)
            for folder in filter(None, self.inputs if self.force else []):
                if path.exists() and Path(folder).resolve() in path.resolve().parents and self._objection(path):
                    raise FileError(
                        f"{path} is inside the input {folder}, and may be part of it. Choose another --out."
                    )
        existing = [] if self.force else [path for path in paths if path.exists()]
        if faults := [f"{path} {objection}" for path in existing if (objection := self._objection(path))]:
            them = "it" if len(faults) == 1 else "them"
            raise FileExistsError(f"{'; '.join(faults)}. Choose another --out, or overwrite {them} with --force.")

    def _is_own(self, path: Path) -> bool:
        is_input = any(Path(source).resolve() == path.resolve() for source in self.inputs if source)
        if path.is_file() and not (is_input or is_read_only(path) or self._objection(path)):
            return True
        say(f"Warning: {path} is not from this run, and was left as it is.", err=True)
        return False

    def write(self, writers: Mapping[str, Writer], *, outdated: Iterable[str] = ()) -> str:
        """Write the files and set aside the `outdated` ones of an earlier run. Returns sentences that say so."""
        stale = [path for name in outdated if os.path.lexists(path := self.folder / name) and self._is_own(path)]
        aside = next(path for k in itertools.count(1) if not os.path.lexists(path := self.folder / f"earlier-{k}"))
        targets = [*(self.folder / name for name in writers), *(aside / path.name for path in stale)]
        replaces = any(path.exists() for path in targets)
        try:
            with atomic_paths(targets, remove=stale) as drafts:
                for path, draft in zip(stale, drafts[len(writers) :], strict=True):
                    shutil.copy2(path, draft)
                for write, draft in zip(writers.values(), drafts, strict=False):
                    write(draft)
                written = dict(zip(writers, map(checksum, drafts), strict=False))
                self._check(writers)  # the folder may have changed during the work
        except OSError as error:
            if error.errno is None:
                raise
            raise OSError(
                f"Could not write into {self.folder}: {error.strerror}. Its files are as they were. "
                "Check the space and the permissions there, or choose another --out."
            ) from error
        add_to_record(self.folder, self.command, written)
        first, *others = writers
        if not others:
            return f"Wrote {self.folder / first}"
        words = labelled("Report", f"{self.folder / first}")
        if replaces:
            words += " (replaces the earlier run)"
        if verbose.get():
            words += "\n" + labelled("Files", ", ".join(others))
        if stale:
            names = ", ".join(path.name for path in stale)
            words += "\n" + labelled(
                "Moved", f"This run makes no {names}. Those of the earlier run are now in {aside}."
            )
        return words


def file_output(command: str, path: Path, suffix: str, inputs: Sources, force: bool) -> Output:
    io.check_output(path, inputs=inputs)
    if path.suffix.lower() != suffix:
        raise FileError(f"--out is {path}. Name a file that ends in {suffix}.")
    return Output(command, path.parent, [path.name], inputs, force)


def analysis_output(folder: Path, inputs: Sources, force: bool, *, short_signature: bool = False) -> Output:
    names = [*ANALYSIS_FILES, *_PANEL_FILES] if short_signature else ANALYSIS_FILES
    return Output("analyze", folder, names, inputs, force)


def _checksums(sources: Sources) -> dict[str, str]:
    """The SHA-256 of each source that is a file, by its name without the folders, which may be private."""
    sums: dict[str, str] = {}
    for path in (Path(source) for source in sources if source and Path(source).is_file()):
        sums[f"{path.name} ({len(sums) + 1})" if path.name in sums else path.name] = checksum(path)
    return sums


def _text(content: str) -> Writer:
    return partial(Path.write_text, data=content, encoding="utf-8")


def _with_checksums(adata: AnnData, key: str, inputs: Sources) -> Any:
    """The result under `key`, stored again with the inputs' checksums."""
    result = get.result(adata, key)
    checksums = _checksums(inputs)
    for record in step_params(adata, "read_expression"):
        checksums |= record.get("checksums", {})
    result = replace(result, params=result.params | {"checksums": checksums})
    get.store(adata, key, result)
    return result


def _report_of(adata: AnnData, key: str) -> Writer:
    from ..report._write import render  # matplotlib is slow to import, and most commands draw nothing

    page = render(adata, [key], spell=lambda option: (flag := as_flag(option)) and f"`{flag}`")
    return partial(Path.write_text, data=page, encoding="utf-8", errors="replace")


def write_result(adata: AnnData, key: str, table: str, output: Output, signature: Signature | None = None) -> None:
    """Write the page, the JSON, the one table and any signature of a result, in the order of the output's names."""
    result = _with_checksums(adata, key, output.inputs)
    writers: list[Writer] = [
        _report_of(adata, key),
        _text(result.to_json()),
        partial(io.write_table, getattr(result, table)),
    ]
    if signature is not None:
        writers.append(_text(signature.to_json()))
    written = output.write(dict(zip(output.names, writers, strict=False)), outdated=output.names[len(writers) :])
    conclude(notes_of(result.notes), result.summary(as_flag), written)


def write_analysis(adata: AnnData, output: Output) -> None:
    from ..evaluation._interpretation import by_effect  # `predict` must not wait for the tools of training

    result: evaluation.Analysis = _with_checksums(adata, "analyze", output.inputs)
    writers: dict[str, Writer] = {
        "report.html": _report_of(adata, "analyze"),
        "results.json": _text(result.to_json()),
        "predictions.csv": partial(io.write_table, result.cross_validation.predictions),
        "data.h5ad": partial(write_h5ad, adata),
    }
    if result.signature is not None:
        writers["signature.json"] = _text(result.signature.to_json())
    if result.genes is not None:
        writers["genes.csv"] = partial(io.write_table, result.genes)
    if result.pathways is not None:
        scores = adata.obsm["analyze_pathways"]
        names = result.pathways["pathway"].to_numpy()[: scores.shape[1]]
        table = pd.DataFrame(scores, adata.obs_names.rename("sample"), names).dropna()
        writers["pathways.csv"] = partial(io.write_table, result.pathways)
        writers["pathway_scores.csv"] = partial(io.write_table, table)
    if result.genes is not None and result.edges is not None:
        top = by_effect(result.genes[result.genes["module"] > 0]).drop_duplicates("gene").set_index("gene")
        modules = Network.from_edges(result.edges, weight="weight")
        writers["modules.graphml"] = partial(io.write_network, modules, attributes=top)
    if (short := result.short_signature) is not None:
        writers["short_signature.json"] = _text(short.signature.to_json())
        writers["panel.csv"] = partial(io.write_table, short.genes)
    # What an earlier run wrote besides would pass for this run's.
    written = output.write(writers, outdated=sorted({*ANALYSIS_FILES, *_PANEL_FILES} - set(writers)))
    conclude(notes_of(result.cross_validation.notes), result.summary(as_flag), written)
