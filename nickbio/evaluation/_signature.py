"""From a fit to the `Signature` that is saved."""

import numpy as np

from ..models._signature import Signature
from ..models._trainer import Fit
from ..stats._association import column_moments
from ._study import Study


def as_signature(fit: Fit, study: Study) -> Signature:
    used = np.arange(len(study.genes)) if fit.selected is None else fit.selected
    preparation = dict(study.preparation)
    if "probes" in preparation:
        preparation["probes"] = [preparation["probes"][gene] for gene in study.genes[used]]
    settings = {"beta": fit.beta, "C": fit.C, "n_samples": len(study.samples)}
    return Signature(
        kind=study.outcome.kind,
        genes=study.genes[used].tolist(),
        weights=fit.weights[:, used],
        intercept=fit.intercept,
        center=fit.center[used],
        spread=np.sqrt(column_moments(study.values[:, used])[1]),
        classes=list(study.outcome.classes),
        calibration=fit.calibration,
        threshold=study.outcome.threshold,
        provenance=study.params | settings,
        **preparation,
    )
