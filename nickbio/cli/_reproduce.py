"""`nickbio reproduce`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    import pandas as pd
    from anndata import AnnData

    from ..network import Network

_TITLES = {
    "table1": "Table 1 and Figure 1: co-expression by closeness (the paper's is on wang)",
    "figure2": "Figures 2 and 3: other methods on real and shuffled networks",
    "figure4": "Figure 4: NICK along beta",
    "table3": "Table 3 and Figure 5: NICK on real and shuffled networks",
    "table4": "Table 4 and Figures 6 and 7: AUC by number of genes, with the paper's in brackets",
}
_SHOWN = {
    "table1": ["population", "n_pairs", "mean_abs_r", "paper_mean_abs_r", "shuffle_p"],
    "figure2": ["model", "auc", "null_mean", "rank", "n_networks", "paper"],
    "figure4": ["beta", "auc", "difference", "fdr", "paper"],
    "table3": ["auc", "paper_auc", "null_mean", "paper_null_mean", "rank", "paper_rank", "verdict"],
}


def _chosen(option: str, text: str | None, known: Sequence[str]) -> list[str]:
    names = [name.strip().lower() for name in (text or "").split(",") if name.strip()]
    if unknown := [name for name in names if name not in known]:
        raise ValueError(f"{option} names {unknown[0]!r}. Choose from: {', '.join(known)}.")
    return list(dict.fromkeys(names))


def _at_hand(folder: Path | None, names: list[str], named: list[str]) -> dict[str, Path | None]:
    """The folder of each cohort to run; `None` is the cache."""
    from .. import datasets

    own = {} if folder is None else {path.name.lower(): path for path in folder.iterdir() if path.is_dir()}
    if others := sorted(own[name].name for name in own.keys() - set(names)):
        typer.echo(f"Not cohorts of the paper, so not run: {', '.join(others)}.")
    found = named or [name for name in names if name in own or datasets.is_cached(name)]
    if not found:
        raise FileNotFoundError(
            "None of the paper's cohorts is at hand. Download one with --cohorts wang, or give a folder "
            "with a subfolder for each, holding expression.tsv and samples.tsv. "
            f"Their names are {', '.join(names)}."
        )
    return {name: own.get(name) for name in found}


def _load(name: str, folder: Path | None, network: "Network", probes: str | None) -> "AnnData":
    from .. import datasets, pp
    from ._sources import to_genes

    adata = datasets.cohort(name, folder=folder, check=False)
    pp.log_transform(adata)
    adata = to_genes(adata, network=network)
    if probes is not None and adata.var_names.isin(network.genes).mean() < 0.01:
        adata = to_genes(adata, probes=probes, network=network)
    pp.add_network(adata, network)
    return adata


def _show(title: str, table: "pd.DataFrame") -> None:
    text = table.to_string(index=False, na_rep="-", float_format="{:.3g}".format)
    typer.echo(f"\n{title}\n{text}")


def _brief(part: str, table: "pd.DataFrame") -> "pd.DataFrame":
    if part != "table4":
        return table[["cohort", *_SHOWN[part]]]
    cells = table["auc"].map("{:.3f}".format) + table["paper_auc"].map(" ({:.3f})".format).replace(
        " (nan)", ""
    )
    return (
        table.assign(cell=cells)
        .pivot(index=["cohort", "n_genes"], columns="model", values="cell")
        .reset_index()
    )


def _write(tables: dict[str, list["pd.DataFrame"]], out: Path) -> dict[str, "pd.DataFrame"]:
    import pandas as pd
    from scipy.stats import false_discovery_control

    from .. import io

    joined = {part: pd.concat(pieces, ignore_index=True) for part, pieces in tables.items() if pieces}
    if (sweeps := joined.get("figure4")) is not None:
        # As in the paper, the correction covers every cohort and every beta.
        tested = sweeps["p_value"].notna()
        sweeps.loc[tested, "fdr"] = false_discovery_control(sweeps.loc[tested, "p_value"])
    for part, table in joined.items():
        io.write_table(table, out / f"{part}.csv")
    return joined


def reproduce(
    folder: Annotated[
        Path | None,
        typer.Argument(
            help="A subfolder for each cohort, with expression.* and samples.*.", exists=True, file_okay=False
        ),
    ] = None,
    *,
    network: Annotated[str, typer.Option(help="A network file, or string, biogrid, intact or example.")],
    out: Annotated[Path, typer.Option(help="The folder for the tables and figures.", file_okay=False)],
    probes: Annotated[
        str | None, typer.Option(help="The genes of the probes, for cohorts that lack them.")
    ] = None,
    cohorts: Annotated[
        str | None, typer.Option(help="Run just these, such as wang,pawitan, and download them if need be.")
    ] = None,
    only: Annotated[str | None, typer.Option(help=f"Run just some of {', '.join(_TITLES)}.")] = None,
    permutations: Annotated[int, typer.Option(help="Shuffled networks for NICK.", min=1)] = 50,
    other_permutations: Annotated[
        int,
        typer.Option(
            help="Shuffled networks for the slower PinnacleZ and HyperGene; the paper has 50.", min=1
        ),
    ] = 9,
    repeats: Annotated[int, typer.Option(help="Repeats of the five folds.", min=1)] = 1,
    seed: Annotated[int, typer.Option(help="Seeds the folds and the shuffles.", min=0)] = 0,
    jobs: Annotated[int, typer.Option(help="Workers; -1 uses all cores.")] = -1,
) -> None:
    """Repeat the NICK paper's tables and figures on its cohorts, beside the published ones."""
    import pandas as pd

    from .. import datasets, io
    from ..tl._reproduce import Experiments
    from ._sources import load_network

    known = datasets.manifests("cohort")
    parts = _chosen("--only", only, list(_TITLES)) or list(_TITLES)
    named = _chosen("--cohorts", cohorts, list(known.index))
    folders = _at_hand(folder, list(known.index), named)
    graph = load_network(network)
    out.mkdir(parents=True, exist_ok=True)

    tables: dict[str, list[pd.DataFrame]] = {part: [] for part in parts}
    rows: dict[str, dict[str, Any]] = {
        name: {"status": "not asked for" if named else "not at hand"} for name in known.index
    }
    for name, source in folders.items():
        try:
            adata = _load(name, source, graph, probes)
            outcome = adata.obs["outcome"]
            rows[name] = {"status": "run", "samples": adata.n_obs, "genes": adata.n_vars}
            rows[name] |= {"poor": (outcome == 1).sum(), "good": (outcome == 0).sum()}
            experiments = Experiments(
                adata=adata,
                cohort=name,
                n_permutations=permutations,
                n_other_permutations=other_permutations,
                n_repeats=repeats,
                n_jobs=jobs,
                rng=seed,
            )
            for part in parts:
                typer.echo(f"{name}: {part}", err=True)
                table = getattr(experiments, part)()
                table.insert(0, "cohort", name)
                tables[part].append(table)
                _write(tables, out)
        except (ValueError, OSError) as error:
            # One faulty cohort should not cost the others.
            rows[name] |= {"status": "failed", "error": str(error)}

    overview = pd.DataFrame(rows.values(), columns=["status", "samples", "poor", "good", "genes", "error"])
    overview.insert(0, "cohort", known.index)
    overview.insert(2, "paper_samples", known["paper_samples"].to_numpy())
    io.write_table(overview.convert_dtypes(), out / "cohorts.csv")
    for part, table in _write(tables, out).items():
        _show(_TITLES[part], _brief(part, table))
    _show("Cohorts", overview.drop(columns="error").convert_dtypes().astype("string").fillna("-"))
    typer.echo(f"\nThe full tables and the figures are in {out}.")
    if errors := [f"{name}: {row['error']}" for name, row in rows.items() if "error" in row]:
        raise ValueError("\n".join(errors))
