"""The main job: a validated model and a verdict on the network."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from .._parallel import single_threaded_blas
from ..models._signature import Signature
from ..network import Null
from ._comparison import Sweep, sweep_beta
from ._controls import Controls, batch_control, chance_controls, covariate_control
from ._cross_validation import CrossValidation, summarise_folds
from ._interpretation import Stability, gene_tables, signature_stability
from ._loop import protocol_trainer, run_folds
from ._network_test import PermutationTest, network_test
from ._performance import score_words
from ._plan import Plan
from ._result import Result
from ._saved_model import ShortSignature, shorten, tuned
from ._signature import as_signature
from ._study import Study

USUAL_SIGNATURE_SIZE = 50
_SWEPT_BETAS = (0.0, 0.1, 1.0, 10.0)


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Analysis(Result):
    """The result of `tl.analyze`, and the content of `results.json`.

    The four headline scores carry the metric's name: `auc`, `auc_ci`, `auc_nick` and `auc_no_network` for
    classes, with `c_index` in place of `auc` for survival and `r2` for a continuous target.
    `params` holds the settings, `versions` and, from the command line, the inputs' `checksums`.

    Examples
    --------
    >>> adata = nb.datasets.simulate()
    >>> nb.tl.analyze(adata, "outcome", n_repeats=1, n_permutations=19)
    >>> result = nb.get.result(adata, "analyze")
    >>> result.verdict, result.auc > 0.7
    ('helps', True)
    """

    verdict: str
    """`"helps"`, `"no evidence"` or `"hurts"`."""
    network_p: float
    metric: str
    auc: float | None = None
    """The nested cross-validated estimate for the saved model."""
    auc_ci: np.ndarray | None = None
    auc_nick: float | None = None
    """With β = 1 and C = 1, as tested."""
    auc_no_network: float | None = None
    c_index: float | None = None
    c_index_ci: np.ndarray | None = None
    c_index_nick: float | None = None
    c_index_no_network: float | None = None
    r2: float | None = None
    r2_ci: np.ndarray | None = None
    r2_nick: float | None = None
    r2_no_network: float | None = None
    n_samples: int
    n_genes: int
    n_edges: int
    positive: str | None = None
    """Of two classes, the one that a high score stands for."""
    beta: float
    """With `C`, the saved model's setting."""
    C: float
    cross_validation: CrossValidation
    """Of the saved model; its `notes` say what was done to the data."""
    network_test: PermutationTest
    sweep: Sweep
    genes: pd.DataFrame
    """The genes with a weight, by falling |effect|: `gene`, `class`, `weight`, its 95% range over bootstrap
    resamples `weight_low` and `weight_high`, `same_sign` (the share of resamples that agree), `effect` (the
    weight times the gene's standard deviation), `degree`, and `module` (0 for none)."""
    edges: pd.DataFrame
    """The edges among the top 100 linked genes, whose connected sets are the modules: `gene_a`, `gene_b`, `weight`."""
    universe: pd.DataFrame
    """Every `gene` that the model could have used: the background for `tl.enrich`."""
    signature: Signature
    short_signature: ShortSignature | None = None
    controls: Controls | None = None
    stability: Stability | None = None

    def summary(self) -> str:
        """The answer in plain words, a line a finding."""
        found = self.cross_validation
        doubt = "" if found.ci[0] > (0 if self.metric == "r2" else 0.5) else " That is not clearly better than chance."
        which = "" if self.positive is None else f" ({self.positive!r} against {self.signature.classes[0]!r})"
        lines = [
            f"The model predicts {self.params['target']!r}{which} with a cross-validated "
            f"{score_words(self.metric, found.score, found.ci)}, from {self.n_samples:,} samples and "
            f"{self.n_genes:,} genes.{doubt}",
            f"The saved model has β = {self.beta:g} and C = {self.C:g}. The network test fixes both at 1.",
        ]
        parts = (self.network_test, self.controls, self.short_signature, self.stability)
        return "\n".join(lines + [part.summary() for part in parts if part is not None])


def run_analysis(
    study: Study,
    plan: Plan,
    *,
    n_permutations: int | None,
    null: Null,
    early_stop: bool,
    covariates: np.ndarray | None,
    batch: np.ndarray | None,
    controls: bool,
    signature_size: int | None,
    n_jobs: int,
) -> Analysis:
    """Every part shares one set of folds and kernels."""
    network, outcome = study.required_network(), study.outcome
    nick = protocol_trainer(study)
    test = network_test(
        nick, study, plan, n_permutations=n_permutations, null=null, early_stop=early_stop, n_jobs=n_jobs
    )
    saved = tuned(nick, study)
    folds = run_folds(saved, plan, n_jobs=n_jobs, detailed=True, description="Nested cross-validation")
    performance = summarise_folds(study, plan, folds)
    with single_threaded_blas():
        fit = saved.fit(np.arange(len(outcome)))
    genes, edges = gene_tables(saved, study, fit, n_jobs=n_jobs)

    parts: dict[str, Any] = {
        outcome.metric: performance.score,
        f"{outcome.metric}_ci": performance.ci,
        f"{outcome.metric}_nick": test.observed,
        f"{outcome.metric}_no_network": test.no_network,
    }
    checks = {} if covariates is None else covariate_control(plan, covariates, folds)
    checks |= {} if batch is None else batch_control(plan, batch)
    if controls:
        size = signature_size or study.protocol.select or USUAL_SIGNATURE_SIZE
        checks |= chance_controls(nick, study, plan, n_genes=size, n_permutations=99, n_jobs=n_jobs)
        parts["stability"] = signature_stability(nick, study, n_genes=size, n_permutations=19, n_jobs=n_jobs)
    if checks:
        parts["controls"] = Controls(metric=outcome.metric, params=study.params, **checks)
    if signature_size is not None:
        full = plan.estimate([fold.scores for fold in folds])
        parts["short_signature"] = shorten(saved, study, plan, n_genes=signature_size, full=full, n_jobs=n_jobs)
    return Analysis(
        verdict=test.verdict,
        network_p=test.p_value,
        metric=outcome.metric,
        n_samples=len(outcome),
        n_genes=len(study.genes),
        n_edges=network.n_edges,
        positive=outcome.classes[1] if len(outcome.classes) == 2 else None,
        beta=fit.beta,
        C=fit.C,
        cross_validation=performance,
        network_test=test,
        sweep=sweep_beta(nick, study, plan, betas=_SWEPT_BETAS, n_jobs=n_jobs),
        genes=genes,
        edges=edges,
        universe=pd.DataFrame({"gene": study.genes}),
        signature=as_signature(fit, study),
        params=study.params | {"n_repeats": int(plan.repeats[-1]) + 1},
        **parts,
    )
