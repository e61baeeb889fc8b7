"""From the sources that a command names to an AnnData of prepared genes with its network."""

from typing import Any

from anndata import AnnData

from .. import pp
from ..models import Signature
from ..network import Network
from ._sources import load_expression, probe_table


def prepare(adata: AnnData, network: Network | None, *, probes: str | None = None, **options: Any) -> AnnData:
    """`pp.prepare`, with a probe table that may be a GPL accession."""
    pp.prepare(adata, network, probes=None if probes is None else probe_table(probes), **options)
    return adata


def load_for(signature: Signature, source: str, *, probes: str | None, **options: Any) -> tuple[AnnData, Any]:
    """New data and its probe table. The signature's genes and probes show which way round a table is."""
    table = None if probes is None else probe_table(probes)
    features = [*signature.genes, *"///".join((signature.preparation.probes or {}).values()).split("///")]
    return load_expression(source, features=features + ([] if table is None else list(table.index)), **options), table
