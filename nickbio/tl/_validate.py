"""Validation of a frozen model on another cohort."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData

from .. import get
from .._formats import software_versions
from ..evaluation._performance import notes_table
from ..evaluation._study import as_seed
from ..evaluation._validation import (
    HARMONIZATIONS,
    Harmonization,
    Validation,
    external_performance,
    harmonized,
)
from ..get._direction import means_well, negative_then_positive
from ..get._levels import levels
from ..get._target import Target
from ..models._signature import Signature
from ..stats._outcome import Classes, Outcome
from ..stats._scale import Scale
from ._duplicates import shared_patients
from ._log_values import log_values
from ._new_data import check_levels, gene_expression, lost_genes, signature_columns
from ._store import stored


def _like_training(adata: AnnData, target: Target, signature: Signature) -> Target:
    """Where the cohort has the event column or the two levels of training, they mean the same here."""
    trained_as = signature.provenance
    if target.time and target.positive is None and target.negative is None and target.target == trained_as["target"]:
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


def _check_direction(outcome: Outcome, signature: Signature, target: Target) -> None:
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


def _aligned(outcome: Outcome, signature: Signature) -> Outcome:
    """A single score ranks any outcome but several classes, which must be the trained ones."""
    trained = pd.Index([name.casefold() for name in signature.classes])
    codes = trained.get_indexer([name.casefold() for name in outcome.classes])
    if len(trained) > 2 and sorted(codes) == list(range(len(trained))):
        return Classes(codes[outcome.values], tuple(signature.classes))
    if max(len(trained), len(codes)) > 2 or (outcome.kind == "continuous" != signature.kind):
        raise ValueError(
            f"The model predicts {signature.classes or signature.kind}, and the new target is "
            f"{list(outcome.classes) or outcome.kind}. Give the same kind of target with the same classes, or "
            "train on the classes that both cohorts have."
        )
    return outcome


def validate(
    adata: AnnData,
    target: str,
    training: AnnData,
    *,
    analysis_key: str = "analyze",
    harmonize: Harmonization | None = None,
    keep_overlap: bool = False,
    probes: Any = None,
    scale: Scale | None = None,
    positive: Any = None,
    negative: Any = None,
    time: str | None = None,
    horizon: float | None = None,
    continuous: bool = False,
    layer: str | None = None,
    rng: Any = 0,
    key_added: str = "validate",
    copy: bool = False,
) -> AnnData | None:
    """Score the frozen model of an analysis on another cohort or platform.

    A gene that the cohort lacks counts as its training mean. The result gives the share of the weight
    lost that way, and more than 80% is refused. The interval is a bootstrap over patients. The other
    parameters are those of `analyze` and `predict`.

    Parameters
    ----------
    training
        The AnnData that `analyze` ran on, or its `data.h5ad`. Its expression shows which patients it shares
        with `adata`.
    analysis_key
        The `key_added` of that analysis.
    harmonize
        `"zscore"` moves each gene to its training mean and spread, `"center"` only to its mean, and
        `"none"` leaves it. None sees the outcome. The first two assume a similar mix of patients. The default
        is `"zscore"`, or `"none"` for a signature on ranks.
    keep_overlap
        Also score the training patients, which flatters the model.

    Returns
    -------
    `None`, or the modified copy if `copy=True`. Sets `.uns[key_added]`, a `nickbio.evaluation.Validation`.

    Examples
    --------
    >>> training, new = nb.datasets.simulate(), nb.datasets.simulate(rng=1)
    >>> nb.tl.analyze(training, "outcome", n_repeats=1, n_permutations=5)
    >>> nb.tl.validate(new, "outcome", training)
    >>> nb.get.result(new, "validate").auc > 0.7
    True
    """
    analysis, seed = get.result(training, analysis_key), as_seed(rng)
    signature = analysis.signature
    wanted = _like_training(adata, Target(target, positive, negative, time, horizon, continuous), signature)
    rows, outcome, notes = wanted.read(adata)
    outcome = _aligned(outcome, signature)
    _check_direction(outcome, signature, wanted)
    if len(outcome.classes) == len(signature.classes) == 2 and list(outcome.classes) != signature.classes:
        notes.append(f"{outcome.classes[1]!r} was taken to mean what {signature.classes[1]!r} meant in training.")

    ranks = signature.preparation.normalization == "ranks"
    harmonize = harmonize or ("none" if ranks else "zscore")
    expression, prepared = gene_expression(
        adata, signature, probes=probes, scale=scale, layer=layer, exact=harmonize == "none"
    )
    notes += prepared
    lost, weight_lost = lost_genes(expression, signature)
    theirs = log_values(training, layer=analysis.params["layer"], scale="ranks" if ranks else "auto")[0]
    pairs = shared_patients(expression, theirs).table
    trained_on = analysis.cross_validation.predictions["sample"]
    pairs = pairs[pairs["match"].isin(trained_on) & pairs["sample"].isin(adata.obs_names[rows])]
    new = keep_overlap | ~np.isin(adata.obs_names[rows], pairs["sample"])
    n_overlap = int((~new).sum())

    expression = harmonized(signature_columns(expression, signature), signature, harmonize)
    if harmonize == "none":
        check_levels(expression, signature, "Set `harmonize` to 'zscore'.")
    fate = "were scored all the same" if keep_overlap else "were left out"
    notes += [
        HARMONIZATIONS[harmonize],
        f"{lost.sum():,} of the signature's {len(lost):,} genes, with {weight_lost:.0%} of its weight, are missing "
        "and count as their training mean.",
        f"{pairs['sample'].nunique():,} samples match training patients, and {fate}.",
    ]
    settings = {"harmonize": harmonize, "rng": seed, "training": signature.provenance}
    result = Validation(
        **external_performance(signature, expression.iloc[rows[new]], outcome[new], n_overlap=n_overlap, seed=seed),
        notes=notes_table([*get.steps(adata)["detail"], *notes]),
        n_overlap=n_overlap,
        overlap=pairs.rename(columns={"match": "training_sample"}),
        n_genes=int((~lost).sum()),
        n_missing_genes=int(lost.sum()),
        weight_lost=weight_lost,
        training_score=analysis.cross_validation.score,
        training_metric=analysis.metric,
        params=asdict(wanted) | settings | {"versions": software_versions()},
    )
    return stored(adata, key_added, result, copy=copy)
