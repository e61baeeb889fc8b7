"""What every estimator checks: its parameters, its network, its classes, and that the values are not raw counts."""

from collections.abc import Hashable, Mapping
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils.multiclass import check_classification_targets

from .._errors import ArgumentError, GeneError, NetworkError, ScaleError, TargetError
from .._typing import Matrix
from ..network import Network
from ..stats._outcomes._outcome import Classes
from ..stats._values._scale import detect_scale, inspected

ClassWeight = Literal["balanced"] | Mapping[Hashable, float] | None
NetworkArgument = Network | Literal["auto"] | None
"""`None` is no network. `"auto"` is the AnnData's in the functions of `tl`, and elsewhere none."""

_MIN_GENES, _N_INSPECTED = 20, 30


def check_count(name: str, value: object, least: int = 1) -> None:
    """Refuse a parameter that is not a whole number of at least `least`."""
    if not isinstance(value, int | np.integer) or value < least:
        raise ArgumentError(f"{name} is {value!r}. Give a whole number of at least {least}.")


def own_network(estimator: BaseEstimator) -> Network | None:
    network = estimator.network
    if network is None or (isinstance(network, str) and network == "auto"):
        return None
    if not isinstance(network, Network):
        raise NetworkError(
            f"network is a {type(network).__name__}. Pass a nickbio.Network, made for instance "
            "by Network.from_edges, Network.from_networkx or io.read_network."
        )
    return network


def induced_network(estimator: BaseEstimator) -> Network | None:
    """The estimator's `network` over its columns, in their order. Call it after `validate_data`."""
    if (network := own_network(estimator)) is None:
        return None
    if not hasattr(estimator, "feature_names_in_"):
        raise GeneError(
            "The columns of X have no names, so they cannot be matched to the network. Pass a DataFrame "
            "with gene names as text; in a Pipeline, call `set_output(transform='pandas')`."
        )
    return network.match(estimator.feature_names_in_)


def coded_classes(y: ArrayLike) -> tuple[np.ndarray, Classes]:
    """A classifier's `classes_`, and `y` as an outcome."""
    check_classification_targets(y)
    classes, codes = np.unique(y, return_inverse=True)
    if len(classes) < 2:
        raise TargetError(f"y holds one class only, {classes[0]!r}. A classifier needs two.")
    return classes, Classes(codes, tuple(classes.tolist()))


def refuse_counts(values: Matrix) -> None:
    """In counts every gene rises with a sample's depth, so a class that was sequenced deeper can be told from noise."""
    rows = inspected(values[:: 1 + values.shape[0] // _N_INSPECTED])
    totals = rows.sum(axis=1)
    if rows.shape[1] < _MIN_GENES or rows.min() < 0 or np.ptp(totals) <= 0.01 * totals.mean():
        return
    if detect_scale(rows) == "counts":
        raise ScaleError(
            f"X holds raw counts, with totals from {totals.min():,.0f} to {totals.max():,.0f} a sample, so the model "
            "would learn sequencing depth. Give log values at one depth, as from `nickbio.pp.prepare`, or use "
            "`nickbio.tl.cross_validate`, which prepares them."
        )
