"""`nickbio convert`."""

from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Option

from .. import _options as o
from .._command import Without
from .._console import as_flag, say


def convert(
    data: o.Source,
    preparation: Annotated[o.Preparation, Without({"genes_probes"})],
    networks: o.Networks,
    *,
    out: Annotated[Path, Option(help="The .h5ad file to write.")],
    force: o.Force = False,
    genes: Annotated[bool, Option("--genes", help="Take logs and collapse probes to genes.")] = False,
) -> None:
    """Write a source as .h5ad: as stored or, with --genes, --probes or --network, ready to analyse."""
    from ...get._steps import step_notes
    from ...io._write._h5ad import write_h5ad
    from .._inputs import prepare
    from .._networks import one_network
    from .._outputs import file_output
    from .._sources import load_expression

    output = file_output("convert", out, ".h5ad", data.files + preparation.files + networks.files, force)
    graph = one_network(networks)
    adata = load_expression(**data.keywords(), features=None if graph is None else graph.genes)
    if genes or graph is not None or preparation.keywords():
        adata = prepare(adata, graph, **preparation.keywords())
    output.write({out.name: partial(write_h5ad, adata, compression="gzip")})
    for note in step_notes(adata):
        say(note.words(as_flag))
    say(f"Wrote {adata.n_obs:,} samples x {adata.n_vars:,} features to {out}")
