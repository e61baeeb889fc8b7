"""The list of cohorts: a row each, whose columns are the options of `validate`."""

import math
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from typer import BadParameter

from .. import datasets
from .._errors import ArgumentError, FileError
from ..io._text._cells import to_number
from ..io._text._table import Table
from ..samples._named_cohorts import in_cohort

_Group = TypeVar("_Group")
_FILES = ("source", "samples", "probes", "platform", "counts")
_NUMBERS = ("horizon", "at", "rng")
_OF_THE_RUN = ("cohorts", "out", "force", "verbose", "help_all")
_ACCESSION = re.compile(r"(GSE|GDS|GPL)[0-9]+", re.I)


@dataclass(frozen=True)
class Row:
    """A cohort's own options, under the library's keywords. Its expression is the `source`."""

    name: str
    options: dict[str, Any]

    def over(self, group: _Group) -> _Group:
        """The command line's group of options, with this row's in their place."""
        return replace(group, **{key: value for key, value in self.options.items() if hasattr(group, key)})  # type: ignore[type-var]

    @property
    def files(self) -> list[str | Path | None]:
        return [self.options.get(key) for key in _FILES]


def _column(header: str) -> str:
    return re.sub(r"[\s_-]+", "_", header.strip(" -").casefold())


def _located(cell: str, folder: Path) -> str:
    """A file, from the list's folder; or the name of public data, which goes before a folder of that name."""
    path = folder / Path(cell.replace("\\", "/")).expanduser()
    if path.is_file():
        return str(path)
    if _ACCESSION.fullmatch(cell) or cell.lower() in ["example", *datasets.manifests("cohort").index]:
        return cell
    if not path.is_dir():
        raise FileError(f"There is no file {path}. Give its path from the folder of the list.")
    return str(path.absolute())


def _value(ctx: Any, option: Any, cell: str) -> object:
    """As if the cell had been typed after the option's flag."""
    if option.name in _NUMBERS:
        number = to_number(cell, "comma" if re.fullmatch(r"\d+,\d{1,2}", cell) else "point")
        if number is None or not math.isfinite(number):
            raise ArgumentError(f"Its {_column(option.opts[0])} is {cell!r}. Give a number, or empty the cell.")
        cell = f"{number:.15g}"
    try:
        return option.process_value(ctx, [cell.replace(";", ",")] if option.multiple else cell)
    except BadParameter as error:
        raise ArgumentError(f"Its {_column(option.opts[0])} is {cell!r}. {error.message}") from error


def _columns(path: Path, headers: list[str], offered: list[str]) -> list[str]:
    columns = [_column(header) for header in headers]
    if absent := [name for name in ("cohort", "expression") if name not in columns]:
        raise FileError(f"{path} has no column {absent[0]!r}. A list of cohorts needs 'cohort' and 'expression'.")
    for header, column in zip(headers, columns, strict=True):
        if column not in ["cohort", "expression", *offered]:
            raise FileError(f"{path} has the column {header!r}, which is no option. Choose from: {', '.join(offered)}.")
        if columns.count(column) > 1:
            raise FileError(f"{path} has the column {column!r} twice. Keep one.")
    return columns


def read_cohort_list(path: Path, ctx: Any) -> list[Row]:
    """Every row, checked as far as that needs no cohort to be read. `ctx` is the running command's."""
    if not path.is_file():
        raise FileError(f"There is no file {path}. Give --cohorts a table with the columns cohort and expression.")
    options = {
        _column(option.opts[0]): option
        for option in ctx.parent.command.commands["validate"].params
        if option.param_type_name == "option" and option.name not in _OF_THE_RUN
    }
    table = Table(path).unnumbered_frame()
    table = table.loc[:, (table.columns != "") | (table != "").any().to_numpy()]
    table.columns = _columns(path, list(table.columns), list(options))
    rows: dict[str, Row] = {}
    for line, filled in table.iterrows():
        # R writes an empty cell as NA.
        cells = {column: cell for column, cell in filled.items() if cell not in ("", "NA")}
        if (name := cells.pop("cohort", None)) is None:
            raise FileError(f"{path}, line {line}: the cohort has no name. Give it one, or delete the row.")
        with in_cohort(name):
            if name.casefold() in rows:
                raise FileError(f"{path} has that name twice. Give each cohort a name of its own.")
            if "expression" not in cells:
                raise FileError(f"Its expression is empty in {path}. Name its file there.")
            own = {"source": cells.pop("expression")}
            own |= {options[column].name: _value(ctx, options[column], cell) for column, cell in cells.items()}
            own |= {key: _located(str(own[key]), path.parent) for key in _FILES if key in own}
            if "target" not in own and not ctx.params["target"]:
                raise ArgumentError(f"It has no target. Name its column under 'target' in {path}, or give --target.")
        rows[name.casefold()] = Row(name, own)
    if len(rows) < 2:
        raise FileError(f"{path} lists {'one cohort' if rows else 'no cohorts'}. List two or more.")
    return list(rows.values())
