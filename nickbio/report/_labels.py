"""The user's words in place of the names of columns, levels, cohorts and models.

Names are replaced in the fields that hold them, before any sentence is written, so no count or gene is touched.
"""

import ast
import copy
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import partial
from typing import Any, TypeVar

import pandas as pd

from .._errors import ArgumentError, FileError
from .._params import Params
from ..evaluation import Comparison, PooledValidation, Result
from ..io._text._table import Table
from ..models import Signature
from ..notes import Note, notes_of, notes_table
from ..notes._samples import EVENT

_Result = TypeVar("_Result", bound=Result)
# A result records the level of an event, but not that of censoring.
_CENSORED = {"1": "0", "0": "1", "2": "1", "True": "False", "TRUE": "FALSE", "yes": "no", "Yes": "No", "YES": "NO"}
_LITERAL = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\"""")
# What a name is of, by the field, parameter, table column or note's value that holds it.
_NAMES = {
    *("target", "time", "groups", "group_columns", "batch_columns", "covariates", "joint_covariates", "column"),
    *("name", "names", "variable", "tested", "network", "saved_network", "source", "signature", "signature_name"),
    *("signatures", "reference"),
}
_CLASSES = {"class", "classes", "positive", "negative", "observed", "prediction", "outcome", "towards"}
_LEVELS = {"level", "levels", "first", "sizes"}
_COHORTS = {"cohort", "cohorts", "first_cohort"}


def read_labels(path: str | os.PathLike[str]) -> dict[str, str]:
    """The columns `name` and `label` of a table. A row without a label changes nothing."""
    table = Table(path).frame(pad=True).rename(columns=str.lower)
    if sorted(name for name in table if name in ("name", "label")) != ["label", "name"]:
        raise FileError(f"{path} has the columns {list(table)}. Give it one headed 'name' and one headed 'label'.")
    labels: dict[str, str] = {}
    for line, name, label in table[["name", "label"]].itertuples():
        if label and labels.setdefault(name, label) != label:
            raise FileError(f"{path}, line {line}: {name!r} is both {labels[name]!r} and {label!r}. Keep one.")
    return labels


def _each(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, list):
        return [_each(item, change) for item in value]
    if isinstance(value, Mapping):
        return {change(name): item for name, item in value.items()}
    return change(value) if isinstance(value, str) else value


@dataclass(frozen=True)
class Labels:
    """Relabels results. A level's name alone means the outcome's, if it has one; `grade: 1` means that column's."""

    words: Mapping[str, str]
    used: set[str] = field(default_factory=set)
    target: str = ""
    outcome_levels: frozenset[str] = frozenset()
    event: str | None = None
    cohorts: Mapping[str, "Labels"] = field(default_factory=dict)
    """Of several validation cohorts, each of which has its own outcome."""

    def name(self, name: str) -> str:
        if not name or name not in self.words:
            return name
        self.used.add(name)
        return self.words[name]

    def level(self, column: str, level: str) -> str:
        if f"{column}: {level}" in self.words:
            return self.name(f"{column}: {level}")
        if level.startswith("not ") and level not in self.words:  # the other levels, pooled
            return f"not {self.level(column, level.removeprefix('not '))}"
        is_outcome = self.words.get(column, column) == self.words.get(self.target, self.target)
        return self.name(level) if is_outcome or level not in self.outcome_levels else level

    def _term(self, columns: list[str], term: str) -> str:
        """A column, or two of its levels, as a Cox model's term and a signature's target are stored."""
        for column in columns:
            if term == f"time to {column}":
                return f"time to {self.name(column)}"
            if term.startswith(f"{column}: "):
                levels = term.removeprefix(f"{column}: ").split(" against ")
                return f"{self.name(column)}: {' against '.join(self.level(column, one) for one in levels)}"
        return self.name(term)

    def _quoted(self, text: str) -> str:
        """A stored value that quotes a column, after any of its levels."""
        if not (found := [ast.literal_eval(literal) for literal in _LITERAL.findall(text)]):
            return text
        *levels, column = found
        labels = iter([*(self.level(column, level) for level in levels), self.name(column)])
        return _LITERAL.sub(lambda _: repr(next(labels)), text)

    def _value(self, key: str, value: Any, params: Params) -> Any:
        if key == "covariates" and isinstance(value, str):
            return ", ".join(map(self.name, value.split(", ")))
        if key in _NAMES:
            return _each(value, self.name)
        if key in _CLASSES | _LEVELS:
            return _each(value, partial(self.level, params.get("target", self.target)))
        if key in _COHORTS:
            return _each(value, partial(self.level, "cohort"))
        if key in ("term", "terms"):
            return _each(value, partial(self._term, params.get("covariates") or []))
        if key == "training_target":
            return self._term([params.get("training", {}).get("target", "")], value)
        return _each(value, self._quoted) if key in ("theirs", "ours", "told_by") else value

    def _params(self, params: Any) -> Any:
        changed = {key: self._value(key, value, params) for key, value in params.items()}
        if "model" in params:
            changed["model"] = _each(params["model"], self.name)
        if "training" in params:
            changed["training"] = self._params(params["training"])
        return changed | {key: list(map(self._params, params[key])) for key in ("design", "borrowed") if key in params}

    def note(self, note: Note, params: Params) -> Note:
        about = [note.about] if note.about in self.cohorts else note.about.split(", ", 1)
        own = self.cohorts.get(about[0], self)
        values = {key: own._value(key, value, params) for key, value in note.values.items()}
        if "cohort" in values and "first" in values:
            values["first"] = self._value("cohort", note.values["first"], params)
        elif "name" in values and "level" in values:  # of a covariate
            values["level"] = _each(note.values["level"], partial(self.level, str(note.values["name"])))
        elif "name" in values and "sizes" in values:  # the class that levels were pooled as
            values["name"] = self._value("class", note.values["name"], params)
        return Note(note.kind, values, ", ".join(self._value("cohort", about, params)))

    def _row_level(self, variable: str, level: str, params: Params) -> str:
        """In the patients' characteristics."""
        target = params.get("target", self.target)
        if variable != "Outcome":
            return self.level(variable, level)
        if self.event is None or level not in ("event", "censored"):
            return self.level(target, level)
        stored = self.event if level == "event" else _CENSORED.get(self.event, "censored")
        return level if (label := self.level(target, stored)) == stored else label

    def _table(self, table: pd.DataFrame, params: Params, *, of_models: bool = False) -> pd.DataFrame:
        if self.cohorts and "cohort" in table:
            parts = table.groupby("cohort", sort=False, observed=True)
            return pd.concat(self.cohorts[name]._table(part, params) for name, part in parts).sort_index()
        changed = table.copy()
        for column, cells in table.select_dtypes(exclude=["number", "bool"]).items():
            if column == "level" and "variable" in table:
                changed[column] = [self._row_level(*row, params) for row in zip(table["variable"], cells, strict=True)]
                continue
            key = "name" if of_models and column == "model" else str(column)
            if key in _NAMES | _CLASSES | _LEVELS | _COHORTS | {"term"} and column != "name":
                labels = {cell: self._value(key, cell, params) for cell in cells.unique()}
                _require_distinct(labels)
                changed[column] = cells.astype(object).map(labels)
        if "level" in table and "variable" in table:
            rows = [one["variable"].astype(str) + ": " + one["level"].astype(str) for one in (table, changed)]
            _require_distinct(dict(zip(*rows, strict=True)))
        return changed

    def _fields(self, result: _Result) -> _Result:
        changed, params = copy.copy(result), result.params
        for name in (item.name for item in fields(result)):
            value = getattr(result, name)
            if value is None or (name == "counts" and getattr(result, "metric", "") == "c_index"):
                continue
            if name == "params":
                value = self._params(value)
            elif name == "notes":
                value = notes_table(self.note(note, params) for note in notes_of(value))
            elif isinstance(value, Result):
                value = self._fields(value)
            elif isinstance(value, Signature):
                value = replace(value, classes=self._value("classes", value.classes, value.provenance))
            elif isinstance(value, pd.DataFrame):
                whose = params.get("training", params) if name.startswith("training_") else params
                value = self._table(value, whose, of_models=isinstance(result, Comparison))
            else:
                value = self._value(name, value, params)
            object.__setattr__(changed, name, value)
        return changed

    def _for_cohorts(self, result: PooledValidation) -> "Labels":
        _require_distinct({name: self.level("cohort", name) for name in result.cohorts["cohort"]})
        cohorts, described = {}, result.characteristics.query("variable == 'Outcome'")
        for row in result.cohorts.itertuples():
            levels = {row.positive, _CENSORED.get(row.positive, ""), *described["level"]}
            event = row.positive if result.metric == "c_index" else None
            cohorts[row.cohort] = replace(self, target=row.target, outcome_levels=frozenset(levels), event=event)
        return replace(next(iter(cohorts.values())), cohorts=cohorts)

    def result(self, result: _Result) -> _Result:
        if isinstance(result, PooledValidation):
            return self._for_cohorts(result)._fields(result)
        scored, event = getattr(result, "cross_validation", result), None
        notes = notes_of(getattr(scored, "notes", None))
        levels = {note.values[key] for note in notes for key in ("positive", "negative") if key in note.values}
        levels.update(result.params.get("classes") or [])
        if (confusion := getattr(scored, "confusion", None)) is not None:
            levels.update(confusion["observed"])
        if result.params.get("time"):
            event = next((str(note.values["level"]) for note in notes if note.kind == EVENT.name), "1")
            levels.update([event, _CENSORED.get(event, event)])
        target = result.params.get("target", "")
        return replace(self, target=target, outcome_levels=frozenset(map(str, levels)), event=event)._fields(result)


def _require_distinct(labels: Mapping[str, str]) -> None:
    first: dict[str, str] = {}
    for name, label in labels.items():
        if first.setdefault(label, name) != name:
            raise ArgumentError(f"{first[label]!r} and {name!r} would both read {label!r}. Give each its own label.")
