"""`nickbio analyze`."""

from typing import Annotated, Literal

from typer import Option

from . import _options as o


def analyze(
    expression: o.Expression,
    *,
    target: o.Target,
    network: o.Network = None,
    out: o.Folder,
    samples: o.Samples = None,
    probes: o.Probes = None,
    platform: o.Platform = None,
    counts: o.Counts = None,
    layer: o.Layer = None,
    scale: o.Scale = None,
    collapse: o.Collapse = "mean",
    min_score: o.MinScore = None,
    weighted: o.Weighted = False,
    organism: o.Organism = None,
    evidence: o.Evidence = None,
    names: o.Names = None,
    positive: o.Positive = None,
    negative: o.Negative = None,
    time: o.Time = None,
    horizon: o.Horizon = None,
    continuous: o.Continuous = False,
    groups: o.Groups = None,
    covariates: Annotated[str | None, Option(help="Columns, as A,B: what does expression add to them?")] = None,
    batch: Annotated[str | None, Option(help="A batch column to check for confounding.")] = None,
    controls: Annotated[
        bool, Option("--controls", help="Add shuffled outcomes, random gene sets and stability.")
    ] = False,
    signature_size: Annotated[int | None, Option(min=1, help="Also fit a signature of this many genes.")] = None,
    permutations: o.Permutations = None,
    null: Annotated[Literal["shuffle", "degree", "rewire"], Option(help="The kind of random network.")] = "shuffle",
    early_stop: Annotated[bool, Option(help="Stop once 20 random networks have done as well as the real one.")] = True,
    repeats: o.Repeats = None,
    protocol: o.Protocol = "default",
    seed: o.Seed = 0,
    jobs: o.Jobs = -1,
    scheduler: o.Scheduler = None,
) -> None:
    """Fit and validate a model, and test whether the network helps."""
    from .. import tl
    from ._cluster import running_on
    from ._inputs import group_column, names_in, optional_network, prepare, require_network
    from ._outputs import ANALYSIS_FILES, check_folder, write_analysis
    from ._sources import load_expression

    inputs = [expression, samples, probes, platform, counts, network, names]
    check_folder(out, ANALYSIS_FILES, inputs)
    columns = [target, time, groups, batch, *names_in(covariates)]
    adata = load_expression(expression, samples=samples, platform=platform, counts=counts, obs_columns=columns)
    graph = optional_network(
        network, min_score=min_score, weighted=weighted, organism=organism, evidence=evidence, names=names
    )
    adata = prepare(adata, graph, probes=probes, collapse=collapse, scale=scale, layer=layer)
    require_network(adata)
    with running_on(scheduler):
        tl.analyze(
            adata,
            target,
            protocol=protocol,
            n_permutations=permutations,
            n_repeats=repeats,
            null=null,
            early_stop=early_stop,
            covariates=names_in(covariates),
            batch=batch,
            controls=controls,
            signature_size=signature_size,
            positive=positive,
            negative=negative,
            time=time,
            horizon=horizon,
            continuous=continuous,
            groups=group_column(groups),
            n_jobs=jobs,
            rng=seed,
        )
    write_analysis(adata, out, inputs)
