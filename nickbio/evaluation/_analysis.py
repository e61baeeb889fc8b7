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
from ..models._registry import MODELS, Wishes
from ..models._signature._signature import Signature
from ..notes import Note, Spelling
from ..notes._note import in_python
from ..stats._outcomes._outcome import METRICS
from . import _summary
from ._borrowing import Borrowing, Loans, borrowing_test, borrowing_trainer
from ._comparison import Sweep, sweep_beta
from ._controls import Controls, added_verdict, batch_control, chance_controls, covariate_control
from ._engine._budget import require_analysis_memory
from ._engine._loop import Model, make_trainer, model_name, recorded, run_folds
from ._engine._network_test import NullDraws, PermutationTest, network_test
from ._engine._plan import Plan
from ._engine._study import Study
from ._interpretation import Stability, gene_tables, signature_stability
from ._pathways import hallmarks_first, leading
from ._performance._clinical import Clinical, for_the_clinic
from ._performance._cross_validation import CrossValidation, summarise_folds
from ._performance._headline import Headline, headline
from ._performance._overall import overall_figures
from ._performance._performance import score_words
from ._saved_model import Panel, ShortSignature, shorten
from ._signature import as_signature, lineage_of

USUAL_SIGNATURE_SIZE = 50
_SWEPT_BETAS = (0.0, 0.1, 1.0, 10.0)


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Analysis(Headline):
    """The result of `tl.analyze`, and the content of `results.json`.

    The four headline scores carry the metric's name: `auc`, `auc_ci`, `auc_nick` and `auc_no_network` for
    classes, with `c_index` in place of `auc` for survival and `r2` for a continuous target.
    `params` holds the settings, `versions` and, from the command line, the inputs' `checksums`.
    Without a network, `verdict`, `network_p`, `auc_nick`, `auc_no_network`, `network_test`, `sweep` and `edges` are
    `None`, and are left out of `results.json`.

    Examples
    --------
    >>> adata = nb.datasets.simulate()
    >>> nb.tl.analyze(adata, "outcome", n_repeats=2, n_permutations=19)
    >>> result = nb.get.result(adata, "analyze")
    >>> result.verdict, result.auc > 0.7
    ('helps', True)
    """

    verdict: str | None = None
    """`"helps"`, `"no evidence"` or `"hurts"`."""
    network_p: float | None = None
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
    n_edges: int = 0
    positive: str | None = None
    """Of two classes, the one that a high score stands for."""
    beta: float | None = None
    """With `C`, the saved model's setting; 0 if it left the network out."""
    C: float | None = None
    network_share: float | None = None
    """How strongly the default model uses the network, from 0 to 1."""
    cross_validation: CrossValidation
    """Of the saved model; its `notes` say what was done to the data."""
    network_test: PermutationTest | None = None
    sweep: Sweep | None = None
    genes: pd.DataFrame | None = None
    """The genes with a weight, the best marker first: `gene`, its own `statistic`, `p_value` and `fdr`,
    `class`, `weight`, its 95% range over refits on
    halves `weight_low` and `weight_high`, `same_sign` (the share of refits that agree), `effect` (the
    weight times the gene's standard deviation), `degree`, and `module` (0 for none). With `borrow` there is also
    `borrowed`, that part of the weight; a gene whose weight is mostly borrowed has no range. With TCGA among the
    sources, `tcga_z` is the gene's z for death there."""
    edges: pd.DataFrame | None = None
    """The edges among the top 100 linked genes, whose connected sets are the modules: `gene_a`, `gene_b`, `weight`."""
    pathways: pd.DataFrame | None = None
    """The strongest first: `pathway`, `collection`, `n_genes`, `statistic` (a t, positive with the positive class, a
    higher risk or a larger number), `p_value`, `fdr`, `genes` (those that go most with it first) and `similar_to` (the
    stronger pathway of which it is a near-duplicate, if any). Beyond two classes, `class` is the one that differs most
    from the rest."""
    pathway_scores: pd.DataFrame | None = None
    """What `leading_scores` gives, with each pathway's row in `pathways` for its name."""
    module_names: pd.DataFrame | None = None
    """Each `module` that resembles a `pathway`, with its `label`, and `n_shared` of the module's `n_genes`."""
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

    def leading_pathways(self) -> pd.DataFrame | None:
        """20 rows of `pathways` with a `label`: up to ten hallmarks that pass, and the strongest distinct others."""
        return None if self.pathways is None else leading(self.pathways)

    def leading_scores(self) -> pd.DataFrame | None:
        """The scores of at most 2,000 samples for the `leading_pathways`."""
        if self.pathways is None or self.pathway_scores is None:
            return None
        names = self.pathways["pathway"].to_numpy()
        return self.pathway_scores.rename(columns=lambda row: names[int(row)])

    def summary(self, spell: Spelling = in_python) -> str:
        """The answer in labelled lines. `spell` writes an option as another front end names it."""
        found, test, more = self.cross_validation, self.network_test, []
        how = f"for {self.params['target']!r}, cross-validated on {self.n_samples:,} samples"
        lines = {
            "Prediction": _summary.performance_line(found, how),
            "Drivers": _summary.drivers_line(self.signature, predicts=found.ci[0] > METRICS[self.metric].chance),
            "Network": _summary.network_line(
                self, self.network_test, is_headline=test is not None and test.observed == found.score
            ),
        }
        if (pathways := self.leading_pathways()) is not None:
            lines["Drivers"] += " " + _summary.pathways_words(hallmarks_first(pathways), self.positive, self.metric)
        if (loan := self.borrowing) is not None:
            lines["Borrowing"] = _summary.change_line(loan.full_verdict(), "Borrowing")
            if not loan.sources["overlap_checked"].all():
                more.append("Overlap with the borrowed patients could not be checked, and would flatter the gain.")
        if self.controls is not None:
            if (table := self.controls.covariates) is not None:
                lines["Covariates"] = _summary.covariates_line(table, added_verdict(table, self.metric))
            rivals = {"shuffled outcomes": self.controls.label_p, "random genes": self.controls.genes_p}
            lines["Controls"] = _summary.controls_line(rivals)
            if self.controls.batch_warning and not self.params.get("batch_columns"):
                more.append("The batch predicts the outcome, so the score may not hold elsewhere.")
        if (short := self.short_signature) is not None:
            lines["Signature"] = f"{short.size_words()} alone reach {score_words(short.metric, short.score, short.ci)}."
        return _summary.summary_text(self, spell, lines, more)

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


