"""From the sources that a command names to an AnnData of prepared genes with its network."""

import hashlib
from collections.abc import Iterable
from pathlib import Path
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


def require_network(adata: AnnData) -> None:
    if "network" not in adata.varp:
        raise ValueError("There is no network. Give --network a file, or one of string, biogrid and intact.")


def checksums(sources: Iterable[str | Path | None]) -> dict[str, str]:
    """The SHA-256 of each source that is a file, by its name without the folders, which may be private."""
    sums: dict[str, str] = {}
    for path in (Path(source) for source in sources if source and Path(source).is_file()):
        with path.open("rb") as file:
            name = f"{path.name} ({len(sums) + 1})" if path.name in sums else path.name
            sums[name] = hashlib.file_digest(file, "sha256").hexdigest()
    return sums
