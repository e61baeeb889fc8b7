"""`nickbio convert`."""

from pathlib import Path
from typing import Annotated

import typer


def convert(
    source: Annotated[
        str, typer.Argument(help="A table, .h5ad, .rds or GEO file, a GEO accession or a cohort.")
    ],
    out: Annotated[Path, typer.Option(help="The .h5ad file to write.")],
    samples: Annotated[Path | None, typer.Option(help="A table of the samples and their outcomes.")] = None,
    platform: Annotated[str | None, typer.Option(help="The GEO platform: its accession or its file.")] = None,
    counts: Annotated[Path | None, typer.Option(help="The counts table of a GEO sequencing series.")] = None,
    genes: Annotated[bool, typer.Option("--genes", help="Take logs and collapse probes to genes.")] = False,
    probes: Annotated[
        str | None, typer.Option(help="A probe table or a GPL accession. Implies --genes.")
    ] = None,
    network: Annotated[
        str | None, typer.Option(help="A network file, or string, biogrid or intact. Implies --genes.")
    ] = None,
    min_score: Annotated[
        float | None, typer.Option(help="The lowest edge score kept; 700 for STRING.")
    ] = None,
    weighted: Annotated[bool, typer.Option("--weighted", help="Use the edge scores as weights.")] = False,
    organism: Annotated[str | None, typer.Option(help="The network's organism: a name or taxon id.")] = None,
) -> None:
    """Write a source as .h5ad: as it is stored or, with --genes, --probes or --network, ready to analyse."""
    import warnings

    from .. import get, io, pp
    from ._sources import load_expression, load_network, to_genes

    if out.suffix.lower() != ".h5ad":
        raise ValueError(f"--out is {out}. Name a file that ends in .h5ad.")
    if network is None and (weighted or min_score is not None or organism):
        raise ValueError("--min-score, --weighted and --organism describe a network. Give it with --network.")
    with io.atomic_path(out, inputs=[source, samples, platform, counts, probes, network]) as temporary:
        warnings.filterwarnings("ignore", "Variable names are not unique")
        adata = load_expression(source, samples=samples, platform=platform, counts=counts)
        graph = None
        if network is not None:
            graph = load_network(network, min_score=min_score, weighted=weighted, organism=organism)
        if genes or probes or network:
            pp.log_transform(adata)
            adata = to_genes(adata, probes=probes, network=graph)
        if graph is not None:
            pp.add_network(adata, graph)
        adata.write_h5ad(temporary, compression="gzip")
    for detail in get.steps(adata)["detail"]:
        typer.echo(detail)
    typer.echo(f"Wrote {adata.n_obs:,} samples x {adata.n_vars:,} features to {out}")
