"""`nickbio validate`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from . import _options as o


def validate(
    analysis: Annotated[Path, Argument(help="The folder that `nickbio analyze` wrote.")],
    expression: o.Expression,
    *,
    target: o.Target,
    out: o.Folder,
    samples: o.Samples = None,
    probes: o.Probes = None,
    platform: o.Platform = None,
    counts: o.Counts = None,
    layer: o.Layer = None,
    scale: o.Scale = None,
    positive: o.Positive = None,
    negative: o.Negative = None,
    time: o.Time = None,
    horizon: o.Horizon = None,
    continuous: o.Continuous = False,
    harmonize: Annotated[
        Literal["zscore", "center", "none"],
        Option(help="Move each gene to its training mean and spread, its mean only, or not."),
    ] = "zscore",
    keep_overlap: Annotated[bool, Option("--keep-overlap", help="Score the training patients too.")] = False,
    seed: o.Seed = 0,
) -> None:
    """Score the frozen model of an analysis on another cohort."""
    from .. import get, io, tl
    from ._inputs import load_for
    from ._outputs import TableOutput, check_folder

    data = analysis / "data.h5ad"
    if not data.is_file():
        raise FileNotFoundError(f"There is no {data}. Give the folder that `nickbio analyze` wrote.")
    if (out / "signature.json").exists():
        raise ValueError(f"{out} holds an analysis, whose report and results would be lost. Choose another --out.")
    inputs: list[str | Path | None] = [data, expression, samples, probes, platform, counts]
    files = TableOutput("report.html", "results.json", "predictions.csv")
    check_folder(out, files, inputs)
    training = io.read_expression(data)
    signature = get.result(training, "analyze").signature
    adata, mapping = load_for(
        signature,
        expression,
        probes=probes,
        samples=samples,
        platform=platform,
        counts=counts,
        obs_columns=[target, time],
    )
    tl.validate(
        adata,
        target,
        training,
        harmonize=harmonize,
        keep_overlap=keep_overlap,
        probes=mapping,
        scale=scale,
        positive=positive,
        negative=negative,
        time=time,
        horizon=horizon,
        continuous=continuous,
        layer=layer,
        rng=seed,
    )
    files.write(adata, "validate", "predictions", folder=out, inputs=inputs)
