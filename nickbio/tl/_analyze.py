"""The main job."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd
from anndata import AnnData

from .. import get
from .._errors import ArgumentError
from .._typing import GeneMask, Level, Seed
from ..differential._chosen_sets import Collections, chosen_sets
from ..evaluation._analysis import run_analysis
from ..evaluation._engine._loop import Model
from ..evaluation._engine._network_test import NullDraws
from ..evaluation._engine._plan import make_plan
from ..evaluation._pathways import pathway_parts
from ..evaluation._performance._clinical import Clinical
from ..evaluation._saved_model import Panel
from ..get._own_columns import remove_columns, write_columns
from ..network import Null
from ..pp._chosen_network import NetworkKey
from ..samples._covariates import covariate_table, factor
from ..samples._design._design import Column
from ..scoring._borrow import borrowed
from ..scoring._sources import Sources
from ._study import Request, make_study, network_needs


def analyze(
    adata: AnnData,
    target: str,
    model: Model | None = None,
    *,
    borrow: Sources | None = None,
    gene_sets: Collections | None = None,
    n_permutations: int | None = None,
    n_repeats: int | None = None,
    null: Null | None = None,
    early_stop: bool = True,
    covariates: Sequence[str] | None = None,
    at: float | None = None,
    risk_groups: int = 2,
    sensitivity: float | None = None,
    controls: bool = False,
    signature_size: int | None = None,
    reference_genes: int | Sequence[str] | None = None,
    protocol: str = Request.protocol,
    positive: Level = None,
    negative: Level = None,
    time: str | None = None,
    horizon: float | None = None,
    time_unit: str | None = None,
    continuous: bool = False,
    groups: Column = None,
    batch: Column = None,
    biology: Sequence[str] | None = None,
    scale: str | None = None,
    layer: str | None = None,
    mask_var: GeneMask = None,
    network_key: NetworkKey = None,
    n_jobs: int = Request.n_jobs,
    rng: Seed = Request.rng,
    key_added: str = "analyze",
    copy: bool = False,
) -> AnnData | None:
    """Fit a NICK model, estimate how well it predicts, and test whether the network helps.

    The analysis works on its own copy of the values. It prepares them as `pp.prepare` does,
    leaves out unlabelled samples and genes with more than 20% missing, and fills in the rest with
    the gene's mean. All that sees the outcome happens inside the training folds.

    Parameters
    ----------
    adata
        Samples x genes, with or without a network from `pp.add_network`.
    target
        The column of `.obs` to predict: two or more classes, the event if `time` is given, or a number
        if `continuous`.
    model
        What is saved: one of `nickbio.models.MODEL_NAMES`, or a scikit-learn estimator. `None` is the protocol's.
        A model with a network is also what the verdict tests. One without weights on the genes gives no signature.
    borrow
        What other cohorts learnt about the same question, as a list or a dict by name: analysis folders, analysed
        data, signatures or their files, or tables of `gene` with `weight` or `direction`. The saved model then adds
        their score to its own, and `.borrowing` says whether that helps. `"tcga"` or `"tcga:BRCA"` is
        :func:`nickbio.datasets.tcga_prior`.
    gene_sets
        The pathways to test: GMT files, or a mapping from each set's name to its genes; `False` for none. By default
        human and mouse genes get MSigDB's hallmarks and Reactome.
    protocol
        `"default"` averages two ridges on all genes, with the equalised kernel. `"paper"` follows Lavi
        et al. (2012): 2,000 variable genes, 200 of them by t-test, β = 1 and C = 1.
    n_permutations, n_repeats
        The most random networks to draw, and the repeats of five-fold cross-validation. `None` is the
        protocol's own number: 199 and 5, or the paper's 50 and 1.
    null
        `"degree"` (the default protocol's) permutes gene names among genes of similar degree, `"shuffle"` (the
        paper's) among all linked genes, and `"rewire"` swaps edges so that each gene keeps its degree.
    early_stop
        Let the default protocol stop once 20 random networks have done as well as the real one.
    covariates
        Columns of `.obs` to cross-validate alone, and together with expression. That joint model is saved too,
        and the hazard ratio is adjusted for them.
    at, risk_groups
        For survival: the time at which risks are judged, by default a round one near the median time; and how many
        groups of equal size to freeze the cut-offs of, 2 or 3.
    sensitivity
        For two classes, set the threshold so that it finds this share of the positive class out of fold. By default
        the threshold is that class's share of the samples.
    batch
        A column of `.obs`, by default found; `False` for none. If it tracks the outcome, samples are compared within
        a batch only. So they are within a column of unknown meaning that explains most of the score.
    biology
        Columns of `.obs` that are neither donors nor batches, however much of the score they explain.
    controls
        Also run shuffled outcomes, random gene sets and stability; see `controls` and `stability`.
    signature_size, reference_genes
        Also fit a signature of this many genes, and make its score relative to steady ones; see `short_signature`.
    positive, negative
        The two levels to compare. One alone is compared with all others. By default the positive level
        is the larger number, or the one that reads so (`yes`, `tumour`); the result names it.
    time, time_unit
        The column of follow-up times, for Cox regression and the C-index; and their unit, such as `"months"`.
    horizon
        With `time`, predict an event by then, weighting for the samples that were censored earlier.
    continuous
        Predict a number, with ridge regression and R².
    groups
        A column whose samples stay in one fold, by default one that reads or behaves as donors
        do. Samples that look like repeats of one another stay together too. `False` turns off both.
    scale
        The scale of the values, if it should not be told from them, or `"ranks"`; see `pp.prepare`.
    layer, mask_var
        The values to use instead of `.X`; the genes, as booleans or a column of `.var`.
    network_key
        The key in `.varp`, or `False` for no network. Of several keys, each gets a verdict, corrected for their number.
        By default it is `"network"`. If there is none, human and mouse genes get the built-in STRING, and other
        features no network.
    n_jobs, rng
        The number of workers, which changes no result, and the seed.

    Returns
    -------
    `None`, or the modified copy if `copy=True`. Sets `.uns[key_added]`, a `nickbio.evaluation.Analysis`.
    For scanpy's plots it also sets `.obs["analyze_score"]`, each sample's out-of-fold score, and
    `.var["analyze_weight"]`, each gene's weight; the names begin with `key_added`. With three classes or more, the
    score is that of the predicted class, and each class has a column of weights. A column of yours is never replaced.
    `.obsm["analyze_pathways"]` has the samples' pathway scores, a column for each row of the result's `pathways`.

    Examples
    --------
    >>> adata = nb.datasets.simulate()
    >>> nb.tl.analyze(adata, "outcome", n_permutations=19, n_repeats=2)
    >>> nb.get.result(adata, "analyze").verdict
    'helps'
    """
    request = Request.of(locals())
    if reference_genes is not None and signature_size is None:
        raise ArgumentError("`reference_genes` belong to a short signature. Give `signature_size` too, such as 20.")
    model = "default" if model is None else model
    # The network is tested even if the saved model takes none.
    models = [model] if network_needs([model])[1] else [model, "default"]
    study, loans = borrowed(make_study(request, models=models, covariates=covariates), borrow, adata.obs)
    study, sets = chosen_sets(study, gene_sets)
    if scale is not None:
        study.params["scale"] = scale
    table = covariate_table(
        adata, covariates, study.samples, outcome=study.outcome, params=study.params, notes=study.notes
    )
    result = run_analysis(
        study,
        make_plan(study, n_repeats=n_repeats),
        model,
        draws=NullDraws(n_permutations, null, early_stop),
        loans=loans,
        clinical=Clinical(covariates=table, at=at, sensitivity=sensitivity, risk_groups=risk_groups),
        batch=factor(adata, batch, study.samples) if batch else None,
        controls=controls,
        panel=None if signature_size is None else Panel.checked(study, signature_size, reference_genes),
        n_jobs=n_jobs,
    )
    adata = adata.copy() if copy else adata
    remove_columns(adata, key_added)
    if key_added in adata.uns:
        adata.obsm.pop(f"{key_added}_pathways", None)
    if sets is not None:
        parts, scores = pathway_parts(study, sets, result.genes)
        result = replace(result, **parts)
        adata.obsm[f"{key_added}_pathways"] = pd.DataFrame(scores, study.samples).reindex(adata.obs_names).to_numpy()
    get.store(adata, key_added, result)
    write_columns(adata, key_added)
    return adata if copy else None
