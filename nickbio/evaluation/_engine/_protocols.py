"""The two protocols: everything that is fixed before the data are seen."""

from dataclasses import dataclass, replace

from ..._errors import ArgumentError
from ...models._nick._cohort import MAX_KERNEL_SAMPLES
from ...network import Null
from ...network._laplacian import MAX_DENSE_GENES

_GENES_OF_A_HUGE_COHORT = 4_000


@dataclass(frozen=True, kw_only=True)
class Protocol:
    name: str
    tested: str
    """The model of the network test, whose settings are fixed so that neither side is tuned."""
    null: Null
    n_repeats: int
    n_permutations: int
    stop_after: int | None = None
    """Stop drawing nulls once this many have scored as well as the real network."""
    n_plantings: int = 0
    """How often signal is planted, to say what `no evidence` is worth."""
    select: int | None = None
    most_variable: int | None = None
    """How many of the most variable genes are kept; `None` for all."""

    def for_size(self, n_samples: int, n_genes: int) -> "Protocol":
        """With thousands of samples another split changes nothing, and each random network takes seconds."""
        if self.name == "paper" or n_samples <= MAX_KERNEL_SAMPLES:
            return self
        most_variable = _GENES_OF_A_HUGE_COHORT if min(n_samples, n_genes) > MAX_DENSE_GENES else None
        return replace(self, n_repeats=1, n_permutations=39, n_plantings=3, most_variable=most_variable)


_PROTOCOLS = {
    "default": Protocol(
        name="default",
        tested="nick_ridge",
        null="degree",
        n_repeats=5,
        n_permutations=199,
        stop_after=20,
        n_plantings=9,
    ),
    "paper": Protocol(
        name="paper", tested="nick", null="shuffle", n_repeats=1, n_permutations=50, select=200, most_variable=2000
    ),
}


def protocol_named(name: str) -> Protocol:
    if name not in _PROTOCOLS:
        raise ArgumentError(f"`protocol` is {name!r}. Use 'default' or 'paper'.")
    return _PROTOCOLS[name]
