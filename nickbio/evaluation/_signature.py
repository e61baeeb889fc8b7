"""From a fit to the `Signature` that is saved."""

from dataclasses import replace

import numpy as np

from ..models._signature import Signature
from ..models._trainer import Fit
from ..stats._association import column_moments
from ._study import Study


def as_signature(fit: Fit, study: Study) -> Signature:
    used = np.arange(len(study.genes)) if fit.selected is None else fit.selected
    values = study.values[:, used]
    settings = {"beta": fit.beta, "C": fit.C, "n_samples": len(study.samples)}
    signature = Signature(
        kind=study.outcome.kind,
        genes=study.genes[used].tolist(),
        weights=fit.weights[:, used],
        intercept=fit.intercept,
        center=fit.center[used],
        spread=np.sqrt(column_moments(values)[1]),
        classes=list(study.outcome.classes),
        calibration=fit.calibration,
        threshold=study.outcome.threshold,
        provenance=study.params | settings,
        preparation=study.preparation,
    )
    sizes = signature.amplitudes(values)
    return replace(signature, amplitude=[float(sizes.min()), float(sizes.max())])
