"""The report's sections as a paper's files."""

import os
import re
import warnings
from collections.abc import Callable, Container, Mapping, Sequence
from functools import partial
from itertools import count
from pathlib import Path

import h5py
import pandas as pd
from anndata import AnnData
from anndata.io import read_elem

from .. import get, io
from .._errors import FileError
from ..evaluation import Result
from ..get._steps import step_notes
from ..io._write._atomic import atomic_paths
from ..notes import Note
from . import _heading
from ._blocks import Table, listed
from ._labels import Labels, read_labels
from ._methods import manuscript
from ._print import printed
from ._references import references
from ._write import body, notes_on, provenance, results_in

Writers = dict[str, Callable[[Path], object]]

_RESULT_FILES = ("results.json", "comparison.json", "cohorts.json")
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
# Also what some dialects read as mathematics, a citation or a link, and at a line's start as a list.
_MARKUP = re.compile(r"[&<>\\`*\[\]{}$|~^#@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.|^[-+=:]", re.IGNORECASE)
_RANGE = re.compile(r"(\S+) to (\S+)")


def stored_files(source: Path) -> list[Path]:
    """The files that hold a folder's results; or the file itself."""
    if source.is_file():
        return [source]
    if not source.is_dir():
        raise FileNotFoundError(f"There is no {source}. Name the folder that a command wrote, or an .h5ad file.")
    for names in (_RESULT_FILES, ["data.h5ad"]):
        if found := [source / name for name in names if (source / name).is_file()]:
            return found
    raise FileError(
        f"{source} holds no {', '.join(_RESULT_FILES)} or data.h5ad. Name the folder that `analyze`, `validate`, "
        "`compare` or `cohorts` wrote."
    )


def _read(source: Path) -> AnnData:
    """Only the results: an .h5ad's matrix may be large."""
    holder = AnnData()
    for path in stored_files(source):
        try:
            if h5py.is_hdf5(path):
                with h5py.File(path) as file:
                    holder.uns.update(read_elem(file["uns"]))
            else:
                get.store(holder, path.stem, Result.from_json(path.read_text(encoding="utf-8-sig")))
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise FileError(
                f"{path} holds no result, is damaged, or is from a newer nickbio. Name the folder that a command "
                "wrote, or run that command again."
            ) from error
    return holder


def _holder(source: AnnData | Result | Mapping[str, Result] | str | os.PathLike[str]) -> AnnData:
    if isinstance(source, AnnData):
        return source
    if isinstance(source, str | os.PathLike):
        return _read(Path(source))
    holder = AnnData()
    for key, result in ({"result": source} if isinstance(source, Result) else source).items():
        get.store(holder, key, result)
    return holder


def _text(words: str) -> str:
    """Plain text as one line of Markdown that shows as it reads."""
    line = " ".join("".join(letter if letter.isprintable() else " " for letter in words).split())
    line = _MARKUP.sub(lambda found: _ENTITIES.get(found[0], "\\" + found[0]), line)
    return re.sub(r"^(\d+)([.)] )", r"\1\\\2", line)


def _unused(words: str, taken: Container[str]) -> str:
    stem = "_".join(re.findall("[a-z0-9]+", words.replace("β", "beta").lower()))[:60]
    return next(name for k in count(1) if (name := stem if k == 1 else f"{stem}_{k}") not in taken)


def _frame(table: Table) -> pd.DataFrame:
    """As on the page, but a spreadsheet gets numbers: no commas in them, and an interval's ends apart."""
    columns = []
    for name, cells in {**table.columns, **table.in_full}.items():
        column = pd.Series(cells, name=name, dtype=object).fillna("").astype(str)
        filled = column[column != ""]
        if name in table.text or filled.empty:
            columns.append(column)
        elif filled.str.fullmatch(_RANGE).all():
            columns.append(column.str.extract(_RANGE).set_axis([f"{name}, from", f"{name}, to"], axis="columns"))
        else:
            columns.append(column.str.replace(r"(?<=\d),(?=\d{3})", "", regex=True))
    return pd.concat(columns, axis="columns")


