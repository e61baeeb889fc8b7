"""`nickbio validate`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from . import _options as o
from ._command import Without


def validate(
    analysis: Annotated[Path, Argument(help="The folder that `nickbio analyze` wrote.")],
    data: o.Source,
    outcome: o.Outcome,
    preparation: Annotated[o.Preparation, Without({"collapse"})],
    *,
    out: o.Folder,
    force: o.Force = False,
    harmonize: Annotated[
        Literal["zscore", "center", "none"] | None,
        Option(help="Move each gene to its training mean and spread (usual), its mean only, or not."),
    ] = None,
    keep_overlap: Annotated[bool, Option("--keep-overlap", help="Score the training patients too.")] = False,
    rng: Annotated[int, Option("--seed", min=0, help="The seed of the intervals.")] = 0,
) -> None:
    """Score the frozen model of an analysis on another cohort."""
    from .. import get, io, tl
    from ._inputs import load_for
    from ._outputs import Output, write_result

    stored = analysis / "data.h5ad"
    if not stored.is_file():
        raise FileNotFoundError(f"There is no {stored}. Give the folder that `nickbio analyze` wrote.")
    if (out / "signature.json").exists():
        raise ValueError(f"{out} holds an analysis, whose report and results would be lost. Choose another --out.")
    inputs = [stored, *data.files, *preparation.files]
    output = Output("validate", out, ["report.html", "results.json", "predictions.csv"], inputs, force)
    training = io.read_expression(stored)
    signature = get.result(training, "analyze").signature
    if signature is None:
        raise ValueError(f"The model in {analysis} has no signature to apply. Analyse again with a linear --model.")
    adata, mapping = load_for(signature, probes=preparation.probes, obs_columns=outcome.columns, **data.keywords())
    keywords = preparation.keywords() | outcome.keywords("target") | {"probes": mapping}
    tl.validate(adata, outcome.target, training, harmonize=harmonize, keep_overlap=keep_overlap, rng=rng, **keywords)
    write_result(adata, "validate", "predictions", output)
