"""`nickbio cohorts`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Context, Option

from ..._errors import ArgumentError
from ..._progress import logger
from .. import _options as o
from .._command import Without
from ._validate import CohortList

_EACH = "Give it once for all cohorts, or once for each in their order."
_FOUND = "- to have it found, or `none`."


def _for_each(values: list[Any] | None, option: str, n_cohorts: int) -> list[Any]:
    values = values or [None]
    if len(values) not in (1, n_cohorts):
        raise ArgumentError(f"{option} is given {len(values)} times for {n_cohorts} cohorts. {_EACH}")
    return [None if str(value) == "-" else value for value in values] * (n_cohorts // len(values))


def _labels(sources: list[str]) -> list[str]:
    """The file names if they differ, or else the folders', or else the whole paths."""
    stems, folders = [Path(s).name.split(".")[0] for s in sources], [Path(s).parent.name for s in sources]
    for labels in (stems, folders, sources):
        if len(set(labels)) == len(sources) > 1:
            return labels
    raise ArgumentError(f"The cohorts are {sources}. Give two or more different ones, or a list with --cohorts.")


def cohorts(
    ctx: Context,
    data: Annotated[o.Source, Without({"platform", "counts"})],
    outcome: o.Outcome,
    networks: o.Networks,
    preparation: o.Preparation,
    folds: Annotated[o.Folds, Without({"groups", "batch", "n_repeats"})],
    run: o.Run,
    *,
    source: Annotated[
        list[str] | None, Argument(metavar="EXPRESSION", help="Two or more cohorts, each as for `analyze`.")
    ] = None,
    cohorts: CohortList = None,
    out: o.Folder,
    force: o.Force = False,
    target: Annotated[list[str] | None, Option(help=f"The column to predict. {_EACH}")] = None,
    positive: Annotated[list[str] | None, Option(help=f"The positive level, or - to have it told. {_EACH}")] = None,
    negative: Annotated[list[str] | None, Option(help=f"The negative level, or - to have it told. {_EACH}")] = None,
    time: Annotated[list[str] | None, Option(help=f"The column of follow-up times. {_EACH}")] = None,
    samples: Annotated[list[Path] | None, Option(help=f"A sample table, or - for none. {_EACH}")] = None,
    probes: Annotated[list[str] | None, Option(help=f"A probe table, or - for none. {_EACH}")] = None,
    groups: Annotated[list[str] | None, Option(help=f"The patient column, {_FOUND} {_EACH}")] = None,
    batch: Annotated[list[str] | None, Option(help=f"The batch column, {_FOUND} {_EACH}")] = None,
    n_permutations: o.Permutations = None,
) -> None:
    """Score each cohort by a model of the others, and save the model of all.

    The cohorts share one network: --network, that of their .h5ad files, or else the built-in STRING.
    With --scale ranks the saved model can score a single patient.
    """
    from ... import get, pp, tl
    from ...samples._named_cohorts import in_cohort
    from ...tl._join import joined
    from .._cluster import running
    from .._cohort_list import Row, read_cohort_list
    from .._inputs import prepare
    from .._networks import chosen_key, one_network
    from .._outputs import Output, write_result
    from .._sources import load_expression

    if cohorts is not None and source:
        raise ArgumentError(f"The cohorts are given in {cohorts}, and as {source[0]} too. Keep one of the two.")
    if cohorts is None:
        rows = [Row(name, {"source": path}) for name, path in zip(_labels(source or []), source or [], strict=True)]
    else:
        rows = read_cohort_list(cohorts, ctx)
    if cohorts is None and not target:
        ctx.fail("Missing option '--target'.")
    options = {"target": target, "time": time, "samples": samples, "probes": probes, "groups": groups}
    options |= {"batch": batch, "positive": positive, "negative": negative}
    for key, values in options.items():
        for row, value in zip(rows, _for_each(values, f"--{key}", len(rows)), strict=True):
            row.options.setdefault(key, value)
    taken = {*vars(data), *vars(outcome), *vars(preparation), *vars(folds)}
    if unused := sorted({key for row in rows for key in row.options} - taken):
        logger.info("The list's %s only apply to nickbio validate.", ", ".join(unused).replace("rng", "seed"))
    inputs = [cohorts, *(path for row in rows for path in row.files), *preparation.files, *networks.files]
    output = Output("cohorts", out, ["cohorts.html", "cohorts.json", "cohorts.csv", "signature.json"], inputs, force)
    graph = one_network(networks)
    parts, settings = {}, {}
    for row in rows:
        own, design = row.over(outcome), row.over(folds)
        with in_cohort(row.name):
            columns = [*own.columns, *design.columns]
            parts[row.name] = load_expression(obs_columns=columns, **row.over(data).keywords())
            get.column(parts[row.name], own.target)
        settings[row.name] = own.keywords() | design.keywords()
    for row in rows:
        with in_cohort(row.name):
            prepare(parts[row.name], graph, **row.over(preparation).keywords())
    has_own = graph is None and chosen_key(networks) is None
    adata, described = joined(parts, settings, ["network"] if has_own else [])
    if graph is not None:
        pp.add_network(adata, graph)
    with running(run) as keywords:
        keywords |= described | {"protocol": folds.protocol, "network_key": chosen_key(networks)}
        if all(row.over(preparation).scale == "ranks" for row in rows):
            keywords["scale"] = "ranks"
        tl.leave_one_cohort_out(adata, n_permutations=n_permutations, **keywords)
    write_result(adata, "leave_one_cohort_out", "table", output, get.result(adata, "leave_one_cohort_out").signature)