def _files(results: Mapping[str, Result], steps: list[Note]) -> Writers:
    writers: Writers = {}
    figures: dict[str, str] = {}
    tables: dict[str, str] = {}
    for section in body(steps, results):
        for figure in section.figures:
            variant = " ".join(map(str, figure.draw.keywords.values()))
            name, drawn = _unused(f"{figure.file_name} {variant}", figures), printed(figure)
            for ending, content in drawn.files.items():
                writers[f"figures/{name}.{ending}"] = partial(Path.write_bytes, data=content)
            title = ". ".join(filter(None, dict.fromkeys([section.title, drawn.title])))
            where = "`figures/{}.pdf`, {} × {} mm".format(name, *drawn.millimetres)
            figures[name] = f"**Figure {len(figures) + 1}. {_text(title)}.** {_text(figure.caption)} ({where})"
        for table in section.tables:
            rows = next(iter(table.columns)) if len(section.tables) > 1 else ""
            name = _unused(f"{section.title} {rows}", tables)
            writers[f"tables/{name}.csv"] = partial(io.write_table, _frame(table))
            terms = [f"{term}: {meaning}" for term, meaning in table.terms.items() if term in table.columns]
            legend = _text(" ".join([table.caption, *terms]))
            tables[name] = f"**Table {len(tables) + 1}. {_text(section.title)}.** {legend} (`tables/{name}.csv`)"
    first = next(iter(results.values()))
    paragraphs = manuscript(list(results.values()), notes_on(steps, first))
    alerts = dict.fromkeys(alert for result in results.values() for alert in _heading.alerts(result))
    parts = {
        f"# {_text(_heading.title(first))}": [_text(line) for line in _heading.facts(first)],
        "## Warnings": [f"**{_text(alert.headline)}.** {_text(alert.text)}" for alert in alerts],
        "## Methods": list(map(_text, paragraphs)),
        "## References": list(map(_text, references(paragraphs))),
        "## Figure legends": list(figures.values()),
        "## Table legends": list(tables.values()),
        "## To repeat this": [_text(f"{name}: {value}") for name, value in provenance(results)],
    }
    text = "\n\n".join(line for heading, lines in parts.items() if lines for line in [heading, *lines] if line)
    return {"methods.md": partial(Path.write_text, data=text + "\n", encoding="utf-8"), **writers}


def paper_files(
    source: AnnData | Result | Mapping[str, Result] | str | os.PathLike[str],
    labels: Mapping[str, str] | str | os.PathLike[str] | None,
    keys: Sequence[str] | None = None,
) -> Writers:
    """For the name of each file, a function that writes it to a path."""
    words = read_labels(labels) if isinstance(labels, str | os.PathLike) else labels or {}
    holder = _holder(source)
    results, steps = results_in(holder, keys), step_notes(holder)
    if words:
        own = Labels({str(name): str(label) for name, label in words.items()})
        results = {key: own.result(result) for key, result in results.items()}
        steps = [own.note(note, {}) for note in steps]
        if unused := [repr(name) for name in own.words if name not in own.used]:
            warnings.warn(
                f"No column, level, cohort or model of these results is named {listed(unused)}. Check the spelling "
                "against the report. A covariate's level can be named with its column, as in 'grade: 1'.",
                stacklevel=3,
            )
    return _files(results, steps)


def export(
    source: AnnData | Result | Mapping[str, Result] | str | os.PathLike[str],
    out: str | os.PathLike[str],
    *,
    labels: Mapping[str, str] | str | os.PathLike[str] | None = None,
    keys: Sequence[str] | None = None,
    force: bool = False,
) -> None:
    """Write the report's figures, tables and methods as files for a paper, all of them or none.

    `figures/` gets each figure as PDF, SVG and 300-dpi PNG, 85 or 175 mm wide with text of at least 6 points.
    `tables/` gets each table as CSV, and `methods.md` the methods, their references and the legends.

    Parameters
    ----------
    source
        An AnnData with results, one result or several by name, the folder that a command wrote, or a stored
        result's JSON or .h5ad file.
    out
        The folder to write to.
    labels
        What to print for the name of a column, level, cohort or model; or a table file with the columns `name`
        and `label`. A level that the outcome has means the outcome's, and `"grade: 1"` means that column's.
    keys
        The results to export. By default, all.
    force
        Replace files that exist, which you may have edited.

    Examples
    --------
    >>> from pathlib import Path
    >>> adata = nb.datasets.simulate(n_samples=40, n_genes=60)
    >>> nb.tl.compare(adata, "outcome", ["svm", "nick"], n_repeats=1)
    >>> nb.report.export(adata, "paper", labels={"outcome": "Relapse"})
    >>> sorted(path.name for path in Path("paper/figures").iterdir())
    ['comparison.pdf', 'comparison.png', 'comparison.svg']
    """
    inputs = stored_files(Path(source)) if isinstance(source, str | os.PathLike) else []
    if isinstance(labels, str | os.PathLike):
        inputs.append(Path(labels))
    writers = {Path(out) / name: write for name, write in paper_files(source, labels, keys).items()}
    for path in writers:
        io.check_output(path, inputs=inputs)
        if path.exists() and not force:
            raise FileExistsError(f"{path} exists. Choose another folder, or replace its files with `force=True`.")
    with atomic_paths(list(writers)) as drafts:
        for write, draft in zip(writers.values(), drafts, strict=True):
            write(draft)
