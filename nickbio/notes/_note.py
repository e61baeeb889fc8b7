"""A note is a record: its kind and its values. Words are written from it, and no code reads words."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from numbers import Integral
from string import Formatter
from typing import Literal, TypeAlias

Value: TypeAlias = "str | float | Sequence[Value] | Mapping[str, Value] | None"
Weight = Literal["step", "decision", "warning"]
"""What was done as a matter of course; what was inferred or left out; and what limits the answer, which the
summary and the top of the page show."""
Spelling = Callable[[str], str]
"""Writes an option, given as `groups=False`, as a front end's user would type it, or as nothing if it has none."""

KINDS: dict[str, "Kind"] = {}
_MOST_LISTED = 12


def in_python(option: str) -> str:
    return f"`{option}`"


def labelled(label: str, text: str) -> str:
    """A line of a summary."""
    return f"{label + ':':<11} {text}"


def _plain(value: object) -> Value:
    """Without numpy's and pandas' types, which JSON does not know and `repr` would show."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return value if value is None or isinstance(value, int | float) else str(value)


def _listed(words: Sequence[str], conjunction: str) -> str:
    if len(words) > _MOST_LISTED:
        return f"{', '.join(words[:_MOST_LISTED])} and {len(words) - _MOST_LISTED:,} more"
    *others, last = words or [""]
    return f"{', '.join(others)} {conjunction} {last}" if others else last


class _Template(Formatter):
    """Beside Python's own forms, `{n:#sample}` is "3 samples", `{names:and}` or `{names:or}` is "'a' and 'b'",
    `{names:list}` is the same without quotes, and `{sizes:counts}` is "'a' (3) and 'b' (2)"."""

    def format_field(self, value: object, form: str) -> str:
        if form.startswith("#") and isinstance(value, Integral):
            return f"{value:,} {form[1:]}{'' if value == 1 else 's'}"
        if form in ("and", "or") and isinstance(value, list):
            return _listed([repr(item) for item in value], form)
        if form == "list" and isinstance(value, list):
            return _listed([str(item) for item in value], "and")
        if form == "counts" and isinstance(value, Mapping):
            return _listed([f"{name!r} ({count:,})" for name, count in value.items()], "and")
        return format(value, form)


@dataclass(frozen=True)
class Kind:
    """How the notes of one kind are worded. Its `name` is stored, and so never changes."""

    name: str
    text: str
    """For the page and the list of steps."""
    methods: str | None = None
    """For a paper's methods, if not `text`; empty to leave it out of them."""
    option: str = ""
    """The keyword that overrides it, such as `groups=False`. It may hold values, as in `biology={column!r}`."""
    remedy: str = "{option} turns this off."
    weight: Weight = "step"
    brief: str = ""
    """A few words for the summary, if the answer cannot be read rightly without them. It may hold `{option}`."""

    def __post_init__(self) -> None:
        if KINDS.setdefault(self.name, self) != self:
            raise TypeError(f"Two kinds of note are named {self.name!r}.")

    def __call__(self, **values: object) -> "Note":
        note = Note(self.name, {name: _plain(value) for name, value in values.items()})
        # A value that is missing shows now, and not once the work is done.
        note.words(), note.methods(), note.brief()
        return note


@dataclass(frozen=True)
class Note:
    kind: str
    values: Mapping[str, Value] = field(default_factory=dict, hash=False)
    about: str = ""
    """The cohort or signature that it speaks of, if there are several."""

    def of(self, name: str) -> "Note":
        return replace(self, about=name)

    @property
    def weight(self) -> Weight:
        return KINDS[self.kind].weight

    @property
    def option(self) -> str:
        return self._filled(KINDS[self.kind].option)

    def _filled(self, template: str, **more: str) -> str:
        return _Template().vformat(template, (), {**self.values, **more})

    def _headed(self, text: str) -> str:
        return f"{self.about}: {text}" if self.about and text else text

    def words(self, spell: Spelling = in_python) -> str:
        """The sentence for a user, with the way to override it."""
        kind = KINDS[self.kind]
        text = self._filled(kind.text)
        if kind.option and spell(self.option):
            text += " " + self._filled(kind.remedy, option=spell(self.option))
        return self._headed(text)

    def brief(self, spell: Spelling = in_python) -> str:
        """The sentence for the summary, which most notes do without."""
        return self._headed(self._filled(KINDS[self.kind].brief, option=spell(self.option)))

    def methods(self) -> str:
        """The sentence for a manuscript, which may be none."""
        kind = KINDS[self.kind]
        return self._headed(self._filled(kind.text if kind.methods is None else kind.methods))

    def __str__(self) -> str:
        return self.words()

    def to_json(self) -> str:
        return json.dumps(vars(self), ensure_ascii=False)

    @staticmethod
    def from_json(text: str) -> "Note":
        return Note(**json.loads(text))


OWN_WORDS = Kind("own_words", "{text}")
"""A sentence of the user's, from `get.record_step`."""
UNRECORDED = Kind("unrecorded", "{text}", methods="")
"""A sentence stored in format 1 or 2, which kept no record of what it said."""


decision = partial(Kind, weight="decision")
