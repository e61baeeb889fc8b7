"""The sections for results that describe genes and samples."""

from functools import partial

import pandas as pd

from .. import pl
from ..evaluation import (
    BooleanRules,
    Clustering,
    Coexpression,
    Contributions,
    DifferentialExpression,
    Duplicates,
    Enrichment,
    GeneSetTest,
    Predictions,
    PrincipalComponents,
)
from ..genes import readable
from ._blocks import Section, Table, figure, numbers

_BY_P = "smallest p-value first"
_MAX_LISTED_GENES = 12


def differential_expression(result: DifferentialExpression) -> list[Section]:
    tested = result.table.dropna(subset="P.Value")
    top = tested.sort_values("P.Value", kind="stable")
    columns = {"Gene": top.index.tolist()}
    columns |= {name: numbers(values, ".3g") for name, values in top.select_dtypes("number").items()}
    drawn = figure(pl.volcano, result, "One point a gene. Those with the smallest p-values are named.")
    absent = "Such a gene was not tested, or has another name here."
    table = Table("The genes tested.", columns, ["Gene"], _BY_P, absent=absent, of_genes=True)
    return [Section("Differential expression", [result.summary()], figures=[drawn], tables=[table])]


def _first_genes(joined: str) -> str:
    genes = joined.split(", ")
    return ", ".join(genes[:_MAX_LISTED_GENES]) + (", …" if len(genes) > _MAX_LISTED_GENES else "")


def _all_genes(table: pd.DataFrame) -> dict[str, list[str]]:
    return {"Genes": table["genes"].tolist()}


def gene_set_test(result: GeneSetTest) -> list[Section]:
    top = result.table
    columns = {
        "Gene set": top.index.tolist(),
        "Size": numbers(top["NGenes"], ","),
        "Direction": top["Direction"].tolist(),
        "p": numbers(top["PValue"], ".2g"),
        "FDR": numbers(top["FDR"], ".2g"),
        "Genes": [_first_genes(genes) for genes in top["genes"]],
    }
    drawn = figure(pl.enrichment, result, "On the right, each set's size and direction.")
    table = Table("The gene sets tested.", columns, ["Gene set", "Direction", "Genes"], _BY_P, in_full=_all_genes(top))
    return [Section("Changes in gene sets", [result.summary()], figures=[drawn], tables=[table])]


def enrichment(result: Enrichment) -> list[Section]:
    top = result.table
    columns = {"Group": top["group"].tolist()} if result.table["group"].nunique() > 1 else {}
    columns |= {
        "Gene set": top["gene_set"].tolist(),
        "Overlap": numbers(top["overlap"], ","),
        "Set size": numbers(top["set_size"], ","),
        "Expected": numbers(top["expected"], ".1f"),
    }
    among = f"{result.source} among {result.n_universe:,} measured genes"
    if is_tested := top["p_value"].notna().any():
        columns |= {"p": numbers(top["p_value"], ".2g"), "FDR": numbers(top["fdr"], ".2g")}
        paragraphs = [
            f"{(top['fdr'] <= 0.05).sum():,} of {len(top):,} tests pass a false discovery rate of 5%, for {among}."
        ]
        if "target" in result.params:
            paragraphs.append("The p-values test each set's score against the outcome, and not its overlap.")
        else:
            paragraphs.append(
                "Correlated genes fall into the same sets whatever the outcome, so this describes the list and is no "
                "evidence about the outcome."
            )
    else:
        paragraphs = [
            f"These sets describe {among}. A model's top genes fall into pathways even on noise, so there is no test."
        ]
    columns["Genes"] = [_first_genes(genes) for genes in top["genes"]]
    drawn = figure(pl.enrichment, result, "On the right, how many of each set's genes overlap.")
    order = _BY_P if is_tested and "target" not in result.params else "largest excess overlap first"
    table = Table("The gene sets.", columns, ["Group", "Gene set", "Genes"], order, in_full=_all_genes(top))
    return [Section("Gene sets", paragraphs, figures=[drawn], tables=[table])]