def fixed_trainer(study: Study) -> KernelTrainer:
    """The model of the network test, which the controls use too, with or without a network."""
    rules = study.protocol
    wishes = Wishes(study.network, rules.select, rules.name == "paper", study.outcome.kind, study.seed)
    return cast(KernelTrainer, make_trainer(MODELS[rules.tested].build(wishes), study))


def _network_parts(
    model: Model, nick: KernelTrainer, study: Study, plan: Plan, draws: NullDraws, *, n_jobs: int
) -> tuple[str, dict[str, Any]]:
    """The name of the best network, and all that an analysis says of the networks."""
    tested = nick if model == study.protocol.tested else make_trainer(model, study)
    study = replace(study, params=study.params | recorded(model, tested))
    test, best = network_test(tested, study, plan, draws, n_jobs=n_jobs), next(iter(study.networks))
    if test.networks is not None:
        best = test.networks["network"][0]
        nick = nick.with_networks([study.networks[best]])
    return best, {
        "verdict": test.verdict,
        "network_p": test.p_value,
        f"{test.metric}_nick": test.observed,
        f"{test.metric}_no_network": test.no_network,
        "n_edges": test.n_edges,
        "network_test": test,
        "sweep": sweep_beta(nick, study, plan, betas=_SWEPT_BETAS, n_jobs=n_jobs),
    }


