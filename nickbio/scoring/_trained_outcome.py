"""Reading a new cohort's outcome so that it means what a signature was trained on."""

from dataclasses import replace

import numpy as np
import pandas as pd
from anndata import AnnData

from .._errors import TargetError
from ..evaluation._engine._study import Study
from ..get._column import required_column
from ..io._annotation._outside import Outside
from ..io._text._cells import some
from ..models._signature._signature import Signature
from ..notes import Note
from ..notes import _scoring as kinds
from ..notes._samples import TWO_CLASSES
from ..samples._direction import Meaning, agreement, direction
from ..samples._levels import in_order, levels, matching_levels
from ..samples._target import Target
from ..stats._outcomes._outcome import Classes, Outcome


def _meaning(source: Outside) -> Meaning | None:
    """A bare list has none, unless nickbio wrote it."""
    signature, trained = source.signature, source.signature.provenance
    if source.published and "target" not in trained:
        return None
    return Meaning.of(signature.kind, trained.get("classes", signature.classes), trained)


def _with_trained_levels(adata: AnnData, target: Target, source: Outside) -> Target:
    """The event that training named, under the same column; or among more than two levels, those of training."""
    labels = levels(required_column(adata, target.target, TargetError))
    if (theirs := _meaning(source)) is None or target.is_stated or target.continuous:
        return target
    if target.time is not None:
        if not theirs.is_event or target.target.casefold() != theirs.target.casefold():
            return target
        named = source.signature.provenance.get("positive"), source.signature.provenance.get("negative")
        event, censored = (level if matching_levels(labels, level) else None for level in named)
        return replace(target, positive=event, negative=censored)
    if theirs.is_event or len(theirs.levels) != 2 or labels.nunique() <= 2:
        return target
    (negative, positive), folded = theirs.levels, [level.casefold() for level in in_order(labels)]
    if positive.casefold() not in folded or agreement(theirs, Meaning(target.target, theirs.levels)) != 1:
        return target
    if negative.casefold() in folded:
        return replace(target, negative=negative, positive=positive)
    return replace(target, positive=positive) if negative == f"not {positive}" else target


def _opposed(source: Outside, ours: Meaning, remedy: str) -> TargetError:
    return TargetError(
        f"A high score of {source.name} stands for {_meaning(source)}, which reads as the opposite of {ours}. {remedy}"
    )


def trained_outcome(adata: AnnData, given: Target, sources: list[Outside]) -> tuple[Target, np.ndarray, Outcome]:
    """The target as it was read, the labelled rows, and an outcome that a high score of every signature stands for."""
    if given.continuous and any(source.published for source in sources):
        raise TargetError(
            f"A published list ranks samples, and predicts no value of {given.target!r}. Validate it on classes or "
            "on survival, without `continuous`."
        )
    first, target = sources[0], _with_trained_levels(adata, given, sources[0])
    rows, read, _ = target.read(adata)
    outcome, *others = (aligned(read, source.signature) for source in sources)
    for source, other in zip(sources[1:], others, strict=True):
        if other.classes != outcome.classes:
            raise TargetError(
                f"{source.name} predicts {source.signature.classes}, and is compared on {list(outcome.classes)}. "
                "Train every signature with the same classes."
            )
    if len(outcome.classes) > 2:
        return target, rows, outcome
    ours = target.meaning(outcome)
    if direction(_meaning(first), ours, source=first.name, stated=given.is_stated) < 0:
        if ours.is_event:
            raise _opposed(first, ours, "Train it with the other level as `positive`, or validate it on classes.")
        if given.is_stated:
            raise _opposed(first, ours, f"Make {ours.levels[0]!r} the `positive` level, or leave that option out.")
        target = replace(target, negative=ours.levels[1], positive=ours.levels[0])
        rows, outcome, _ = target.read(adata)
        ours = target.meaning(outcome)
    for source in sources[1:]:
        if direction(_meaning(source), ours, source=source.name, stated=given.is_stated) < 0:
            raise _opposed(source, ours, "Train every signature with the same `positive` level.")
    return target, rows, outcome


def borrowed_direction(source: Outside, study: Study) -> tuple[int, Note]:
    """1 if its high score goes with the study's, or else -1; and a note."""
    if len(classes := source.signature.classes) > 2:
        raise TargetError(
            f"{source.name} is a signature for several classes ({some(classes)}), and only a single score "
            "can be borrowed. Train it on two of them, with `positive` and `negative`."
        )
    theirs, ours = _meaning(source), Meaning.of(study.outcome.kind, study.outcome.classes, study.params)
    stated = study.params["positive"] is not None or study.params["negative"] is not None
    sign = direction(theirs, ours, source=source.name, stated=stated)
    if theirs is None:
        return sign, kinds.SCORE_STANDS_FOR(signature=source.name, ours=ours)
    kind = kinds.SAME_DIRECTION if sign > 0 else kinds.REVERSED
    return sign, kind(signature=source.name, theirs=theirs, ours=ours)


def aligned(outcome: Outcome, signature: Signature) -> Outcome:
    """A single score ranks any outcome but several classes, which must be among the trained ones."""
    trained = pd.Index([name.casefold() for name in signature.classes])
    codes = trained.get_indexer([name.casefold() for name in outcome.classes])
    if len(trained) > 2 and len(codes) and codes.min() >= 0 and outcome.weights is None:
        return Classes(codes[outcome.values], tuple(signature.classes))
    if max(len(trained), len(codes)) > 2 or (outcome.kind == "continuous" and signature.kind != "continuous"):
        raise TargetError(
            f"The model predicts {signature.classes or signature.kind}, and the new target is "
            f"{list(outcome.classes) or outcome.kind}. Give the same kind of target with the same classes, or "
            "train on the classes that both cohorts have."
        )
    return outcome


def target_words(signature: Signature) -> str | None:
    """What a signature was trained to predict."""
    if (target := signature.provenance.get("target")) is None:
        return None
    if len(signature.classes) == 2:
        return f"{target}: {signature.classes[1]} against {signature.classes[0]}"
    return f"time to {target}" if signature.kind == "survival" else str(target)


def outcome_notes(
    adata: AnnData, wanted: Target, left_out: np.ndarray, outcome: Outcome, signature: Signature
) -> list[Note]:
    """Read without the training patients, so that the counts are those of the samples scored."""
    notes = wanted.read(AnnData(obs=adata.obs.drop(adata.obs_names[left_out])))[2]
    if len(outcome.classes) == len(signature.classes) == 2:
        theirs, ours = Meaning.of(signature.kind, signature.classes, signature.provenance), wanted.meaning(outcome)
        if theirs != ours:
            notes.append(kinds.OTHER_OUTCOME(theirs=theirs, ours=ours))
    if len(outcome.classes) > 2:
        # Even if two classes are all that this cohort has, the model has no positive one.
        notes = [note for note in notes if note.kind != TWO_CLASSES.name]
        if absent := [name for code, name in enumerate(outcome.classes) if code not in outcome.values]:
            notes.append(kinds.ABSENT_CLASSES(classes=absent))
    return notes
