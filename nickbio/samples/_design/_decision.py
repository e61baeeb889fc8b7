"""What was decided about a column of the sample table, and the words for it."""

from dataclasses import dataclass, field
from typing import Literal

from ..._errors import DesignError

Column = str | Literal[False] | None
"""A column's name, `None` to have it found, or `False` for none."""

Role = Literal["donor", "repeats", "batch", "balanced batch", "unexplained", "minor", "confounded", "biology"]
"""The last four are of columns that go with the outcome: of unknown meaning and behind most of the score, or behind
less of it; with one outcome a level; and declared to be biology."""

Basis = Literal["option", "name", "data"]


class Confounded(DesignError):
    """No batch holds samples that differ in outcome."""


@dataclass(frozen=True)
class Decision:
    """One column's role, what that rests on, and the option that overrides it."""

    column: str
    role: Role
    basis: Basis
    evidence: dict[str, float] = field(default_factory=dict)

    @property
    def override(self) -> str:
        if self.role in ("donor", "repeats"):
            return "groups=False"
        if self.role == "confounded":
            return f"batch={self.column!r}"
        return f"biology={self.column!r}" if self.basis == "data" else "batch=False"

    def note(self, metric_name: str) -> str:
        """A sentence, or none where nothing follows from the decision."""
        name, evidence, option = repr(self.column), self.evidence, f"`{self.override}`"
        match self.role:
            case "donor":
                why = {
                    "option": "",
                    "name": f" That reads as a donor's id; {option} turns this off.",
                    "data": f" They resemble one another as a donor's do; {option} turns this off.",
                }
                kept = f"Samples with the same {name} stayed in one fold ({evidence['n_groups']:,} groups)."
                return kept + why[self.basis]
            case "repeats":
                return (
                    f"{evidence['n_samples']:,} samples look like repeats of one another, such as {self.column}, and "
                    "were never split between training and testing."
                )
            case "balanced batch":
                return f"The batch {name} does not clearly track the outcome."
            case "batch" | "unexplained":
                what = "tracks the outcome" if "outcome_p" in evidence else "differs in follow-up"
                what += f" (p = {evidence.get('outcome_p', evidence.get('follow_up_p')):.2g})"
                result = f"the {metric_name} and the verdict compare samples within"
                if self.role == "batch":
                    return f"The batch {name} {what}, so {result} a batch only; {option} turns this off."
                return (
                    f"The column {name} {what} and its levels differ in expression, as batches do, so {result} "
                    f"its levels only. If it is biology, say so with {option}."
                )
            case "minor":
                return ""
            case "confounded":
                return (
                    f"Each level of {name} has its own outcome, so it was read as a finer coding of the outcome. If "
                    "it names batches or donors, the study cannot tell them from the outcome."
                )
            case "biology":
                return f"The column {name} was taken as biology, and nothing is adjusted for it."
