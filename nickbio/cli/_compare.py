"""`nickbio compare`."""

from typing import Annotated, Literal

from typer import Option

from . import _options as o

_MODELS = (
    "Names, as A,B; differences are from the first. Of: svm, nick, nick_tuned, spectral, netprop, hypergene, "
    "pinnaclez, svm_poly, knn, cluster, adaboost, naive_bayes, ridge."
)


def compare(
    expression: o.Expression,
    *,
    target: o.Target,
    network: o.Network = None,
    out: o.Folder,
    models: Annotated[str, Option(help=_MODELS)] = "svm,nick",
    select: Annotated[int | None, Option(min=1, help="How many genes each model keeps, by t-test in the fold.")] = None,
    scheme: Annotated[Literal["kfold", "random", "holdout", "loo"], Option(help="How samples are split.")] = "kfold",
    folds: Annotated[int, Option(min=2, help="The number of folds.")] = 5,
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
    repeats: o.Repeats = None,
    protocol: o.Protocol = "default",
    seed: o.Seed = 0,
    jobs: o.Jobs = -1,
    scheduler: o.Scheduler = None,
) -> None:
    """Cross-validate several models on identical folds."""
    from .. import tl
    from ._cluster import running_on
    from ._inputs import group_column, names_in, optional_network, prepare
    from ._outputs import TableOutput, check_folder
    from ._sources import load_expression

    inputs = [expression, samples, probes, platform, counts, network, names]
    files = TableOutput("comparison.html", "comparison.json", "comparison.csv")
    check_folder(out, files, inputs)
    columns = [target, time, groups]
    adata = load_expression(expression, samples=samples, platform=platform, counts=counts, obs_columns=columns)
    graph = optional_network(
        network, min_score=min_score, weighted=weighted, organism=organism, evidence=evidence, names=names
    )
    adata = prepare(adata, graph, probes=probes, collapse=collapse, scale=scale, layer=layer)
    with running_on(scheduler):
        tl.compare(
            adata,
            target,
            names_in(models),
            select=select,
            scheme=scheme,
            n_folds=folds,
            n_repeats=repeats,
            protocol=protocol,
            positive=positive,
            negative=negative,
            time=time,
            horizon=horizon,
            continuous=continuous,
            groups=group_column(groups),
            n_jobs=jobs,
            rng=seed,
        )
    files.write(adata, "compare", "table", folder=out, inputs=inputs)
