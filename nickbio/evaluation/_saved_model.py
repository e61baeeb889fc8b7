"""The saved model, cut down to a few genes."""

from dataclasses import dataclass

import numpy as np

from .._errors import ArgumentError
from ..models._borrowing import BorrowingTrainer, TruncatedTrainer
from ..models._contract import Trainer
from ..models._nick._trainer import KernelTrainer
from ..models._signature._signature import Signature
from ..stats._inference import Estimate
from ._engine._loop import estimate
from ._engine._plan import Plan
from ._engine._study import Study
from ._performance._clinical import with_estimates
from ._performance._performance import difference_words, score_words
from ._results._result import Summarised
from ._signature import as_signature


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
    score: float
    """Cross-validated, with the genes chosen anew inside each fold."""
    ci: np.ndarray
    full_score: float
    difference: float
    """`score` minus `full_score`, on the same folds."""
    difference_ci: np.ndarray
    signature: Signature

    def findings(self) -> list[str]:
        return [
            f"A signature of {self.n_genes} genes reaches {score_words(self.metric, self.score, self.ci)}, "
            f"a change of {difference_words(self.difference, self.difference_ci)} from the full model."
        ]


def shorten(trainer: Trainer, study: Study, plan: Plan, *, n_genes: int, full: Estimate, n_jobs: int) -> ShortSignature:
    short: Trainer
    if isinstance(trainer, BorrowingTrainer):
        # Selecting genes by this cohort alone would throw away what was borrowed.
        short = TruncatedTrainer(trainer, n_genes)
    elif isinstance(trainer, KernelTrainer):
        short = trainer.with_params(select=n_genes)
    else:
        raise ArgumentError("This model cannot be cut down to a number of genes. Choose default, svm or a NICK model.")
    found = estimate(short, plan, n_jobs=n_jobs, description="Short signature")
    signature = as_signature(short.fit(np.arange(len(study.samples))), study)
    return ShortSignature(
        metric=study.outcome.metric,
        n_genes=len(signature.genes),
        score=found.value,
        ci=found.interval(),
        full_score=full.value,
        difference=(found - full).value,
        difference_ci=(found - full).interval(),
        signature=with_estimates(signature, {study.outcome.metric: [found.value, *found.interval()]}),
        params=study.params,
    )
