"""`nickbio compare`."""

from typing import Annotated, Literal

from typer import Option

from .. import _options as o

_MODELS = f"Names, as A,B, {o.MODEL_NAMES} Differences are from the first. By default svm,nick."


def compare(
    data: o.Source,
    outcome: o.Outcome,
    networks: o.Networks,
    preparation: o.Preparation,
    folds: o.Folds,
    run: o.Run,
    *,
    out: o.Folder,
    force: o.Force = False,
    models: Annotated[list[str] | None, Option(help=_MODELS)] = None,
    select: Annotated[int | None, Option(min=1, help="How many genes each model keeps, by t-test in the fold.")] = None,
    scheme: Annotated[Literal["kfold", "random", "holdout", "loo"], Option(help="How samples are split.")] = "kfold",
    n_folds: Annotated[int, Option("--folds", min=2, help="The number of folds.")] = 5,
) -> None:
    """Cross-validate several models on identical folds."""
    from ... import tl
    from .._cluster import running
    from .._inputs import prepare
    from .._networks import chosen_key, one_network
    from .._outputs import Output, write_result
    from .._sources import load_expression

    inputs = data.files + preparation.files + networks.files
    output = Output("compare", out, ["comparison.html", "comparison.json", "comparison.csv"], inputs, force)
    adata = load_expression(**data.keywords(), obs_columns=outcome.columns + folds.columns)
    adata = prepare(adata, one_network(networks), **preparation.keywords())
    with running(run) as keywords:
        keywords |= outcome.keywords() | folds.keywords()
        if models:
            keywords["models"] = o.comma_separated(models)
        tl.compare(adata, network_key=chosen_key(networks), select=select, scheme=scheme, n_folds=n_folds, **keywords)
    write_result(adata, "compare", "table", output)
