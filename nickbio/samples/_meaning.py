"""Whether a high score in one study stands for the same as in another."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from ._direction import is_answer, negative_then_positive, valence


@dataclass(frozen=True)
class Meaning:
    """What a study's high score stands for."""

    kind: str
    classes: Sequence[str]
    settings: Mapping[str, Any]
    """The fields of its `Target`."""

    @property
    def is_event(self) -> bool:
        return self.kind == "survival" or self.settings.get("time") is not None

    def __str__(self) -> str:
        target = self.settings.get("target")
        if self.classes:
            return f"{self.classes[1]!r} against {self.classes[0]!r} in {target!r}"
        return f"a higher {'risk' if self.is_event else 'value'} of {target!r}"

    def reading(self) -> tuple[int, int]:
        """1 if a high score is the yes, -1 if the no, 0 if that is unclear; and the `valence` of the yes."""
        if self.is_event:
            return 1, 1
        if not self.classes:
            return 0, 0
        name = str(self.settings.get("target", ""))
        pair, settled = negative_then_positive(pd.Series(list(self.classes), name=name))
        return settled * (1 if pair == list(self.classes) else -1), valence(name, pair[1])


def agreement(theirs: Meaning, ours: Meaning) -> int:
    """1 if their high score is our high score, -1 if it is our low one, and 0 if the names do not tell."""
    if theirs.kind == ours.kind == "continuous":
        return 1
    their_names, our_names = ([name.casefold() for name in side.classes] for side in (theirs, ours))
    same_column = str(theirs.settings.get("target")).casefold() == str(ours.settings.get("target")).casefold()
    named = [name for name in their_names if name in our_names]
    by_name = 0 if not named else 1 if their_names.index(named[0]) == our_names.index(named[0]) else -1
    worded = not any(map(is_answer, named))
    if len(named) == 2 and (same_column or worded):
        return by_name
    (their_way, their_valence), (our_way, our_valence) = theirs.reading(), ours.reading()
    # A yes that says nothing of itself is by custom the harm, but that is too little to reverse a score on.
    turn = their_valence * our_valence if -1 in (their_valence, our_valence) else 1
    return their_way * our_way * turn or by_name * worded
