"""The two protocols: everything that is fixed before the data are seen."""

from dataclasses import dataclass
from typing import Any

from ..models._base import NICKModel
from ..models._classifier import NICKClassifier
from ..models._regression import NICKCox, NICKRidge
from ..network import Network

MAX_MISSING = 0.2


@dataclass(frozen=True)
class Protocol:
    name: str
    n_variable_genes: int | None
    select: int | None
    normalize: bool
    class_weight: str | None
    betas: tuple[float, ...]
    """With `Cs`, what inner cross-validation chooses from for the saved model."""
    Cs: tuple[float, ...]
    n_repeats: int
    n_permutations: int
    stop_after: int | None
    """Stop drawing nulls once this many have scored as well as the real network."""

    def model(self, kind: str, network: Network | None) -> NICKModel:
        """NICK with β = 1 and C = 1, as the network test uses it."""
        settings: dict[str, Any] = {"select": self.select, "normalize": self.normalize}
        if kind == "classes":
            return NICKClassifier(network, class_weight=self.class_weight, **settings)  # type: ignore[arg-type]
        return (NICKCox if kind == "survival" else NICKRidge)(network, **settings)


_PROTOCOLS = {
    "default": Protocol("default", None, None, True, "balanced", (0.0, 0.1, 1.0, 10.0), (0.1, 1.0, 10.0), 5, 199, 20),
    "paper": Protocol("paper", 2000, 200, False, None, (1.0,), (1.0,), 1, 50, None),
}


def protocol_named(name: str) -> Protocol:
    if name not in _PROTOCOLS:
        raise ValueError(f"protocol is {name!r}. Use 'default' or 'paper'.")
    return _PROTOCOLS[name]
