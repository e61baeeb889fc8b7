"""The panel: a signature of few genes, and what it costs against the full model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import cast

import numpy as np
import pandas as pd

from .._errors import ArgumentError, GeneError
from .._lineage import mark
from .._parallel import single_threaded_blas
from ..genes._match import match_ids
from ..models._borrowing import BorrowingTrainer
from ..models._contract import Trainer
from ..models._nick._averaging import AveragingTrainer
from ..models._panel import PanelFit, PanelPrediction, PanelTrainer
from ..models._registry import MODELS, Wishes
from ..models._signature._signature import Signature
from ..stats._inference import Estimate
from ..stats._outcomes._outcome import samples as counted
from ._controls import covariate_control
from ._engine._loop import make_trainer, run_folds
from ._engine._plan import Plan
from ._engine._study import Study, checked_count
from ._performance._clinical import Clinical, for_the_clinic
from ._performance._cross_validation import CrossValidation, summarise_folds
from ._performance._performance import difference_words, score_words
from ._results._result import Summarised
from ._signature import as_signature, lineage_of

PANEL = "panel"
"""The `model` in a short signature's provenance."""
_MAX_REFERENCES = 50


@dataclass(frozen=True, eq=False)
class Panel:
    """How many markers are wanted; and how many reference genes, or which columns."""

    n_genes: int
    references: int | np.ndarray = 0

    @classmethod
    def checked(cls, study: Study, n_genes: int, reference_genes: int | Sequence[str] | None) -> "Panel":
        n_genes = checked_count(n_genes, "signature genes")
        references: int | np.ndarray
        if reference_genes is None or isinstance(reference_genes, int | float | np.number):
            count = references = checked_count(
                reference_genes, "reference genes", default=0, low=0, high=_MAX_REFERENCES
            )
        else:
            references = _columns_of([reference_genes] if isinstance(reference_genes, str) else reference_genes, study)
            count = len(references)
        if count and study.preparation.normalization == "ranks":
            raise ArgumentError(
                "`reference_genes` cannot be used with ranks, since a gene's rank needs all genes to be measured. "
                "Leave out `scale`, or the reference genes."
            )
        if count >= len(study.genes):
            raise ArgumentError(
                f"With {count} `reference_genes`, none of the {len(study.genes)} genes is left as a marker. Use fewer."
            )
        return cls(n_genes, references)

    def trainer(self, study: Study, whole: Trainer | None = None) -> PanelTrainer:
        """Guided by the default model without a network. Of the `whole` model, only what it borrows is used."""
        model = MODELS["default"].build(Wishes(None, None, False, study.outcome.kind, study.seed))
        guide = cast(AveragingTrainer, make_trainer(model, replace(study, networks={})))
        borrower = whole if isinstance(whole, BorrowingTrainer) else None
        return PanelTrainer(guide, self.n_genes, self.references, borrower)


def _columns_of(genes: Sequence[str], study: Study) -> np.ndarray:
    found = match_ids(genes, study.genes, merge=True)
    if missing := [str(gene) for gene in genes if str(gene) not in found]:
        raise GeneError(
            f"`reference_genes` names {', '.join(missing)}, but the {len(study.genes):,} genes analysed, such as "
            f"{', '.join(study.genes[:3])}, do not include that. A gene may be unmeasured, often missing, or left "
            "out by a filter. Name others, or give a number to have them chosen."
        )
    return study.genes.get_indexer(list(dict.fromkeys(found.values())))


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class ShortSignature(Summarised):
    """The result of `tl.short_signature`.

    Examples
    --------
    >>> adata = nb.datasets.simulate()
    >>> nb.tl.short_signature(adata, "outcome", 20, n_repeats=1)
    >>> nb.get.result(adata, "short_signature").signature
    Signature(20 genes, 0 / 1)
    """

    metric: str
    n_genes: int
    """The markers, without the reference genes."""
    score: float
    """Cross-validated, with the genes chosen anew inside each fold."""
    ci: np.ndarray
    full_score: float
    difference: float
    """`score` minus `full_score`, on the same folds."""
    difference_ci: np.ndarray
    signature: Signature
    genes: pd.DataFrame | None = None
    """The content of `panel.csv`, the strongest marker first: `gene`, `role` ("marker" or "reference"), `weight`,
    `selected` (the share of folds that chose it for that role) and `effect` (the weight times the gene's standard
    deviation). Beyond two classes a gene has a row for each `class`."""
    sizes: pd.DataFrame | None = None
    """Panels of other sizes on the same folds: `n_genes`, `score`, `ci_low`, `ci_high`, and against the full model
    `difference`, `difference_low`, `difference_high`."""
    performance: CrossValidation | None = None
    """The panel's clinical figures, as `Analysis.cross_validation` holds those of the full model."""
    covariates: pd.DataFrame | None = None
    """What the panel adds to the covariates, as in `Controls`."""
    references_chosen: bool | None = None
    """The reference genes were chosen from the data."""
    borrows: bool | None = None

    def __post_init__(self) -> None:
        mark(self.genes, lineage_of(self.signature))

    def size_words(self) -> str:
        """:meta private:"""
        words, n_references = counted(self.n_genes, "gene"), len(self.signature.reference_genes)
        return f"{words} and {counted(n_references, 'reference gene')}" if n_references else words

    def findings(self) -> list[str]:
        return [
            f"A signature of {self.size_words()} reaches {score_words(self.metric, self.score, self.ci)}, "
            f"a change of {difference_words(self.difference, self.difference_ci)} from the full model."
        ]

    def formula(self) -> str:
        """The score as an equation in the genes' prepared values, or one for each class beyond two."""
        signature, references = self.signature, self.signature.reference_genes
        names = [f"score of {name}" for name in signature.classes] if len(signature.weights) > 1 else ["score"]
        equations = []
        for name, weights, intercept in zip(names, signature.weights, signature.intercept, strict=True):
            terms = [
                f"{'−' if weight < 0 else '+'} {abs(weight):.4g} × " + (f"({gene} − R)" if references else gene)
                for gene, weight in zip(signature.genes, weights, strict=True)
                if gene not in references
            ]
            constant = f"{intercept - weights @ signature.center:.5g}".replace("-", "−", 1)
            equations.append(" ".join([name, "=", constant, *terms]))
        return "; ".join(equations) + (f", where R is the mean of {', '.join(references)}" if references else "")

    def methods_words(self) -> str:
        """:meta private:"""
        if self.genes is None:
            return f"A signature of {self.n_genes} genes was cross-validated, with selection in each fold."
        words = [
            f"For a signature of {self.size_words()}, each gene's t statistic for its correlation with "
            f"{'the martingale residuals' if self.signature.kind == 'survival' else 'the outcome'} was multiplied by "
            "s / (s + m), where s is the gene's standard deviation and m the median of these. Genes were ranked by the "
            "geometric mean of that and of their standardised weight in nickbio's default model without a network; a "
            "weight of the opposite sign counted as 1% of the largest."
        ]
        if len(self.signature.weights) > 1:
            words.append("Each class was compared with the rest, and the classes chose genes in turn.")
        if self.borrows:
            words.append(
                "The borrowed effects were added as far as the training samples bore them out, and a gene whose sum "
                "opposed its own t was left out."
            )
        words.append("Each chosen gene's z-score was weighted by its ranking value, with the sign of its own t.")
        if self.references_chosen:
            words.append(
                "The reference genes were those of least variance, with preference for |t| < 1 and then for the "
                "most highly expressed quarter."
            )
        return " ".join(
            [
                *words,
                "These steps were repeated inside each fold of the cross-validation. Fitted on all samples, and with "
                f"each name standing for the gene's prepared expression, {self.formula()}.",
            ]
        )


