"""Refusing an analysis for lack of memory before its work starts, and not halfway."""

from ..._parallel import n_workers
from ...models._contract import Trainer
from ...models._nick._trainer import KernelTrainer

# Cox regression on features holds each averaged member's training samples in float64.
_COX_TABLES = 3


def require_analysis_memory(trainers: list[Trainer], *, n_swept: int, n_jobs: int) -> None:
    """All that `trainers` will hold by the end, with `n_swept` further values of β and a random network a worker."""
    by_kernel, workers = [one for one in trainers if isinstance(one, KernelTrainer)], n_workers(n_jobs)
    n_copies = sum(1 + len(one.networks) * len(one.model.betas) for one in by_kernel)
    if any(one.networks for one in by_kernel):
        n_copies += n_swept + workers
    for trainer in by_kernel:
        n_tables = 1
        if trainer.cohort.in_gene_space:
            n_tables = _COX_TABLES * workers if trainer.samples.outcome.kind == "survival" else 0
        trainer.cohort.require(n_copies=n_copies, n_workers=workers, n_tables=n_tables)
