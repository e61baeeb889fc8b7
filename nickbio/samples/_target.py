"""From `.obs` columns to an `Outcome`, with a note of everything that was decided or left out."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from anndata import AnnData

from .._barcodes import barcode
from .._errors import SampleError, TargetError
from .._typing import Level
from ..get._column import required_column
from ..notes import Note
from ..notes import _samples as kinds
from ..stats._outcomes._outcome import Classes, Continuous, Outcome, samples, survival_outcome
from ._dates import refuse_dates
from ._direction import Meaning, check_event, event_level, negative_then_positive
from ._follow_up import follow_up, time_columns
from ._levels import counted, in_order, level_sizes, levels, named_level, numbers

# More levels than these are ids or measurements, and no classes.
_MAX_CLASSES, _MAX_NUMERIC_CLASSES = 100, 20
# Leaving out more of the events, or of the censored, would bias every estimate.
_MAX_UNTIMED = 0.25


@dataclass(frozen=True)
class Target:
    """The arguments of a `tl` function that say what is to be predicted."""

    target: str
    positive: Level = None
    negative: Level = None
    time: str | None = None
    horizon: float | None = None
    continuous: bool = False
    time_unit: str | None = None

    @property
    def is_stated(self) -> bool:
        """Whether the user said which level is positive."""
        return self.positive is not None or self.negative is not None

    def meaning(self, outcome: Outcome) -> Meaning:
        return Meaning.of(outcome.kind, outcome.classes, vars(self))

    def read(self, adata: AnnData, *, unmeasured: np.ndarray | bool = False) -> tuple[np.ndarray, Outcome, list[Note]]:
        """The rows of the labelled samples, their outcome, and notes."""
        if not adata.obs_names.is_unique:
            repeated = adata.obs_names[adata.obs_names.duplicated()]
            raise SampleError(f"Sample ids repeat: {', '.join(repeated[:5])}. Give each sample an id of its own.")
        if self.horizon is not None and self.time is None:
            raise TargetError(f"The horizon is {self.horizon}, but there is no time column. Name it with `time`.")
        if self.continuous and any(option is not None for option in (self.positive, self.negative, self.time)):
            raise TargetError("A continuous target has no levels and no time. Leave out `continuous`, or the others.")
        source = required_column(adata, self.target, TargetError)
        labels = numbers(source) if self.continuous else levels(source)
        if labels.isna().all():
            raise TargetError(
                f"No sample has a value for {self.target!r}. Check the sample ids, or choose another column."
            )
        notes = []
        if n := labels.isna().sum():
            notes.append(kinds.UNLABELLED(n=n, target=self.target))
        if n := (labels.notna() & unmeasured).sum():
            notes.append(kinds.WITHOUT_EXPRESSION(n=n))
        labels = labels[labels.notna() & ~np.asarray(unmeasured)]
        labels = self._without_normal_tissue(labels, notes)
        outcome: Outcome
        if self.continuous:
            if labels.nunique() < 2:
                raise TargetError(f"{self.target!r} is {labels.iloc[0]} in every sample. Choose a column that varies.")
            kept, outcome = labels.index, Continuous(labels.to_numpy())
        elif self.time is None:
            kept, outcome = self._classes(labels, source, notes)
        else:
            kept, outcome = self._survival(labels, time_columns(adata, self.time), notes)
        return adata.obs_names.get_indexer(kept), outcome, notes

    def _without_normal_tissue(self, labels: pd.Series, notes: list[Note]) -> pd.Series:
        """Leave out TCGA's normal tissues where they only repeat the outcome of their patients' tumours."""
        codes = {sample: code for sample in labels.index if (code := barcode(sample))}
        tumours = {code.patient: labels[sample] for sample, code in codes.items() if not code.is_normal}
        normals = {sample: code.patient for sample, code in codes.items() if code.is_normal}
        copied = [labels[sample] == tumours[patient] for sample, patient in normals.items() if patient in tumours]
        if not (copied and all(copied)):
            return labels
        notes.append(kinds.NORMAL_TISSUE(n=len(normals), target=self.target))
        return labels.drop(list(normals))

    def _two_classes(self, labels: pd.Series, notes: list[Note]) -> tuple[pd.Series, list[str]]:
        """Apply `positive` and `negative`. One that is not given stands for all other levels."""
        negative, positive = (
            None if wanted is None else named_level(labels, wanted, option)
            for wanted, option in [(self.negative, "negative"), (self.positive, "positive")]
        )
        if negative == positive:
            raise TargetError(f"`positive` and `negative` are both {positive!r}. Choose two different levels.")
        if negative is not None and positive is not None:
            others = ~labels.isin([negative, positive])
            if others.any():
                notes.append(kinds.OTHER_LEVELS(n=others.sum(), sizes=level_sizes(labels[others])))
            return labels[~others], [negative, positive]
        named = str(positive or negative)
        rest = in_order(labels[labels != named])
        other = rest[0] if len(rest) == 1 else f"not {named}"
        if len(rest) > 1:
            notes.append(kinds.POOLED_LEVELS(name=other, sizes=level_sizes(labels[labels != named])))
        return labels.where(labels == named, other), [other, named] if positive else [named, other]

    def _classes(self, labels: pd.Series, source: pd.Series, notes: list[Note]) -> tuple[pd.Index, Outcome]:
        classes = in_order(labels)
        if len(classes) < 2:
            raise TargetError(
                f"{self.target!r} has one class only, {counted(labels)}. Choose a column with two or more."
            )
        if self.is_stated:
            labels, classes = self._two_classes(labels, notes)
        elif len(classes) == 2:
            classes, settled = negative_then_positive(str(labels.name), classes)
            if not settled and source.dtype == "category":  # as for a factor in R, the second level is positive
                classes = list(labels[source[labels.index].sort_values().index].unique())
        else:
            self._check_many_classes(labels, classes)
        codes = pd.Index(classes).get_indexer(labels)
        if len({name.casefold() for name in classes}) < len(classes):
            notes.append(kinds.LETTER_CASE(target=self.target))
        if len(classes) == 2:
            (negative, positive), (n_negative, n_positive) = classes, np.bincount(codes)
            notes.append(
                kinds.TWO_CLASSES(positive=positive, n_positive=n_positive, negative=negative, n_negative=n_negative)
            )
        else:
            notes.append(kinds.MANY_CLASSES(n=len(classes), sizes=level_sizes(labels)))
        return labels.index, Classes(codes, tuple(classes))

    def _check_many_classes(self, labels: pd.Series, classes: list[str]) -> None:
        values = pd.to_numeric(pd.Series(classes), errors="coerce")
        if values.notna().sum() == 2 and len(classes) == 3:
            raise TargetError(
                f"{self.target!r} holds two numbers and a word: {counted(labels)}. Empty the cells that have no "
                "label, or name the two classes with `positive` and `negative`."
            )
        if values.notna().all() and (len(classes) > _MAX_NUMERIC_CLASSES or (values % 1).any()):
            raise TargetError(
                f"{self.target!r} has {len(classes):,} different numbers, so it does not look like classes. To "
                "predict the number use `continuous`; if it is a follow-up time, give it as `time`."
            )
        if len(classes) > _MAX_CLASSES:
            raise TargetError(
                f"{self.target!r} has {len(classes):,} levels, and the limit is {_MAX_CLASSES}: {counted(labels)}. "
                "Choose another column, or two levels with `positive` and `negative`."
            )

    def _events(self, labels: pd.Series, notes: list[Note]) -> tuple[pd.Series, str]:
        if self.is_stated:
            labels, (censored, event) = self._two_classes(labels, notes)
            check_event(str(labels.name), censored, event)
        else:
            event = event_level(labels)
        if not (labels == event).any():
            raise TargetError(
                f"There are no events in {self.target!r}: all samples are censored, {counted(labels)}. "
                "Choose a column with events."
            )
        return labels == event, event

    def _timed(self, event: pd.Series, columns: list[pd.Series], notes: list[Note]) -> tuple[pd.Series, pd.Series]:
        """The times and events of the samples that have a time."""
        for column in columns:
            refuse_dates(column[event.index], self.time_unit)
        time, outlasted = follow_up(columns, event)
        if (negative := time < 0).any():
            raise TargetError(
                f"The time {self.time!r} is negative for {samples(negative.sum())}, such as {negative.idxmax()!r} "
                f"({time[negative].iloc[0]}). Correct it, or empty the cell to leave them out."
            )
        for kind, missing in [("with an event", time[event].isna()), ("that are censored", time[~event].isna())]:
            if missing.mean() > _MAX_UNTIMED:
                raise TargetError(
                    f"The time {self.time!r} is missing for {missing.sum():,} of the {samples(len(missing))} {kind}, "
                    f"such as {missing.idxmax()!r}. If another column has their times, give both to `time`, as in "
                    f"'days_to_death,days_to_last_follow_up'. Or empty their {self.target!r} to leave them out."
                )
        if n := time.isna().sum():
            notes.append(kinds.UNTIMED(n=n, example=time.isna().idxmax()))
        if n := outlasted.sum():
            notes.append(kinds.OUTLASTED(n=n, example=outlasted.idxmax()))
        return time.dropna(), (event & ~outlasted)[time.notna()]

    def _survival(self, labels: pd.Series, columns: list[pd.Series], notes: list[Note]) -> tuple[pd.Index, Outcome]:
        if any(times.name == labels.name for times in columns):
            raise TargetError(f"{self.target!r} is both the target and the time. The target is the event column.")
        event, level = self._events(labels, notes)
        time, event = self._timed(event, columns, notes)
        notes.append(kinds.EVENT(level=level, n_events=event.sum(), n_censored=(~event).sum()))
        survival = survival_outcome(np.column_stack([time, event]))
        if self.horizon is None:
            return event.index, survival
        outcome = survival.by(self.horizon)
        without, early, censored = np.bincount(outcome.strata, minlength=3)
        if not (early and without):
            raise TargetError(
                f"The horizon {self.horizon:g} leaves one class only: {self.time!r} runs from {time.min():g} to "
                f"{time.max():g}, with {early} events by then. Choose a horizon in the same unit."
            )
        notes.append(kinds.HORIZON(positive=outcome.classes[1], n_positive=early, n_negative=without))
        if censored:
            notes.append(kinds.CENSORED_EARLY(n=censored))
        return event.index, outcome
