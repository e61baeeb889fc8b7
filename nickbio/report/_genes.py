"""The sections on the genes of a saved model."""

from dataclasses import replace

import numpy as np
import pandas as pd

from .. import pl
from ..evaluation import Analysis, ShortSignature
from ..evaluation._verdict import ALPHA
from ._blocks import Section, Table, figure, numbers, ranges
from ._prediction import covariates_table, performance, score_columns

_MAX_GENE_ROWS = 50_000
_GENE_TERMS = {
    "t": "The gene's own test against the outcome, allowing for donors and batches. Its sign reads as a weight's does.",
    "FDR": "The false discovery rate of that test, among all genes used.",
    "TCGA z": "The gene's link with death in TCGA, in the cancer that was named or else in all 21 together. Above 0, "
    "more of it goes with earlier death.",
    "Effect": "The weight times the gene's standard deviation: how far the gene moves the score.",
    "Its 95% range": "Of the weight, over models refitted on random halves of the cohort.",
    "Same sign": "The share of those models in which the weight has this sign.",
    "Borrowed": "The part of the weight that came from elsewhere. Where that is most of it, the gene has no range: "
    "refits on this cohort cannot tell how uncertain it is.",
    "Degree": "How many of the genes used it is linked to in the network; with weighted edges, their total weight.",
    "Module": "Of the 100 linked genes with the largest effects, those that connect share a number. 1 is the largest "
    "set.",
}


def _panel_table(result: ShortSignature) -> Table:
    signature, genes = result.signature, result.genes
    caption = "The short signature, fitted on all samples."
    if genes is None:  # formats 1 and 2
        order = (-signature.weight_shares).argsort()
        columns = {"Gene": [signature.genes[k] for k in order]}
        if len(signature.weights) == 1:
            columns["Weight"] = numbers(signature.weights[0, order], "+.3g")
        columns["Share of the model"] = numbers(signature.weight_shares[order], ".1%")
        return Table(caption, columns, ["Gene"], "largest share first", of_genes=True)
    columns = {name.capitalize(): genes[name].tolist() for name in ("gene", "role", "class") if name in genes}
    columns |= {"Weight": numbers(genes["weight"], "+.4g"), "Selected": numbers(genes["selected"], ".0%")}
    terms = {"Selected": "The share of the folds that chose the gene. Where it is low, other genes would do as well."}
    return Table(caption, columns, ["Gene", "Role", "Class"], "strongest marker first", terms, of_genes=True)


def short_signature(result: ShortSignature) -> list[Section]:
    anew = "The genes were chosen anew inside each fold."
    cost = f"The short signature's paired difference from the full model. {anew}"
    figures, tables = [figure(pl.short_signature, result, cost)], [_panel_table(result)]
    if result.sizes is not None:
        caption = (
            f"The cross-validated score of panels of each size, with its 95% interval. {anew} The best score along the "
            "curve is optimistic, since it is picked on the same folds."
        )
        figures.append(figure(pl.panel_sizes, result, caption))
        columns = {"Marker genes": numbers(result.sizes["n_genes"], ",")} | score_columns(result.sizes, result.metric)
        tables.append(Table("Panels of each size, and their paired difference from the full model.", columns))
    if result.covariates is not None:
        tables.append(covariates_table(result, result.covariates))
    platform = (
        "Its threshold and risks hold for the platform that it was trained on. On another, such as qPCR, they need "
        "recalibration on patients whose outcome is known."
    )
    sections = [Section("Short signature", [*result.findings(), platform], figures=figures, tables=tables)]
    for part in performance(result.performance) if result.performance else []:
        figures = [replace(one, file_name=f"panel_{one.file_name}") for one in part.figures]
        sections.append(replace(part, title=f"Short signature: {part.title.lower()}", figures=figures))
    return sections


def _fixed_point(values: pd.Series) -> str:
    """The same decimals for a whole column, enough for three digits of a typical one among its largest values."""
    typical = values.abs().nlargest(1000).median()
    return f"+.{int(np.clip(2 - np.floor(np.log10(typical)), 0, 12)) if typical > 0 else 3}f"