def coexpression(result: Coexpression) -> list[Section]:
    table = result.table
    columns = {
        "Pairs": table["population"].tolist(),
        "Sampled": numbers(table["n_pairs"], ","),
        "Mean |r|": numbers(table["mean_abs_r"]),
        "p, t-test": numbers(table["t_test_p"], ".2g"),
        "p, shuffled names": numbers(table["shuffle_p"], ".2g"),
    }
    caption = "Tests are against adjacent pairs, and theirs against a shuffled network."
    drawn = figure(pl.coexpression, result, "On the right, the number of pairs.")
    means = ", and ".join(
        f"{row.mean_abs_r:.3f} for {row.population} genes"
        for row in table[table["kind"].isin(["adjacent", "distant"])].itertuples()
    )
    text = f"Are neighbours in the network more strongly correlated? The mean |r| is {means}."
    return [Section("Co-expression", [text], figures=[drawn], tables=[Table(caption, columns, ["Pairs"])])]


def components(result: PrincipalComponents) -> list[Section]:
    figures = [
        figure(pl.pca, result, f"One point a sample, from {result.n_genes:,} genes."),
        figure(partial(pl.pca, kind="variance"), result, "The share of the variance along each component."),
    ]
    return [Section("Principal components", figures=figures)]


def clustering(result: Clustering) -> list[Section]:
    text = (
        f"The {result.axis} were split into {result.n_clusters} clusters by k-means (β = {result.beta:g}). "
        "It finds clusters in any data: a silhouette near 0 means that they are not separated."
    )
    return [Section("Clusters", [text], figures=[figure(pl.clusters, result, "On the first two components.")])]


def duplicates(result: Duplicates) -> list[Section]:
    pairs = result.table
    if pairs.empty:
        return [Section("Repeated patients", ["No two samples look like the same patient."])]
    text = f"Pairs that look like the same patient, over {result.n_genes:,} genes: {len(result.table):,}."
    columns = {
        "Sample": pairs["sample"].tolist(),
        "Match": pairs["match"].tolist(),
        "Correlation": numbers(pairs["correlation"]),
    }
    return [Section("Repeated patients", [text], tables=[Table("The matched pairs.", columns, ["Sample", "Match"])])]


def boolean_rules(result: BooleanRules) -> list[Section]:
    rules = result.table[result.table["candidate"] == 0]
    counts = rules["status"].value_counts()
    text = (
        f"From {result.n_transitions:,} transitions, one rule fits for {counts.get('unique', 0)} of the "
        f"genes, several for {counts.get('several', 0)} and none for {counts.get('none', 0)}."
    )
    columns = {name.capitalize(): rules[name].tolist() for name in ("gene", "status", "rule")}
    drawn = figure(pl.boolean_network, result, "Each arrow leads from an input to its gene.")
    table = Table("Each gene's first rule, or its nearest miss.", columns, list(columns))
    return [Section("Boolean rules", [text], figures=[drawn], tables=[table])]


def predictions(result: Predictions) -> list[Section]:
    shown = result.table
    columns = {
        name.replace("_", " ").capitalize(): numbers(values) if values.dtype.kind == "f" else values.tolist()
        for name, values in shown.items()
    }
    text = (
        f"A saved model scored {len(result.table):,} samples. {result.n_missing_genes:,} of its genes were "
        f"missing, with {result.weight_lost:.0%} of its weight."
    )
    table = Table(
        "Each sample's score.",
        columns,
        [name for name, kind in zip(columns, shown.dtypes, strict=True) if kind.kind != "f"],
    )
    return [Section("Scored samples", [text], tables=[table])]


def contributions(result: Contributions) -> list[Section]:
    text = (
        f"The score of {result.sample} is the sum of each gene's weight times its distance from the "
        "training mean, and the intercept."
    )
    if result.in_sample:
        text += " This sample trained the signature, so its score is in-sample: a fit, and no prediction."
    drawn = figure(pl.contributions, result, "The genes that move this score most.")
    tables = []
    if result.pathways is not None:
        top = result.pathways.head(20)
        columns = {
            "Pathway": list(map(readable, top["pathway"])),
            "Collection": top["collection"].tolist(),
            "Genes": numbers(top["n_genes"], ","),
            "Contribution": numbers(top["contribution"], "+.3g"),
        }
        caption = "The largest sums by pathway. Pathways overlap, so the sums do not add up to the score."
        tables.append(Table(caption, columns, ["Pathway", "Collection"], "largest first"))
    return [Section("One sample's score", [text], figures=[drawn], tables=tables)]
