"""Does it help? One rule and one wording, for the network, for borrowing, and for expression beside covariates."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ._performance._performance import METRIC_NAMES, difference_words

ALPHA = 0.05
ROUNDING = 1e-12
"""A gain no larger than this is none."""
SMALLEST_THAT_MATTERS = 0.01
"""In AUC or C-index, one more pair of samples in a hundred that is ranked rightly."""


class _Words(NamedTuple):
    heading: str
    answer: str


WORDS = {
    "helps": _Words("{} helps.", "Yes, it helps"),
    "no evidence": _Words("there is no evidence that {} helps.", "No clear gain"),
    "hurts": _Words("{} hurts.", "No, it hurts"),
}
"""By the word that results store, from the best down."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Verdict:
    """A gain over a baseline on the same samples, and what it amounts to."""

    word: str
    """From `decide`. A stored result keeps its own, whatever rule gave it."""
    subject: str
    baseline: str
    metric: str
    gain: float
    interval: np.ndarray
    p_value: float
    rivals: str = ""
    """What the p-value compares it with, such as "random networks", if not the baseline."""
    as_good: np.ndarray | None = None
    """For each rival, whether it did at least as well."""
    rivals_needed: int | None = None
    """If too few were allowed for p ever to reach `ALPHA`, how many that takes."""

    @staticmethod
    def decide(interval: np.ndarray, *, above_chance: bool, p_value: float | None = None) -> str:
        """To help, a gain must be clear of 0, leave the model above chance, and beat any rivals by its `p_value`."""
        low, high = interval
        if low > ROUNDING and above_chance and (p_value is None or p_value <= ALPHA):
            return "helps"
        return "hurts" if high < -ROUNDING else "no evidence"

    @property
    def is_slight(self) -> bool:
        """Whether the change is clear, but too small to matter."""
        return self.word != "no evidence" and abs(self.gain) < SMALLEST_THAT_MATTERS

    @property
    def heading(self) -> str:
        sentence = WORDS[self.word].heading.format(self.subject)
        if self.is_slight:
            sentence = f"{sentence[:-1]}, but the change is too small to matter."
        return sentence[0].upper() + sentence[1:]

    @property
    def answer(self) -> str:
        return "Too small a change to matter" if self.is_slight else WORDS[self.word].answer

    @property
    def change(self) -> str:
        return f"{difference_words(self.gain, self.interval)} against {self.baseline}"

    def doubt(self) -> str:
        """Why a gain that looks good does not count, if it does not."""
        is_clear = self.interval[0] > ROUNDING
        if self.word == "helps" and not is_clear:
            return "The gain is not clear of 0, which the release that gave this verdict did not ask. Run it again."
        if self.word != "no evidence":
            return ""
        if self.rivals_needed:
            return f"So few {self.rivals} cannot give p ≤ {ALPHA}: draw at least {self.rivals_needed}."
        if self.rivals and self.p_value > ALPHA:
            return ""
        if is_clear:
            return "Even with that gain, the model is not clearly better than chance."
        return f"It beats {self.rivals}, but its gain is not clear of 0." if self.rivals else ""

    def evidence(self) -> list[str]:
        """How the rivals did, and why a gain that looks good does not count."""
        sentences = [self.doubt()]
        if self.as_good is not None:
            count = f"{self.as_good.sum()} of {len(self.as_good):,} {self.rivals}"
            sentences.insert(0, f"{count} did at least as well (p = {self.p_value:.3g}).")
        return list(filter(None, sentences))

    def grounds(self) -> str:
        return " ".join([f"The {METRIC_NAMES[self.metric]} changes by {self.change}.", *self.evidence()])
