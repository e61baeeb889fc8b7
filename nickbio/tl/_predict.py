"""Applying a saved model to new samples."""

from os import PathLike

from anndata import AnnData

from .._errors import SampleError
from ..evaluation import Result
from ..models._signature._signature import Signature
from ..preparation._probes import ProbeMapping
from ..scoring._new_data import as_signature, scorable
from ..scoring._prediction import gene_contributions, predictions
from ..stats._values._scale import Scale
from ._store import stored


def predict(
    adata: AnnData,
    signature: str | PathLike[str] | Signature | Result,
    *,
    at: float | None = None,
    expression_only: bool | None = None,
    probes: ProbeMapping | None = None,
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
        The scale of the values, if it is not the training data's. A signature with reference genes needs only its
        own genes, at any amount of input, and takes `"ct"` too. Another platform still needs recalibration.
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
    result = predictions(adata, model, new, at=at, expression_only=expression_only, allow_missing=allow_missing)
    return stored(adata, key_added, result, copy=copy)


def contributions(
    adata: AnnData,
    signature: str | PathLike[str] | Signature | Result,
    sample: str,
    *,
    probes: ProbeMapping | None = None,
    scale: Scale | None = None,
    allow_missing: bool = False,
    layer: str | None = None,
    key_added: str = "contributions",
    copy: bool = False,
) -> AnnData | None:
    """Split one sample's score into each gene's part: its weight times its distance from the training mean.

    The parts are also summed by pathway, for the built-in hallmarks and Reactome. Pathways overlap, so those sums do
    not add up to the score. Beyond two classes the score is the predicted class's. The other parameters are those of
    `predict`.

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
    from ..scoring._new_patients import is_training_patient  # it loads scikit-learn, which `predict` does without

    if sample not in adata.obs_names:
        raise SampleError(f"There is no sample {sample!r}. The samples begin {', '.join(adata.obs_names[:5])}.")
    model = as_signature(signature)
    new = scorable(adata, model, probes=probes, scale=scale, layer=layer, allow_missing=allow_missing)
    in_sample = is_training_patient(adata, signature, sample, probes=probes, scale=scale, layer=layer)
    result = gene_contributions(model, new, sample, in_sample=in_sample)
    return stored(adata, key_added, result, copy=copy)
