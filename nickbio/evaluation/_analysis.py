"""The main job: a validated model and a verdict on the network."""

from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np
import pandas as pd

from .._lineage import mark
from .._parallel import single_threaded_blas
from ..models._borrowing import Blend, BlendedFit, BorrowingTrainer
from ..models._contract import Fit, Trainer
from ..models._nick._trainer import KernelTrainer
from ..models._registry import MODELS
from ..models._signature._signature import Signature
from ..notes import Note
from ..stats._outcomes._outcome import METRICS
from ._borrowing import Borrowing, Loans, borrowing_test, borrowing_trainer
from ._comparison import Sweep, sweep_beta
from ._controls import Controls, batch_control, chance_controls, covariate_control
from ._engine._loop import Model, make_trainer, model_name, recorded, run_folds
from ._engine._network_test import NullDraws, PermutationTest, network_test
from ._engine._plan import Plan
from ._engine._study import Study
from ._interpretation import Stability, gene_tables, signature_stability
from ._performance._clinical import Clinical, for_the_clinic
from ._performance._cross_validation import CrossValidation, summarise_folds
from ._performance._headline import Headline, headline
from ._performance._overall import overall_figures
from ._performance._performance import score_words
from ._saved_model import ShortSignature, shorten
from ._signature import as_signature, lineage_of

USUAL_SIGNATURE_SIZE = 50
_SWEPT_BETAS = (0.0, 0.1, 1.0, 10.0)


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Analysis(Headline):
    """The result of `tl.analyze`, and the content of `results.json`.

    The four headline scores carry the metric's name: `auc`, `auc_ci`, `auc_nick` and `auc_no_network` for
    classes, with `c_index` in place of `auc` for survival and `r2` for a continuous target.
    `params` holds the settings, `versions` and, from the command line, the inputs' `checksums`.

    Examples
    --------
    >>> adata = nb.datasets.simulate()
    >>> nb.tl.analyze(adata, "outcome", n_repeats=2, n_permutations=19)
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
    """Of the model that the verdict tests, whose settings are fixed."""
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
    beta: float | None = None
    """With `C`, the saved model's setting; 0 if it left the network out."""
    C: float | None = None
    network_share: float | None = None
    """How strongly the default model uses the network, from 0 to 1."""
    cross_validation: CrossValidation
    """Of the saved model; its `notes` say what was done to the data."""
    network_test: PermutationTest
    sweep: Sweep
    genes: pd.DataFrame | None = None
    """The genes with a weight, by falling |effect|: `gene`, `class`, `weight`, its 95% range over refits on
    halves `weight_low` and `weight_high`, `same_sign` (the share of refits that agree), `effect` (the
    weight times the gene's standard deviation), `degree`, and `module` (0 for none)."""
    edges: pd.DataFrame | None = None
    """The edges among the top 100 linked genes, whose connected sets are the modules: `gene_a`, `gene_b`, `weight`."""
    universe: pd.DataFrame
    """Every `gene` that the model could have used: the background for `tl.enrich`."""
    signature: Signature | None = None
    """`None`, like `genes` and `edges`, for a model that has no weights on the genes."""
    short_signature: ShortSignature | None = None
    borrowing: Borrowing | None = None
    controls: Controls | None = None
    stability: Stability | None = None

    def __post_init__(self) -> None:
        if self.signature is not None:
            mark(self.genes, lineage_of(self.signature))

    def findings(self) -> list[str]:
        found = self.cross_validation
        doubt = "" if found.ci[0] > METRICS[self.metric].chance else " That is not clearly better than chance."
        which = ""
        if self.positive is not None and found.confusion is not None:
            which = f" ({self.positive!r} against {found.confusion['observed'][0]!r})"
        batches = " and ".join(map(repr, self.params.get("batch_columns", [])))
        within = f", comparing only samples with the same {batches}" if batches else ""
        score = (
            f"The model predicts {self.params['target']!r}{which} with a cross-validated "
            f"{score_words(self.metric, found.score, found.ci)}, from {self.n_samples:,} samples and "
            f"{self.n_genes:,} genes{within}.{doubt}"
        )
        parts = (self.borrowing, self.controls, self.short_signature, self.stability)
        lines = [score, *found.clinical_words(), *self.network_test.findings(), self.saved_model_words()]
        return lines + [line for part in parts if part is not None for line in part.findings()]

    def recorded_notes(self) -> list[Note]:
        """:meta private:"""
        return self.cross_validation.recorded_notes() + (self.borrowing.recorded_notes() if self.borrowing else [])

    def saved_model_words(self) -> str:
        """What is saved, and what the network has to do with it."""
        if self.signature is None:
            return f"The model {self.params['model']!r} has no weights on the genes, so no signature is saved."
        if self.network_share is None:
            setting = "" if self.beta is None else f", with β = {self.beta:g} and C = {self.C:g}"
            return f"The saved model is linear in {len(self.signature.genes):,} genes{setting}."
        if not self.network_share:
            return "The saved model does not use the network."
        which = f" {self.params['saved_network']!r}" if "saved_network" in self.params else ""
        return f"The saved model uses the network{which} at {self.network_share:.0%} of full strength."


