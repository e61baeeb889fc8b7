"""Applying a saved model to new samples."""

from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData

from .._errors import InputError
from .._lineage import LINEAGE
from ..evaluation._results._samples import Contributions, Predictions
from ..evaluation._signature import lineage_of
from ..get._column import matching_columns
from ..models._signature._signature import Signature
from ..notes import notes_table
from ..samples._covariates import trained_covariates
from ..scoring._new_data import as_signature, scorable
from ..scoring._new_patients import is_training_patient
from ..scoring._screen import denial_notes
from ..stats._values._scale import Scale
from ._store import stored


def _covariates(
    adata: AnnData, signature: Signature, expression_only: bool | None, *, allow_missing: bool
) -> tuple[pd.DataFrame | None, list[str]]:
    if (joint := signature.joint) is None or expression_only:
        return None, []
    names = ", ".join(map(repr, joint.names))
    if expression_only is None and not any(matching_columns(adata, name) for name in joint.names):
        return None, [f"These scores use expression alone. For the joint model, give `samples` with {names}."]
    table, notes = trained_covariates(adata, joint, adata.obs_names, allow_missing=allow_missing)
    return table, [f"These scores are the joint model's, of {names} and expression.", *notes]


def predict(
    adata: AnnData,
    signature: Any,
    *,
    at: float | None = None,
    expression_only: bool | None = None,
    probes: Any = None,
    scale: Scale | None = None,
    allow_missing: bool = False,
    layer: str | None = None,
    key_added: str = "predict",
    copy: bool = False,
) -> AnnData | None:
    """Score new samples, prepared as the training data was. A sample scores the same alone as in a batch.

    Genes are matched on any kind of id. A missing or impossible value counts as the gene's training mean.
    Nothing is harmonised, so the samples must come from the training platform and normalisation; for another,
    use `validate`, or a signature that was trained with `scale="ranks"`. A sample that is mostly missing, or unlike
    the training samples, gets no prediction, and the table then has a `reason` for it.

    Parameters
    ----------
    signature
        A `Signature`, the result of `analyze` or `short_signature`, or the path of a `signature.json`.
    at
        For survival, also give the `risk` of an event by this time, in the unit of training.
    expression_only
        Whether to leave out the covariates of a signature that was trained with some. By default its joint model
        is used unless `.obs` has none of them.
    probes
        A mapping for `pp.collapse_probes`. The signature knows the probes of its own platform.
    scale
        The scale of the values, if it is not the training data's.
    allow_missing
        Score although genes of the signature are absent, up to 80% of its weight. One on ranks always does.
        It also lets a covariate's empty cell count as the training mean.

    Returns
    -------
    `None`, or the modified copy if `copy=True`. Sets `.uns[key_added]`, a `nickbio.evaluation.Predictions`.

    Examples
    --------
    >>> training = nb.datasets.simulate()
    >>> new, training = training[:5].copy(), training[5:].copy()
    >>> nb.tl.analyze(training, "outcome", n_repeats=1, n_permutations=5)
    >>> nb.tl.predict(new, nb.get.result(training, "analyze"))
    >>> nb.get.result(new, "predict").table.shape
    (5, 4)
    """
    model = as_signature(signature)
    new = scorable(adata, model, probes=probes, scale=scale, layer=layer, allow_missing=allow_missing)
    covariates, clinical_notes = _covariates(adata, model, expression_only, allow_missing=allow_missing)
    table = model.predict(new.expression, covariates, at=at)
    if (denied := (new.reasons != "").to_numpy()).any():
        table.loc[denied, table.columns.drop("sample")] = np.nan
        table["reason"] = new.reasons.to_numpy()
    result = Predictions(
        table=table,
        n_missing_genes=int(new.lost.sum()),
        weight_lost=new.weight_lost,
        notes=notes_table(new.notes + clinical_notes + denial_notes(new.reasons, "got no prediction")),
        params={"at": at, "covariates": [] if covariates is None else list(covariates)},
    )
    return stored(adata, key_added, result, copy=copy)


def contributions(
    adata: AnnData,
    signature: Any,
    sample: str,
    *,
    probes: Any = None,
    scale: Scale | None = None,
    allow_missing: bool = False,
    layer: str | None = None,
    key_added: str = "contributions",
    copy: bool = False,
) -> AnnData | None:
    """Split one sample's score into each gene's part: its weight times its distance from the training mean.

    Beyond two classes the score is the predicted class's. The other parameters are those of `predict`.

    Returns
    -------
    `None`, or the modified copy if `copy=True`. Sets `.uns[key_added]`, a `nickbio.evaluation.Contributions`.

    Examples
    --------
    >>> adata = nb.datasets.simulate()
    >>> nb.tl.analyze(adata, "outcome", n_repeats=1, n_permutations=5)
    >>> nb.tl.contributions(adata, nb.get.result(adata, "analyze"), "sample1")
    >>> nb.get.result(adata, "contributions").table.columns.tolist()
    ['gene', 'deviation', 'weight', 'contribution']
    """
    if sample not in adata.obs_names:
        raise InputError(f"There is no sample {sample!r}. The samples begin {', '.join(adata.obs_names[:5])}.")
    model = as_signature(signature)
    new = scorable(adata, model, probes=probes, scale=scale, layer=layer, allow_missing=allow_missing)
    if reason := new.reasons[[sample]].iloc[0]:
        raise InputError(f"Sample {sample!r} has no score to explain. {reason}")
    profile = new.expression.loc[[sample]]
    deviation, scores = model.deviations(profile)[0], model.scores(profile)[0]
    row = int(np.argmax(scores))
    table = pd.DataFrame({"gene": model.genes, "deviation": deviation, "weight": model.weights[row]})
    table["contribution"] = deviation * model.weights[row]
    meanings = model.classes[-len(scores) :] or ["higher risk" if model.kind == "survival" else "a higher value"]
    result = Contributions(
        sample=sample,
        score=float(scores[row]),
        intercept=float(model.intercept[row]),
        towards=meanings[row],
        table=table.sort_values("contribution", key=abs, ascending=False, ignore_index=True),
        in_sample=is_training_patient(adata, signature, sample, probes=probes, scale=scale, layer=layer),
        params={LINEAGE: lineage_of(model)},
    )
    return stored(adata, key_added, result, copy=copy)
