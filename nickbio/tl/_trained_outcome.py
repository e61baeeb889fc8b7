"""Reading a new cohort's outcome so that it means what a signature was trained on."""

from dataclasses import replace

import pandas as pd
from anndata import AnnData

from .. import get
from ..get._direction import means_well, negative_then_positive
from ..get._levels import levels
from ..get._target import Target
from ..models._signature import Signature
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