def _gene_table(signature: Signature, fit: PanelFit, folds: list[PanelPrediction]) -> pd.DataFrame:
    columns = np.asarray(fit.selected)
    is_reference = np.isin(columns, fit.references)
    as_marker = np.mean([np.isin(columns, fold.markers) for fold in folds], axis=0)
    as_reference = np.mean([np.isin(columns, fold.references) for fold in folds], axis=0)
    n_scores = len(signature.weights)
    table = pd.DataFrame(
        {
            "gene": np.repeat(signature.genes, n_scores).tolist(),
            "role": np.where(is_reference, "reference", "marker").repeat(n_scores).tolist(),
            "weight": signature.weights.T.ravel(),
            "selected": np.repeat(np.where(is_reference, as_reference, as_marker), n_scores),
            "effect": (signature.weights * signature.spread).T.ravel(),
        }
    )
    if n_scores > 1:
        table.insert(2, "class", signature.classes * len(columns))
    return table


def _size_table(sizes: list[int], plan: Plan, folds: list[PanelPrediction], full: Estimate) -> pd.DataFrame:
    rows = []
    for k, size in enumerate(sizes):
        found = plan.estimate([fold.scores_by_size[k] for fold in folds])
        rows.append([size, found.value, *found.interval(), (found - full).value, *(found - full).interval()])
    columns = ["n_genes", "score", "ci_low", "ci_high", "difference", "difference_low", "difference_high"]
    return pd.DataFrame(rows, columns=columns)


def shorten(
    whole: Trainer, study: Study, plan: Plan, panel: Panel, *, clinical: Clinical, full: Estimate, n_jobs: int
) -> ShortSignature:
    trainer = panel.trainer(study, whole)
    folds = run_folds(trainer, plan, n_jobs=n_jobs, calibrate=True, description="Short signature")
    checks, joint = ({}, None) if clinical.covariates is None else covariate_control(plan, clinical.covariates, folds)
    with single_threaded_blas():
        fit = trainer.fit(np.arange(len(study.samples)))
    own = replace(study, notes=[], params=study.params | {"model": PANEL, "model_settings": None})
    signature = replace(as_signature(fit, own), reference_genes=study.genes[fit.references].tolist())
    performance = summarise_folds(own, plan, folds, clinical, joint)
    signature = for_the_clinic(signature, fit, study.outcome, clinical, performance)
    change = plan.estimate([fold.scores for fold in folds]) - full
    chosen = isinstance(panel.references, int) and panel.references > 0
    return ShortSignature(
        metric=study.outcome.metric,
        n_genes=len(signature.genes) - len(fit.references),
        score=performance.score,
        ci=performance.ci,
        full_score=full.value,
        difference=change.value,
        difference_ci=change.interval(),
        signature=signature,
        genes=_gene_table(signature, fit, cast(list[PanelPrediction], folds)),
        sizes=_size_table(trainer.sizes, plan, cast(list[PanelPrediction], folds), full),
        performance=replace(performance, n_genes=len(signature.genes)),
        covariates=checks.get("covariates"),
        references_chosen=chosen,
        borrows=isinstance(whole, BorrowingTrainer),
        params=study.params,
    )
