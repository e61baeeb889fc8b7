"""Rebuild the table of gene ids in nickbio/genes/data from HGNC's and MGI's tables.

    python scripts/make_gene_table.py hgnc_entries.tsv mgi_entries.tsv mouse_entrez.tsv

The first is a custom download from HGNC with the columns in `HGNC_COLUMNS`. The second has MGI's `ID`, `symbol` and
`ensembl` for each mouse gene, and the third a mouse `symbol` and its `entrez`. The README beside the table says
where they came from; update its date.
"""

import argparse
import zipfile
from pathlib import Path

import pandas as pd

TABLE = Path(__file__).parents[1] / "nickbio" / "genes" / "data" / "genes.zip"
HGNC_COLUMNS = {
    "Approved symbol": "symbol",
    "Previous symbols": "previous",
    "Alias symbols": "alias",
    "Ensembl gene ID": "ensembl",
    "NCBI Gene ID(supplied by NCBI)": "entrez",
    "UniProt ID(supplied by UniProt)": "uniprot",
    "Mouse genome database ID(supplied by MGI)": "mgi",
}


def listed(cells: pd.Series) -> pd.Series:
    """Give one row for each id in cells such as "A, B"."""
    ids = cells.str.split(",").explode().str.strip()
    return ids[ids != ""]


def unambiguous(ids: pd.Series, taken: set[str]) -> pd.Series:
    """Join each gene's ids, without those that another gene has too, in any letter case."""
    folded = ids.str.upper()
    n_genes = pd.Series(ids.index, index=ids.index).groupby(folded.to_numpy()).transform("nunique")
    kept = ids[(n_genes == 1) & ~folded.isin(taken) & ~ids.str.contains(r"\s")]
    return kept.groupby(level=0).agg(" ".join)


def orthologues(human: pd.DataFrame, mouse: pd.DataFrame) -> pd.Series:
    """Give each human gene's one mouse gene. Within a family, only genes of the same name are a pair."""
    pairs = listed(human["mgi"]).str.removeprefix("MGI:")
    pairs = pairs[pairs.isin(mouse.index)]
    in_family = pairs.index.duplicated(keep=False) | pairs.duplicated(keep=False)
    names = human.loc[pairs.index, "symbol"].str.upper(), mouse.loc[pairs, "mouse_symbol"].str.upper()
    return pairs[~in_family | (names[0].to_numpy() == names[1].to_numpy())]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("hgnc", type=Path)
    parser.add_argument("mgi", type=Path)
    parser.add_argument("mouse_entrez", type=Path)
    paths = vars(parser.parse_args()).values()
    hgnc, mgi, entrez = (pd.read_csv(path, sep="\t", dtype=str, na_filter=False) for path in paths)

    human = hgnc[hgnc["Status"] == "Approved"].rename(columns=HGNC_COLUMNS)
    table, taken = human[["symbol"]].copy(), set(human["symbol"].str.upper())
    for kind in ("previous", "alias"):
        table[kind] = unambiguous(listed(human[kind]), taken)
        taken |= set(listed(human[kind]).str.upper())
    for kind in ("ensembl", "entrez", "uniprot"):
        table[kind] = unambiguous(listed(human[kind]), set())

    mgi = mgi.set_index("ID")
    symbols = mgi["symbol"].groupby(level=0).first().drop_duplicates(keep=False)
    mouse = symbols.to_frame("mouse_symbol").assign(mouse_ensembl=unambiguous(listed(mgi["ensembl"]), set()))
    pairs = orthologues(human, mouse)
    table = table.join(mouse.loc[pairs].set_axis(pairs.index))
    mouse_only = mouse.drop(pairs).dropna().sort_values("mouse_symbol")
    genes = pd.concat([table, mouse_only], ignore_index=True)
    entrez = entrez[~entrez["symbol"].duplicated(keep=False) & ~entrez["entrez"].duplicated(keep=False)]
    genes["mouse_entrez"] = genes["mouse_symbol"].map(entrez.set_index("symbol")["entrez"])
    with zipfile.ZipFile(TABLE, "w") as archive:
        for name, cells in genes.fillna("").items():
            # A ZipInfo has a fixed date, so the same sources give the same bytes.
            archive.writestr(zipfile.ZipInfo(f"{name}.txt"), "\n".join(cells), zipfile.ZIP_DEFLATED, 9)
    print(f"{len(table):,} human genes, {len(pairs):,} with an orthologue; {len(mouse_only):,} other mouse genes")


if __name__ == "__main__":
    main()