def _gene_table(effects: pd.DataFrame, universe: pd.Series, *, with_network: bool) -> Table:
    top = effects if len(effects) <= _MAX_GENE_ROWS else effects.drop_duplicates("gene")
    columns = {"Gene": top["gene"].tolist(), "Rank": numbers(top.index + 1, "d")}
    if top["class"].nunique() > 1:
        columns["Class"] = top["class"].tolist()
    order = "largest effect first"  # in formats 1 and 2
    if "statistic" in top:
        order = "best marker first"
        columns |= {"t": numbers(top["statistic"], "+.1f"), "p": numbers(top["p_value"], ".2g")}
        columns["FDR"] = numbers(top["fdr"], ".2g")
    if "tcga_z" in top:
        columns["TCGA z"] = numbers(top["tcga_z"], "+.1f")
    form = _fixed_point(top["weight"])
    columns |= {
        "Effect": numbers(top["effect"], _fixed_point(top["effect"])),
        "Weight": numbers(top["weight"], form),
        "Its 95% range": ranges(top["weight_low"], top["weight_high"], form),
        "Same sign": numbers(top["same_sign"], ".0%"),
    }
    if "borrowed" in top:
        columns["Borrowed"] = numbers(top["borrowed"].where(top["borrowed"] != 0), form)
    if with_network:
        columns["Degree"] = numbers(top["degree"], ".4g")
        columns["Module"] = [str(module or "") for module in top["module"].tolist()]
    caption = "The genes of the saved model" + ("." if top is effects else ", each in its first row of genes.csv.")
    if unused := universe[~universe.isin(top["gene"])].tolist():
        caption += f" Empty rows are the {len(unused):,} genes that it gave no weight."
        columns = {name: cells + (unused if name == "Gene" else [""] * len(unused)) for name, cells in columns.items()}
    absent = "Such a gene was not measured, was left out before modelling (see above), or has another name here."
    return Table(caption, columns, ["Gene", "Class"], order, _GENE_TERMS, absent, of_genes=True)


def _modules_table(names: pd.DataFrame, genes: pd.DataFrame) -> Table:
    members = genes[genes["module"] > 0].drop_duplicates("gene").groupby("module")["gene"].agg(", ".join)
    columns = {
        "Module": numbers(names["module"], "d"),
        "Pathway": names["label"].tolist(),
        "In the pathway": [f"{row.n_shared} of {row.n_genes}" for row in names.itertuples()],
        "Genes": members[names["module"]].tolist(),
    }
    caption = "The modules that have a pathway's name. It describes their genes, and is no test against the outcome."
    return Table(caption, columns, ["Pathway", "In the pathway", "Genes"], order=None)


def genes(result: Analysis) -> Section:
    paragraphs = ["Another cohort would rank these genes differently: read the lists as leads, not as causes."]
    if result.genes is not None and "fdr" in result.genes:
        n_clear = result.genes.loc[result.genes["fdr"] <= ALPHA, "gene"].nunique()
        paragraphs.insert(
            0,
            "A marker goes with the outcome by itself, whereas a weight is a gene's part in the model, which "
            "correlated genes share. The table ranks markers, by their t with a discount for genes that vary little. "
            f"At a false discovery rate of {ALPHA:.0%}, {n_clear:,} of its genes passed.",
        )
    spread = "Dots are the saved model. Bars cover 95% of the models refitted on random halves of the cohort."
    figures = [figure(pl.weights, result, spread)]
    if result.edges is not None:
        links = "The model favours linked genes, so modules appear even by chance."
        if result.beta == 0:
            links = "The model did not use these links."
        ring = f"A larger dot is a larger effect, and a band joins a module. {links}"
        figures.append(figure(pl.subnetwork, result, ring))
    tables = [_gene_table(result.genes, result.universe["gene"], with_network=result.edges is not None)]
    if result.module_names is not None and len(result.module_names):
        tables.append(_modules_table(result.module_names, result.genes))
    return Section("Genes", paragraphs, figures=figures, tables=tables)
