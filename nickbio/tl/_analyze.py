"""The main job."""

from collections.abc import Sequence
from typing import Any

from anndata import AnnData

from ..evaluation._analysis import run_analysis
from ..evaluation._plan import make_plan
from ..evaluation._study import checked_count
from ..get._covariates import covariate_design, factor
from ..get._design import Groups
from ..get._target import Target
from ..network import Null
from ._store import stored
from ._study import Source, make_study


def analyze(
    adata: AnnData,
    target: str,
    *,
    protocol: str = "default",
    n_permutations: int | None = None,
    n_repeats: int | None = None,
    null: Null = "shuffle",
    early_stop: bool = True,
    covariates: Sequence[str] | None = None,
    batch: str | None = None,
    controls: bool = False,
    signature_size: int | None = None,
    positive: Any = None,
    negative: Any = None,
    time: str | None = None,
    horizon: float | None = None,
    continuous: bool = False,
    groups: Groups = None,
    layer: str | None = None,
    mask_var: Any = None,
    network_key: str = "network",
    n_jobs: int = -1,
    rng: Any = 0,
    key_added: str = "analyze",
    copy: bool = False,
) -> AnnData | None:
    """Fit a NICK model, estimate how well it predicts, and test whether the network helps.

    The analysis works on its own copy of the values. It takes logs of linear intensities and log-CPM of
    counts, leaves out unlabelled samples and genes with more than 20% missing, and fills in the rest with
    the gene's mean. All that sees the outcome happens inside the training folds.

    Parameters
    ----------
    adata
        Samples x genes, with a network from `pp.add_network`.
    target
        The column of `.obs` to predict: two or more classes, the event if `time` is given, or a number
        if `continuous`.
    protocol
        `"default"` uses all genes, and tunes β and C by nested cross-validation. `"paper"` follows Lavi
        et al. (2012): 2,000 variable genes, 200 of them by t-test, β = 1 and C = 1.
    n_permutations, n_repeats
        The most random networks to draw, and the repeats of five-fold cross-validation. `None` is the
        protocol's own number: 199 and 5, or the paper's 50 and 1.
    null
        `"shuffle"` permutes gene names, `"degree"` does so among genes of similar degree, and `"rewire"`
        swaps edges so that each gene keeps its degree.
    early_stop
        Let the default protocol stop once 20 random networks have done as well as the real one.
    covariates
        Columns of `.obs` to cross-validate alone, and together with expression.
    batch
        A column of `.obs` to check for confounding with the outcome.
    controls
        Also run shuffled outcomes, random gene sets and stability; see `controls` and `stability`.
    signature_size
        Also fit a signature of this many genes; see `short_signature`.
    positive, negative
        The two levels to compare. One alone is compared with all others. By default the positive level
        is the larger number, or the one that reads so (`yes`, `tumour`); the result names it.
    time
        The column of follow-up times, for Cox regression and the C-index.
    horizon
        With `time`, predict an event by then, leaving out the samples that were censored earlier.
    continuous
        Predict a number, with ridge regression and R².
    groups
        A column whose samples stay in one fold, such as the patient. Samples that look like repeats of
        one another stay together too, unless this is `False`.
    layer, mask_var, network_key
        The values to use instead of `.X`; the genes, as booleans or a column of `.var`; the key in `.varp`.
    n_jobs, rng
        The number of workers, which changes no result, and the seed.

    Returns
    -------
    `None`, or the modified copy if `copy=True`. Sets `.uns[key_added]`, a `nickbio.evaluation.Analysis`.

    Examples
    --------
    >>> adata = nb.datasets.simulate()
    >>> nb.tl.analyze(adata, "outcome", n_permutations=19, n_repeats=1)
    >>> nb.get.result(adata, "analyze").verdict
    'helps'
    """
    outcome = Target(target, positive, negative, time, horizon, continuous)
    study = make_study(adata, outcome, Source(groups, layer, mask_var, network_key), protocol=protocol, rng=rng)
    result = run_analysis(
        study,
        make_plan(study, n_repeats=n_repeats),
        n_permutations=n_permutations,
        null=null,
        early_stop=early_stop,
        covariates=covariate_design(adata, covariates, study) if covariates is not None and len(covariates) else None,
        batch=None if batch is None else factor(adata, batch, study.samples),
        controls=controls,
        signature_size=None if signature_size is None else checked_count(signature_size, "signature genes"),
        n_jobs=n_jobs,
    )
    return stored(adata, key_added, result, copy=copy)
