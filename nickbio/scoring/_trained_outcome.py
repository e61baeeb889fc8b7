"""Reading a new cohort's outcome so that it means what a signature was trained on."""

from dataclasses import replace

import numpy as np
import pandas as pd
from anndata import AnnData

from .. import get
from ..evaluation._study import Study
from ..io._cells import some
from ..io._outside import Outside
from ..models._signature import Signature
from ..samples._direction import means_well, negative_then_positive
from ..samples._levels import levels
from ..samples._meaning import Meaning, agreement
from ..samples._target import Target
from ..stats._outcome import Classes, Outcome


def like_training(adata: AnnData, target: Target, signature: Signature) -> Target:
    """Where the cohort has the event column or the two levels of training, they mean the same here."""
    trained_as = signature.provenance
    if (
        target.time
        and target.positive is None
        and target.negative is None
        and target.target == trained_as.get("target")
    ):
        return replace(target, positive=trained_as["positive"], negative=trained_as["negative"])
    found = set(levels(get.column(adata, target.target)).dropna().str.casefold())
    trained = [name.casefold() for name in signature.classes]
    if target != Target(target.target) or len(trained) != 2 or trained[1] not in found:
        return target
    if means_well(target.target, trained[1]) != means_well(trained_as["target"], trained[1]):
        return target
    if trained[0] not in found:
        return replace(target, positive=signature.classes[1]) if trained[0] == f"not {trained[1]}" else target
    return replace(target, negative=signature.classes[0], positive=signature.classes[1])


def check_direction(outcome: Outcome, signature: Signature, target: Target) -> None:
    """Two classes under other names than in training must run from negative to positive on both sides."""
    if len(outcome.classes) != 2 or target.positive is not None or target.negative is not None:
        return
    pairs = [list(outcome.classes), *([signature.classes] if signature.classes else [])]
    unclear = any(negative_then_positive(pd.Series(pair)) != (pair, True) for pair in pairs)
    trained_well = bool(signature.classes) and means_well(signature.provenance["target"], signature.classes[-1])
    opposed = means_well(target.target, outcome.classes[1]) != trained_well
    if opposed or (unclear and pairs[0] != signature.classes):
        meaning = repr(signature.classes[1]) if signature.classes else "a high risk or value"
        raise ValueError(
            f"A high score stands for {meaning}, and it is not clear which of {pairs[0]} means that here. "
            "Name it with `positive`."
        )


def aligned(outcome: Outcome, signature: Signature) -> Outcome:
    """A single score ranks any outcome but several classes, which must be among the trained ones."""
    trained = pd.Index([name.casefold() for name in signature.classes])
    codes = trained.get_indexer([name.casefold() for name in outcome.classes])
    if len(trained) > 2 and len(codes) and codes.min() >= 0 and outcome.weights is None:
        return Classes(codes[outcome.values], tuple(signature.classes))
    if max(len(trained), len(codes)) > 2 or (outcome.kind == "continuous" != signature.kind):
        raise ValueError(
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


def validated_outcome(adata: AnnData, wanted: Target, sources: list[Outside]) -> tuple[np.ndarray, Outcome]:
    """The labelled rows and their outcome, for which a high score of every signature must mean the same."""
    rows, read, _ = wanted.read(adata)
    if wanted.continuous and any(source.published for source in sources):
        raise ValueError(
            f"A published list ranks samples, and predicts no value of {wanted.target!r}. Validate it on classes or "
            "on survival, without `continuous`."
        )
    outcomes = [aligned(read, source.signature) for source in sources]
    for source, outcome in zip(sources, outcomes, strict=True):
        check_direction(outcome, source.signature, wanted)
        trained = source.signature.classes
        opposed = len(trained) == 2 and [name.casefold() for name in trained[::-1]] == [
            name.casefold() for name in outcome.classes
        ]
        if source is not sources[0] and (opposed or outcome.classes != outcomes[0].classes):
            raise ValueError(
                f"{source.name} predicts {trained}, and is compared on {list(outcomes[0].classes)}. Train every "
                "signature with the same classes and the same positive one."
            )
    return rows, outcomes[0]


def outcome_notes(
    adata: AnnData, wanted: Target, left_out: np.ndarray, outcome: Outcome, signature: Signature
) -> list[str]:
    """Read without the training patients, so that the counts are those of the samples scored."""
    notes = wanted.read(AnnData(obs=adata.obs.drop(adata.obs_names[left_out])))[2]
    if len(outcome.classes) == len(signature.classes) == 2 and list(outcome.classes) != signature.classes:
        notes.append(f"{outcome.classes[1]!r} was taken to mean what {signature.classes[1]!r} meant in training.")
    if len(outcome.classes) > 2:
        if len(set(outcome.values)) == 2:
            notes.pop()  # it names a positive class, which the model does not have
        absent = [repr(name) for code, name in enumerate(outcome.classes) if code not in outcome.values]
        notes += [f"No sample is {' or '.join(absent)}, so the AUC is the mean over the other classes."] * bool(absent)
    return notes


def borrowed_direction(source: Outside, study: Study) -> tuple[int, str]:
    """1 or -1, and a note."""
    signature, ours = source.signature, Meaning(study.outcome.kind, study.outcome.classes, study.params)
    if len(signature.classes) > 2:
        raise ValueError(
            f"{source.name} is a signature for several classes ({some(signature.classes)}), and only a single score "
            "can be borrowed. Train it on two of them, with `positive` and `negative`."
        )
    if source.published:
        return 1, f"A high score of {source.name} was taken to stand for {ours}."
    theirs = Meaning(signature.kind, signature.classes, signature.provenance)
    stated = study.params["positive"] is not None or study.params["negative"] is not None
    if not (sign := agreement(theirs, ours) or int(stated)):
        remedy = "Name the level that means the same here with `positive`."
        raise ValueError(
            f"A high score of {source.name} stands for {theirs}, and it is not clear whether that goes with {ours}. "
            + (remedy if study.outcome.classes else "Give its weights as a table of `gene` and `weight`.")
        )
    fate = "taken to go with" if sign > 0 else "reversed to go with"
    return sign, f"{source.name} scores {theirs}, and was {fate} {ours}."
