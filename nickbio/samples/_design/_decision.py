"""What was decided about a column of the sample table: a note with its `column`, `role`, `basis` and `evidence`."""

from typing import Literal

from ..._errors import DesignError
from ...notes import Note
from ...notes import _samples as kinds

Column = str | Literal[False] | None
"""A column's name, `None` to have it found, or `False` for none."""

Role = Literal["donor", "repeats", "batch", "balanced batch", "unexplained", "minor", "confounded", "biology"]
"""The last four are of columns that go with the outcome: of unknown meaning and behind most of the score, or behind
less of it; with one outcome a level; and declared to be biology."""

Basis = Literal["option", "name", "data"]
Evidence = dict[str, float]

_DONOR_KINDS = {"option": kinds.GIVEN_DONORS, "name": kinds.NAMED_DONORS, "data": kinds.ALIKE_DONORS}
_KINDS = {
    "repeats": kinds.REPEATS,
    "batch": kinds.TRACKING_BATCH,
    "balanced batch": kinds.BALANCED_BATCH,
    "unexplained": kinds.LIKELY_BATCH,
    "minor": kinds.MINOR_COLUMN,
    "confounded": kinds.FINER_OUTCOME,
    "biology": kinds.BIOLOGY,
}


class Confounded(DesignError):
    """No batch holds samples that differ in outcome."""


def decision(column: str, role: Role, basis: Basis, evidence: Evidence, **more: object) -> Note:
    kind = _DONOR_KINDS[basis] if role == "donor" else _KINDS[role]
    return kind(column=column, role=role, basis=basis, evidence=evidence, **more)


def decided_columns(decisions: list[Note], *roles: Role) -> list[str]:
    return [str(one.values["column"]) for one in decisions if one.values["role"] in roles]
