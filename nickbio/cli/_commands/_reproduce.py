"""`nickbio reproduce`."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from ..._errors import InputError
from .. import _options as o
from .._console import say

if TYPE_CHECKING:
    import pandas as pd
    from anndata import AnnData

    from ...network import Network

_TITLES = {
    "table1": "Table 1 and Figure 1: co-expression by closeness (the paper's is on wang)",
    "figure2": "Figures 2 and 3: other methods on real and shuffled networks",
    "figure4": "Figure 4: NICK along beta",
    "table3": "Table 3 and Figure 5: NICK on real and shuffled networks",
    "table4": "Table 4 and Figures 6 and 7: AUC by number of genes, with the paper's in brackets",
}
_SHOWN = {
    "table1": ["population", "n_pairs", "mean_abs_r", "paper_mean_abs_r", "shuffle_p"],
    "figure2": ["model", "auc", "baseline_auc", "null_mean", "rank", "n_networks", "paper"],
    "figure4": ["beta", "auc", "difference", "fdr", "paper"],
    "table3": ["auc", "paper_auc", "null_mean", "paper_null_mean", "rank", "paper_rank", "verdict"],
}
_FOLDER = "A folder with a subfolder for each cohort, such as vantveer, holding expression.* and samples.*."


def _chosen(option: str, given: list[str] | None, known: Sequence[str]) -> list[str]:
    names = [name.lower() for name in o.comma_separated(given)]
    if unknown := [name for name in names if name not in known]:
        raise InputError(f"{option} names {unknown[0]!r}. Choose from: {', '.join(known)}.")
    return list(dict.fromkeys(names))


def _at_hand(folder: Path | None, names: list[str], named: list[str]) -> dict[str, Path | None]:
    """The folder of each cohort to run; `None` is the cache."""
    from ... import datasets

    own = {} if folder is None else {path.name.lower(): path for path in folder.iterdir() if path.is_dir()}
    if others := sorted(own[name].name for name in own.keys() - set(names)):
        say(f"Not cohorts of the paper, so not run: {', '.join(others)}.")
    found = named or [name for name in names if name in own or datasets.is_cached(name)]
    if not found:
        raise FileNotFoundError(
            "None of the paper's cohorts is at hand. Download one with --cohorts wang, or give a folder "
            "with a subfolder for each, holding expression.tsv and samples.tsv. "
            f"Their names are {', '.join(names)}."
        )
    return {name: own.get(name) for name in found}


def _load(name: str, folder: Path | None, network: "Network", probes: str | None) -> "AnnData":
    from ... import datasets, io
    from .._inputs import prepare

    adata = datasets.cohort(name, folder=folder, check=False)
    has_genes = io.probe_genes(adata.var) is not None or adata.var_names.isin(network.genes).mean() > 0.05
    return prepare(adata, network, probes=None if has_genes else probes)


def _counts(adata: "AnnData") -> dict[str, int]:
    poor, good = ((adata.obs["outcome"] == level).sum() for level in (1, 0))
    return {"samples": adata.n_obs, "poor": poor, "good": good, "genes": adata.n_vars}


def _joined(found: dict[str, dict[str, "pd.DataFrame"]], part: str) -> "pd.DataFrame":
    import pandas as pd
    from scipy.stats import false_discovery_control

    pieces = {cohort: tables[part] for cohort, tables in found.items()}
    table = pd.concat(pieces, names=["cohort"]).reset_index("cohort").reset_index(drop=True)
    if part == "figure4":
        # As in the paper, the correction covers every cohort and every beta.
        tested = table["p_value"].notna()
        table.loc[tested, "fdr"] = false_discovery_control(table.loc[tested, "p_value"])
    return table


def _show(part: str, table: "pd.DataFrame") -> None:
    if part == "table4":
        paper = table["paper_auc"].map(" ({:.3f})".format).where(table["paper_auc"].notna(), "")
        table = table.assign(cell=table["auc"].map("{:.3f}".format) + paper)
        table = table.pivot(index=["cohort", "n_genes"], columns="model", values="cell").reset_index()
    elif part == "cohorts":
        table = table.drop(columns="error").astype("string").fillna("-")
    else:
        table = table[["cohort", *_SHOWN[part]]]
    text = table.to_string(index=False, na_rep="-", float_format="{:.3g}".format)
    say(f"\n{_TITLES.get(part, 'The cohorts')}\n{text}")


def reproduce(
    folder: Annotated[Path | None, Argument(help=_FOLDER, exists=True, file_okay=False)] = None,
    *,
    networks: o.Networks,
    run: o.Run,
    out: o.Folder,
    force: o.Force = False,
    probes: Annotated[str | None, Option(help="A table from probe to gene, for cohorts without one.")] = None,
    cohorts: Annotated[list[str] | None, Option(help="Run just these, as A,B; download them if need be.")] = None,
    only: Annotated[list[str] | None, Option(help=f"Run just some of {','.join(_TITLES)}.")] = None,
    n_permutations: Annotated[int, Option("--permutations", min=1, help="Shuffled networks for NICK.")] = 50,
    other_permutations: Annotated[
        int, Option(min=1, help="Shuffled networks for the slower PinnacleZ and HyperGene; the paper has 50.")
    ] = 9,
    n_repeats: Annotated[int, Option("--repeats", min=1, help="Repeats of the five folds.")] = 1,
) -> None:
    """Repeat the NICK paper's tables and figures on its cohorts, beside the published ones."""
    import pandas as pd

    from ... import datasets, io
    from ...pl._paper import figure_writers
    from ...tl._reproduce import Experiments
    from .._cluster import running
    from .._networks import required_network
    from .._outputs import Output, Writer

    known = datasets.manifests("cohort")
    parts = _chosen("--only", only, list(_TITLES)) or list(_TITLES)
    named = _chosen("--cohorts", cohorts, list(known.index))
    folders = _at_hand(folder, list(known.index), named)
    names = [f"{part}.csv" for part in (*parts, "cohorts")]
    names += [path.name for cohort in folders for path in out.glob(f"{cohort}_figure[2-7]*.png")]
    output = Output("reproduce", out, names, [*networks.files, probes], force)
    graph = required_network(networks)

    absent = "not asked for" if named else "not at hand"
    rows: dict[str, dict[str, Any]] = {name: {"status": absent} for name in known.index}
    found: dict[str, dict[str, pd.DataFrame]] = {}
    figures: dict[str, Writer] = {}
    with running(run) as keywords:
        for name, source in folders.items():
            say(f"Cohort {name}", err=True)
            try:
                experiments = Experiments(
                    adata=_load(name, source, graph, probes),
                    cohort=name,
                    n_permutations=n_permutations,
                    n_other_permutations=other_permutations,
                    n_repeats=n_repeats,
                    **keywords,
                )
                found[name] = {part: getattr(experiments, part)() for part in parts}
            except (ValueError, OSError) as error:
                # One faulty cohort should not cost the others.
                rows[name] = {"status": "failed", "error": str(error)}
            else:
                rows[name] = {"status": "run", **_counts(experiments.adata)}
                figures |= figure_writers(name, experiments.results, found[name].get("table4"))

    if found:
        columns = ["status", "samples", "poor", "good", "genes", "error"]
        overview = pd.DataFrame(rows.values(), known.index.rename("cohort"), columns)
        overview.insert(1, "paper_samples", known["paper_samples"])
        tables = {part: _joined(found, part) for part in parts}
        tables["cohorts"] = overview.reset_index().convert_dtypes()
        for part, table in tables.items():
            _show(part, table)
        writers = {f"{part}.csv": partial(io.write_table, table) for part, table in tables.items()}
        output.write({**writers, **figures})
        say(f"\nThe full tables and the figures are in {out}.")
    if errors := [f"{name}: {row['error']}" for name, row in rows.items() if "error" in row]:
        raise InputError("\n".join(errors))
