"""How often the 95% intervals hold the truth: the AUC, in the whole population, of the model that was fitted.

Usage: python benchmarks/intervals.py
"""

import numpy as np
import pandas as pd
from measuring import print_table
from scipy.special import ndtr, ndtri

import nickbio as nb
from nickbio.evaluation._engine._loop import estimate, make_trainer
from nickbio.evaluation._engine._plan import bootstrap, make_plan
from nickbio.stats._outcomes._outcome import Classes
from nickbio.tl._study import Request, make_study

N_RUNS, N_GENES = 150, 300


def one_cohort(template, n_samples, effect, share, rng):
    """Whether the intervals of the AUC and of the network's gain cover. Genes share ten hidden factors."""
    loadings, shift = rng.normal(0, 0.25, (10, N_GENES)), effect * template.var["planted"].to_numpy()
    adata, y = template[:n_samples].copy(), 1 * (np.arange(n_samples) < share * n_samples)
    adata.X = rng.normal(size=adata.shape) + rng.normal(size=(n_samples, 10)) @ loadings + np.outer(y, shift)
    adata.obs = pd.DataFrame({"y": y}, index=adata.obs_names)
    study = make_study(Request(adata, "y", groups=False, rng=rng))
    plan, tested = make_plan(study), make_trainer(study.protocol.tested, study)

    def found_and_true(trainer):
        (weights,) = trainer.fit(np.arange(n_samples), calibrate=False).weights
        spread = np.sqrt(weights @ weights + np.sum((loadings @ weights) ** 2))
        return estimate(trainer, plan, n_jobs=1), ndtr(weights @ shift / spread / np.sqrt(2))

    saved, real, none = map(found_and_true, [make_trainer("default", study), tested, tested.with_networks([])])
    return covers(*saved), covers(real[0] - none[0], real[1] - none[1]), saved[1]


def covers(found, truth):
    low, high = found.interval()
    return low <= truth <= high


def one_validation(n_samples, area, share, rng):
    y = 1 * (np.arange(n_samples) < share * n_samples)
    scores = rng.normal(size=n_samples) + np.sqrt(2) * ndtri(area) * y
    return covers(bootstrap(Classes(y, (0, 1)), scores[:, None], np.arange(n_samples), seed=0), area)


def rows():
    rng, template = np.random.default_rng(0), nb.datasets.simulate(n_samples=300, n_genes=N_GENES, n_modules=1)
    for n_samples in (40, 100, 300):
        for effect, share in [(0, 0.5), (0.4, 0.5), (0.8, 0.15)]:
            auc, gain, truth = np.mean([one_cohort(template, n_samples, effect, share, rng) for _ in range(N_RUNS)], 0)
            new = np.mean([one_validation(n_samples, truth, share, rng) for _ in range(2 * N_RUNS)])
            yield [n_samples, f"{share:.0%}", f"{truth:.2f}", *(f"{rate:.1%}" for rate in (auc, new, gain))]


if __name__ == "__main__":
    print_table(["Samples", "Cases", "Mean true AUC", "Cross-validation", "Validation", "The network's gain"], rows())
