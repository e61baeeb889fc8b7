"""From the sources that a command names to an AnnData of log-scale genes with its network."""

import hashlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd
from anndata import AnnData

from .. import get, pp
from ..get._matrices import matrix
from ..models import Signature
from ..network import Network
from ..pp._collapse import merge_features
from ._sources import load_expression, probe_table, to_genes


def prepare(
    adata: AnnData,
    network: Network | None,
    *,
    probes: str | None = None,
    collapse: str = "mean",
    scale: Any = None,
    layer: str | None = None,
) -> AnnData:
    """Take logs, turn probes into genes, and add the network. A network that the source brought is kept."""
    if layer is not None:
        adata.X = matrix(adata, layer)
    pp.log_transform(adata, scale=scale or "auto")
    if network is not None:
        adata.varp.pop("network", None)
    if probes is not None or "network" not in adata.varp:
        adata = to_genes(adata, probes=probes, method=collapse, network=network)
    if not adata.var_names.is_unique:
        n_features, adata = adata.n_vars, merge_features(adata, pd.Series(adata.var_names), collapse)
        detail = f"Ids repeat: {n_features:,} features were merged into {adata.n_vars:,} genes ({collapse})."
        get.record_step(adata, "collapse_probes", detail, params={"method": collapse})
    if network is not None:
        pp.add_network(adata, network)
    return adata


def load_for(signature: Signature, source: str, *, probes: str | None, **options: Any) -> tuple[AnnData, Any]:
    """New data and its probe table. The signature's genes and probes show which way round a table is."""
    table = None if probes is None else probe_table(probes)
    features = [*signature.genes, *"///".join(signature.probes or []).split("///")]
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
