"""`nickbio convert`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from . import _options as o
from ._console import say


def convert(
    source: o.Expression,
    *,
    out: Annotated[Path, Option(help="The .h5ad file to write.")],
    samples: o.Samples = None,
    platform: o.Platform = None,
    counts: o.Counts = None,
    genes: Annotated[bool, Option("--genes", help="Take logs and collapse probes to genes.")] = False,
    probes: o.Probes = None,
    collapse: o.Collapse = "mean",
    scale: o.Scale = None,
    network: o.Network = None,
    min_score: o.MinScore = None,
    weighted: o.Weighted = False,
    organism: o.Organism = None,
    evidence: o.Evidence = None,
    names: o.Names = None,
) -> None:
    """Write a source as .h5ad: as stored or, with --genes, --probes or --network, ready to analyse."""
    from .. import get, io
    from ._inputs import optional_network, prepare
    from ._sources import load_expression

    if out.suffix.lower() != ".h5ad":
        raise ValueError(f"--out is {out}. Name a file that ends in .h5ad.")
    io.check_output(out, inputs=[source, samples, platform, counts, probes, network, names])
    graph = optional_network(
        network, min_score=min_score, weighted=weighted, organism=organism, evidence=evidence, names=names
    )
    features = None if graph is None else graph.genes
    adata = load_expression(source, samples=samples, platform=platform, counts=counts, features=features)
    if genes or probes or network or scale or collapse != "mean":
        adata = prepare(adata, graph, probes=probes, collapse=collapse, scale=scale)
    with io.atomic_path(out) as temporary:
        adata.write_h5ad(temporary, compression="gzip")
    for detail in get.steps(adata)["detail"]:
        say(detail)
    say(f"Wrote {adata.n_obs:,} samples x {adata.n_vars:,} features to {out}")
