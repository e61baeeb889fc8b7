"""The section on pathways."""

from .. import pl
from ..evaluation import Analysis
from ..evaluation._verdict import ALPHA
from ._blocks import Section, Table, figure, numbers

_N_SHOWN_GENES = 6
_TERMS = {
    "t": "Above 0, the pathway's genes are higher with the positive class (or the one named), a higher risk or a "
    "larger number.",
    "FDR": "The false discovery rate, among all pathways that were tested.",
    "Size": "How many of its genes were used.",
    "Genes": "Those that go most with the pathway's direction. pathways.csv lists all.",
}


def pathways(result: Analysis) -> list[Section]:
    tested, top = result.pathways, result.leading_pathways()
    if tested is None or top is None:
        return []
    n_clear = (tested["fdr"] <= ALPHA).sum()
    finding = f"Of {len(tested):,} pathways tested, {n_clear:,} passed a false discovery rate of {ALPHA:.0%}."
    if not n_clear:
        finding = f"No pathway passed a false discovery rate of {ALPHA:.0%}, so those below may be chance."
    meaning = (
        "A pathway's score in a sample is the mean of its genes' standardised values. Pathways share genes and rise "
        "together, so several may tell of one process, and a name is a hint at that process, not proof of it."
    )
    columns = {"Pathway": top["label"].tolist(), "Collection": top["collection"].tolist()}
    if "class" in top:
        columns["Class"] = top["class"].tolist()
    columns |= {
        "t": numbers(top["statistic"], "+.1f"),
        "FDR": numbers(top["fdr"], ".2g"),
        "Size": numbers(top["n_genes"], ","),
        "Genes": [", ".join(genes.split(", ")[:_N_SHOWN_GENES]) for genes in top["genes"]],
    }
    table = Table(
        "The leading pathways, without near-duplicates of a stronger one.",
        columns,
        ["Pathway", "Collection", "Class", "Genes"],
        "strongest first",
        _TERMS,
        in_full={"Genes": top["genes"].tolist()},
    )
    caption = (
        "Each column is a sample (at most 2,000 are drawn), and each row a pathway's standardised score. The rows were "
        "picked for their link with the outcome, so some pattern appears even by chance."
    )
    return [Section("Pathways", [finding, meaning], figures=[figure(pl.pathways, result, caption)], tables=[table])]
