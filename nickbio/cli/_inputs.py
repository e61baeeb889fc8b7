"""From the sources that a command names to an AnnData of prepared genes with its network."""

from pathlib import Path
from typing import Any

import pandas as pd
from anndata import AnnData

from .. import pp
from .._errors import ArgumentError
from ..genes._table import rows
from ..io._geo._soft import geo_format
from ..models import Signature
from ..network import Network
from ..preparation._platform_genes import GeneList, listed_probes
from ._sources import load_expression, probe_table


def _gene_list(source: str) -> GeneList:
    """A plain file is searched for ids as it is, whether it is a list or a table of expression."""
    path = Path(source)
    if path.is_file() and not geo_format(path) and path.suffix.lower() not in (".h5ad", ".h5", ".rds"):
        return path
    return probe_table(source) if path.name.upper().startswith("GPL") else load_expression(source)


def prepare(
    adata: AnnData,
    network: Network | None,
    *,
    probes: str | None = None,
    genes: str | None = None,
    genes_probes: str | None = None,
    **options: Any,
) -> AnnData:
    """`pp.prepare`, with a probe table and genes that may be accessions."""
    if genes is not None:
        listed = _gene_list(genes)
        options["genes"] = listed if genes_probes is None else listed_probes(listed, probe_table(genes_probes))
    elif genes_probes is not None:
        raise ArgumentError("`genes_probes` is the probe table of `genes`. Give both, or neither.")
    pp.prepare(adata, network, probes=None if probes is None else probe_table(probes), **options)
    return adata


def covariate_columns(signature: Signature, names: list[str]) -> list[str]:
    """Those of training's covariates that may be sought in the table of expression, where a gene stays a gene."""
    genes = [
        *signature.genes,
        *signature.preparation.reference,
        *(signature.likeness.genes if signature.likeness else []),
    ]
    known = {gene.upper() for gene in genes} if names else set()
    return [name for name in names if name.upper() not in known and name.upper() not in rows("symbol")]


def load_for(
    signature: Signature, source: str, *, probes: str | None, **options: Any
) -> tuple[AnnData, pd.DataFrame | None]:
    """New data and its probe table. The signature's genes and probes show which way round a table is."""
    table = None if probes is None else probe_table(probes)
    features = [*signature.genes, *"///".join((signature.preparation.probes or {}).values()).split("///")]
    return load_expression(source, features=features + ([] if table is None else list(table.index)), **options), table
