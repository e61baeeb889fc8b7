import itertools

import anndata
import numpy as np
import pandas as pd
import pytest

import nickbio as nb

IDS = {
    "symbol": ["MYC", "TP53"],
    "entrez": ["4609", "7157"],
    "ensembl": ["ENSG00000136997", "ENSG00000141510"],
}


def one_sample(genes):
    return anndata.AnnData(pd.DataFrame([np.arange(len(genes), dtype=float)], index=["s"], columns=genes))


@pytest.mark.parametrize(("source", "to"), list(itertools.permutations(IDS, 2)))
def test_any_kind_to_any_other(source, to, tmp_path):
    headers = ["HGNC symbol", "NCBI gene (formerly Entrezgene) ID", "Gene stable ID"]
    pd.DataFrame(IDS).set_axis(headers, axis=1).to_csv(tmp_path / "mart.csv", index=False)
    sources = {"symbol": "Ensembl_HGNC_symbol", "entrez": "Ensembl_HGNC_entrez_id", "ensembl": "Ensembl_gene"}
    rows = [f"9606.P{i}\t{gene}\t{sources[kind]}\n" for kind in IDS for i, gene in enumerate(IDS[kind])]
    (tmp_path / "aliases.txt").write_text("#string_protein_id\talias\tsource\n" + "".join(rows))
    for mapping in (
        tmp_path / "mart.csv",
        tmp_path / "aliases.txt",
        dict(zip(IDS[source], IDS[to], strict=True)),
    ):
        translated = nb.pp.translate_genes(one_sample(IDS[source][::-1]), mapping, to=to)
        assert translated.to_df().iloc[0].to_dict() == dict(zip(IDS[to], [1, 0], strict=True))


def test_versions_merges_and_losses_are_reported():
    adata = one_sample(["ENSG000001.12", "ENSG000002", "ENSG000003", "ENSG000004"])
    table = pd.DataFrame(
        {
            "id": ["ENSG000001", "ENSG000002", "ENSG000003", "ENSG000003", "ENSG000004"],
            "entrez": [7, 7, 8, 9, None],
        }
    )
    translated = nb.pp.translate_genes(adata, table, to="entrez")
    assert translated.to_df().iloc[0].to_dict() == {"7": 0.5}
    assert nb.get.steps(translated)["detail"].iloc[-1] == (
        "2 of 4 ids matched, giving 1 Entrez ids. 1 have no translation, such as ENSG000004. "
        "1 have several, and are left out."
    )


def test_a_table_that_cannot_serve_is_explained():
    with pytest.raises(ValueError, match=r"data have Trp53.*has MYC"):
        nb.pp.translate_genes(one_sample(["Trp53"]), pd.DataFrame(IDS))
    with pytest.raises(ValueError, match=r"No column .* Ensembl ids"):
        nb.pp.translate_genes(one_sample(["TP53"]), pd.DataFrame(IDS).iloc[:, :2], to="ensembl")


@pytest.mark.parametrize(("source", "to"), list(itertools.product(IDS, repeat=2)))
def test_human_genes_need_no_table(source, to):
    translated = nb.pp.translate_genes(one_sample([*IDS[source], "unknown"]), to=to)
    assert translated.to_df().loc["s"].to_dict() == {IDS[to][0]: 0, IDS[to][1]: 1}


@pytest.mark.parametrize("ids", [["1007_s_at", "1053_at"], ["1", "2", "3"], ["CG1234", "CG5678"]])
def test_ids_outside_the_built_in_table_ask_for_one(ids):
    with pytest.raises(ValueError, match="`mapping`"):
        nb.pp.translate_genes(one_sample(ids), to="entrez")


def test_the_copy_on_the_y_chromosome_is_not_averaged_in():
    adata = one_sample(["ENSG00000002586.20_PAR_Y", "ENSG00000002586.20"])
    assert nb.pp.translate_genes(adata).to_df().loc["s"].to_dict() == {"CD99": 1}