def _linear_parts(saved: Trainer, fit: Fit, study: Study, shown: str | None, *, n_jobs: int) -> dict[str, Any]:
    """The model on all samples, and what it says of the genes."""
    names = list(study.networks)
    parts = {"beta": fit.beta if names else 0.0, "C": fit.C} if np.isfinite(fit.beta) else {}
    if names and fit.network_shares is not None:
        parts["network_share"] = float(fit.network_shares.sum())
        if len(names) > 1 and parts["network_share"]:
            study.params["saved_network"] = shown = names[fit.network_shares.argmax()]
    genes, edges = gene_tables(saved, study, fit, study.networks[shown] if shown else None, n_jobs=n_jobs)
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
    panel: Panel | None,
    n_jobs: int,
) -> Analysis:
    """Every part shares one set of folds."""
    clinical, covariates = clinical.checked(study), clinical.covariates
    study = replace(study, params=study.params | clinical.params)
    outcome, saved = study.outcome, make_trainer(model, study)
    with single_threaded_blas():
        saved = saved if loans is None else borrowing_trainer(saved, study, loans)
    nick, best = fixed_trainer(study), None
    # The sweep's β of 0 and 1 are held already.
    n_swept = len(_SWEPT_BETAS) - 2 if study.networks else 0
    require_analysis_memory([saved, nick], n_swept=n_swept, n_jobs=n_jobs)
    parts: dict[str, Any] = {}
    if study.networks:
        study.required_network()
        best, parts = _network_parts(_tested_model(model, saved, study), nick, study, plan, draws, n_jobs=n_jobs)
        nick = nick.with_networks([study.networks[best]]) if len(study.networks) > 1 else nick
    study = replace(study, params=study.params | recorded(model, saved))
    calibrate = saved.abilities.linear or covariates is not None or clinical.sensitivity is not None
    calibrate = calibrate or outcome.weights is not None
    folds = run_folds(saved, plan, n_jobs=n_jobs, calibrate=calibrate, description="Nested cross-validation")
    checks, joint = ({}, None) if covariates is None else covariate_control(plan, covariates, folds)
    performance = summarise_folds(study, plan, folds, clinical, joint)
    performance = replace(performance, **overall_figures(model, study, plan, n_jobs=n_jobs))

    parts |= {outcome.metric: performance.score, f"{outcome.metric}_ci": performance.ci}
    if saved.abilities.linear:
        with single_threaded_blas():
            fit = saved.fit(np.arange(len(study.samples)))
            if loans is not None and isinstance(saved, BorrowingTrainer) and isinstance(fit, BlendedFit):
                parts["borrowing"] = borrowing_test(saved, study, plan, loans, folds=cast(list[Blend], folds), fit=fit)
        parts |= _linear_parts(saved, fit, study, best, n_jobs=n_jobs)
        if loans is not None:
            parts["genes"] = loans.annotated(parts["genes"])
        parts["signature"] = for_the_clinic(parts["signature"], fit, outcome, clinical, performance)
    if batch is not None:
        checks |= batch_control(plan, batch)
    if controls:
        size = panel.n_genes if panel else study.protocol.select or USUAL_SIGNATURE_SIZE
        checks |= chance_controls(nick, study, plan, n_genes=size, n_permutations=99, n_jobs=n_jobs)
        parts["stability"] = signature_stability(nick, study, n_genes=size, n_permutations=19, n_jobs=n_jobs)
    if checks:
        parts["controls"] = Controls(metric=outcome.metric, params=study.params, **checks)
    if panel is not None:
        full = plan.estimate([fold.scores for fold in folds])
        parts["short_signature"] = shorten(saved, study, plan, panel, clinical=clinical, full=full, n_jobs=n_jobs)
    return Analysis(
        metric=outcome.metric,
        n_samples=len(outcome),
        n_genes=len(study.genes),
        positive=outcome.classes[1] if len(outcome.classes) == 2 else None,
        cross_validation=performance,
        universe=pd.DataFrame({"gene": study.genes}),
        params=study.params | {"n_repeats": plan.n_repeats},
        **parts | headline(performance),
    )