def _tested_model(model: Model, saved: Trainer, study: Study) -> Model:
    """A model with a network is tested itself, unless the registry names a fixed one to stand in for it."""
    if not saved.abilities.network or model_name(model) == "default":
        return study.protocol.tested
    return (MODELS[model_name(model)].tested if isinstance(model, str) else None) or model


def _linear_parts(saved: Trainer, fit: Fit, study: Study, test: PermutationTest, *, n_jobs: int) -> dict[str, Any]:
    """The model on all samples, and what it says of the genes."""
    names = list(study.networks)
    parts = {"beta": fit.beta, "C": fit.C} if np.isfinite(fit.beta) else {}
    shown = names[0] if test.networks is None else test.networks["network"][0]
    if fit.network_shares is not None:
        parts["network_share"] = float(fit.network_shares.sum())
        if len(names) > 1 and parts["network_share"]:
            study.params["saved_network"] = shown = names[fit.network_shares.argmax()]
    genes, edges = gene_tables(saved, study, fit, study.networks[shown], n_jobs=n_jobs)
    return parts | {"genes": genes, "edges": edges, "signature": as_signature(fit, study)}


def run_analysis(
    study: Study,
    plan: Plan,
    model: Model,
    *,
    draws: NullDraws,
    loans: Loans | None,
    clinical: Clinical,
    batch: np.ndarray | None,
    controls: bool,
    signature_size: int | None,
    n_jobs: int,
) -> Analysis:
    """Every part shares one set of folds."""
    study.required_network()
    clinical, covariates = clinical.checked(study), clinical.covariates
    study = replace(study, params=study.params | clinical.params)
    outcome, saved = study.outcome, make_trainer(model, study)
    with single_threaded_blas():
        saved = saved if loans is None else borrowing_trainer(saved, study, loans)
    tested_model = _tested_model(model, saved, study)
    nick = cast(KernelTrainer, make_trainer(study.protocol.tested, study))
    tested = nick if tested_model == study.protocol.tested else make_trainer(tested_model, study)
    of_tested = replace(study, params=study.params | recorded(tested_model, tested))
    study = replace(study, params=study.params | recorded(model, saved))
    test = network_test(tested, of_tested, plan, draws, n_jobs=n_jobs)
    calibrate = saved.abilities.linear or covariates is not None or clinical.sensitivity is not None
    calibrate = calibrate or outcome.weights is not None
    folds = run_folds(saved, plan, n_jobs=n_jobs, calibrate=calibrate, description="Nested cross-validation")
    checks, joint = ({}, None) if covariates is None else covariate_control(plan, covariates, folds)
    performance = summarise_folds(study, plan, folds, clinical, joint)
    performance = replace(performance, **overall_figures(model, study, plan, n_jobs=n_jobs))

    parts: dict[str, Any] = {
        outcome.metric: performance.score,
        f"{outcome.metric}_ci": performance.ci,
        f"{outcome.metric}_nick": test.observed,
        f"{outcome.metric}_no_network": test.no_network,
    }
    if saved.abilities.linear:
        with single_threaded_blas():
            fit = saved.fit(np.arange(len(study.samples)))
            if loans is not None and isinstance(saved, BorrowingTrainer) and isinstance(fit, BlendedFit):
                parts["borrowing"] = borrowing_test(saved, study, plan, loans, folds=cast(list[Blend], folds), fit=fit)
        parts |= _linear_parts(saved, fit, study, test, n_jobs=n_jobs)
        parts["signature"] = for_the_clinic(parts["signature"], fit, outcome, clinical, performance)
    if test.networks is not None:
        nick = nick.with_networks([study.networks[test.networks["network"][0]]])
    if batch is not None:
        checks |= batch_control(plan, batch)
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
        n_edges=test.n_edges,
        positive=outcome.classes[1] if len(outcome.classes) == 2 else None,
        cross_validation=performance,
        network_test=test,
        sweep=sweep_beta(nick, of_tested, plan, betas=_SWEPT_BETAS, n_jobs=n_jobs),
        universe=pd.DataFrame({"gene": study.genes}),
        params=study.params | {"n_repeats": plan.n_repeats},
        **parts | headline(performance),
    )
