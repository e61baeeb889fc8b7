"""From a fit to the `Signature` that is saved."""

import numpy as np

from .._lineage import lineage_text
from .._params import Params
from ..models._contract import Fit
from ..models._signature._clinical import split_calibration
from ..models._signature._signature import Signature
from ..stats._outcomes._accuracy import Accuracy
from ..stats._outcomes._association import column_moments
from ..stats._outcomes._calibration import Calibration
from ..stats._patients._fingerprint import fingerprints
from ._engine._study import Study
from ._performance._clinical import grouped


def as_signature(fit: Fit, study: Study) -> Signature:
    used = np.arange(len(study.genes)) if fit.selected is None else fit.selected
    values = study.values if fit.selected is None else study.values[:, used]
    settings: Params = {"n_samples": len(study.samples)}
    if np.isfinite(fit.C):
        settings |= {"beta": fit.beta, "C": fit.C}
    calibration, threshold = grouped(fit.calibration, study.params.get("risk_groups", 2)), study.outcome.threshold
    if (wanted := study.params.get("sensitivity")) and isinstance(calibration, Calibration):
        chances = calibration.probabilities(np.asarray(fit.inner_scores))[:, 1]
        threshold = Accuracy(study.outcome).threshold_for(wanted, chances)
    signature = Signature(
        kind=study.outcome.kind,
        genes=study.genes[used].tolist(),
        weights=fit.weights[:, used],
        intercept=fit.intercept,
        center=fit.center[used],
        spread=np.sqrt(column_moments(values)[1]),
        classes=list(study.outcome.classes),
        **split_calibration(calibration),
        threshold=threshold,
        fingerprints=study.fingerprints or fingerprints(study.values, study.genes),
        provenance=study.params | settings,
        preparation=study.preparation,
    )
    return signature.with_training_range(values).with_likeness(study.values, study.genes)


def lineage_of(signature: Signature) -> str:
    """For a table of its weights."""
    return lineage_text(signature.fingerprints, signature.provenance | {"classes": signature.classes})
