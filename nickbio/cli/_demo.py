"""`nickbio demo`."""

from pathlib import Path

from . import _options as o


def demo(
    *,
    out: o.Folder = Path("nickbio-demo"),
    permutations: o.Permutations = None,
    repeats: o.Repeats = None,
    seed: o.Seed = 0,
    jobs: o.Jobs = -1,
) -> None:
    """Analyse the built-in breast cancer cohort with STRING; no download is needed."""
    from .. import datasets, tl
    from ._console import say
    from ._outputs import ANALYSIS_FILES, check_folder, write_analysis

    check_folder(out, ANALYSIS_FILES, [])
    say("Does STRING help to predict death in 158 breast cancers (GSE3143; Bild et al. 2006)?\n")
    adata = datasets.example()
    adata.obs["death"] = adata.obs["event"].map({0: "alive", 1: "died"})
    tl.analyze(adata, "death", n_permutations=permutations, n_repeats=repeats, n_jobs=jobs, rng=seed)
    write_analysis(adata, out, [])
