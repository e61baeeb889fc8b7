"""`nickbio demo`."""

from pathlib import Path
from typing import Annotated

from .. import _options as o
from .._command import Without


def demo(
    folds: Annotated[o.Folds, Without({"groups", "batch", "protocol"})],
    run: Annotated[o.Run, Without({"scheduler"})],
    *,
    out: o.Folder = Path("nickbio-demo"),
    force: o.Force = False,
    n_permutations: o.Permutations = None,
) -> None:
    """Analyse the built-in breast cancer cohort with STRING; no download is needed."""
    from ... import datasets, tl
    from .._console import say
    from .._outputs import analysis_output, write_analysis

    output = analysis_output(out, [], force)
    say("Does expression predict death in 158 breast cancers (GSE3143), and does STRING help?\n")
    adata = datasets.example()
    adata.obs["death"] = adata.obs["event"].map({0: "alive", 1: "died"})
    tl.analyze(adata, "death", n_permutations=n_permutations, **folds.keywords(), **run.keywords())
    write_analysis(adata, output)
