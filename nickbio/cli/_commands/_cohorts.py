"""`nickbio cohorts`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from ..._errors import ArgumentError
from .. import _options as o
from .._command import Without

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
    raise ArgumentError(f"The cohorts are {sources}. Give two or more different ones.")


def cohorts(
    source: Annotated[list[str], Argument(metavar="EXPRESSION", help="Two or more cohorts, each as for `analyze`.")],
    data: Annotated[o.Source, Without({"platform", "counts"})],
    outcome: o.Outcome,
    networks: o.Networks,
    preparation: o.Preparation,
    folds: Annotated[o.Folds, Without({"groups", "batch", "n_repeats"})],
    run: o.Run,
    *,
    out: o.Folder,
    force: o.Force = False,
    target: Annotated[list[str], Option(help=f"The column to predict. {_EACH}")],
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
    import anndata

    from ... import get, pp, tl
    from ...get._steps import step_notes
    from ...samples._design._cohorts import share_design
    from ...samples._shared_outcome import share_outcome
    from ...samples._target import Target
    from .._cluster import running
    from .._inputs import prepare
    from .._networks import chosen_key, one_network, shared_network
    from .._outputs import Output, write_result
    from .._sources import load_expression

    labels, inputs = _labels(source), [*source, *(samples or []), *(probes or []), *networks.files]
    output = Output("cohorts", out, ["cohorts.html", "cohorts.json", "cohorts.csv", "signature.json"], inputs, force)
    options = {
        "--target": target,
        "--time": time,
        "--samples": samples,
        "--probes": probes,
        "--groups": groups,
        "--batch": batch,
        "--positive": positive,
        "--negative": negative,
    }
    settings = (_for_each(values, option, len(labels)) for option, values in options.items())
    graph = one_network(networks)
    parts, targets, notes, designs = {}, [], [], []
    for label, path, column, follow_up, table, mapping, donor, plate, *levels in zip(
        labels, source, *settings, strict=True
    ):
        design = o.Folds(groups=donor, batch=plate)
        columns = [column, *o.time_names(follow_up), *design.columns]
        part = load_expression(path, samples=table, obs_columns=columns, **data.keywords())
        part = prepare(part, graph, probes=mapping, **preparation.keywords())
        parts[label] = part
        named = dict(zip(("positive", "negative"), levels, strict=True))
        targets.append(Target(**outcome.keywords() | {"target": column, "time": follow_up} | named))
        notes += [note.of(label) for note in step_notes(part, without=["add_network"])]
        designs.append((part.obs.copy(), design.keywords("protocol") | {"ignored": [column, follow_up]}))
    shared, decided = share_outcome(parts, targets)
    design_keywords, design_notes = share_design(parts, shared, designs, o.comma_separated(folds.biology))
    adata = anndata.concat(parts, label="cohort", index_unique="-")
    for note in [*notes, *decided, *design_notes]:
        get.record_step(adata, "cohort", note)
    if graph is None and chosen_key(networks) is None:
        graph = shared_network(parts, adata.var_names)
    if graph is not None:
        pp.add_network(adata, graph)
    with running(run) as keywords:
        keywords |= asdict(shared) | folds.keywords("biology") | design_keywords
        keywords["network_key"] = chosen_key(networks)
        if preparation.scale == "ranks":
            keywords["scale"] = "ranks"
        tl.leave_one_cohort_out(adata, cohort="cohort", n_permutations=n_permutations, **keywords)
    write_result(adata, "leave_one_cohort_out", "table", output, get.result(adata, "leave_one_cohort_out").signature)
