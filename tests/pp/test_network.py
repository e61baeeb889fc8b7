import anndata
import numpy as np
import pandas as pd
import pytest

import nickbio as nb
from nickbio.genes import match_ids, translate_ids
from nickbio.genes._table import column


def with_network(ids, network):
    adata = anndata.AnnData(var=pd.DataFrame(index=list(dict.fromkeys(ids))))
    nb.pp.add_network(adata, network)
    return adata


def test_the_network_takes_the_ids_of_the_data():
    edges = [("SEPT2", "TP53", 3), ("SEPTIN2", "TP53", 2), ("SEPT2", "SEPTIN2", 9), ("SEPT2", "MYC", 1)]
    network = nb.Network.from_edges(pd.DataFrame(edges, columns=["a", "b", "w"]), weight="w")
    adata = with_network(["7157", "4735", "4609", "2064"], network)
    assert adata.varp["network"].toarray().tolist() == [[0, 3, 0, 0], [3, 0, 1, 0], [0, 1, 0, 0], [0, 0, 0, 0]]
    assert "3 were translated from its human symbols to the data's Entrez ids" in nb.get.steps(adata)["detail"][0]


def test_a_kernel_is_the_same_on_any_kind_of_id():
    network = nb.Network.from_edges(pd.DataFrame({"a": ["TP53", "MYC"], "b": ["MYC", "ERBB2"]}))
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(4, 3)), columns=["TP53", "MYC", "ERBB2"])
    np.testing.assert_allclose(network.kernel(X.set_axis(["Trp53", "Myc", "Erbb2"], axis=1)), network.kernel(X))


def test_gene_sets_and_lists_take_the_ids_of_the_data():
    adata = anndata.AnnData(var=pd.DataFrame(index=["7157", "4735", "4609", "2064", "472"]))
    nb.tl.enrich(adata, {"old": ["TP53", "SEPT2", "MYC"], "new": ["TP53", "SEPTIN2", "MYC"]}, ["TP53", "SEPTIN2"])
    assert nb.get.result(adata, "enrich").table["p_value"].tolist() == pytest.approx([0.3, 0.3])


def test_bild_keeps_its_string_edges_under_any_kind_of_id(shared):
    string = nb.io.read_network(shared / "data/networks/string_700.tsv.gz")
    old = pd.read_csv(shared / "data/cohorts/bild_breast_gse3143/expression.tsv.gz", sep="\t", usecols=["id"])["id"]
    current = list(translate_ids(old).values())
    # Affymetrix's and Bioconductor's Entrez ids owe nothing to the shipped table.
    affymetrix = nb.io.read_platform(shared / "formats/real/GPL96.txt.gz")
    rosetta = pd.read_csv(shared / "data/probes/rosetta_hu25k.tsv", sep="\t", dtype=str).dropna(subset="entrez")
    entrez = dict(zip(rosetta["symbol"], rosetta["entrez"], strict=True))
    entrez |= dict(zip(affymetrix["Gene Symbol"], affymetrix["ENTREZ_GENE_ID"].astype(str), strict=True))
    spellings = {
        "old": (old, 0.95),
        "entrez": ([entrez[gene] for gene in old if gene in entrez], 0.95),
        "ensembl": ([f"{gene}.12" for gene in translate_ids(old, "ensembl").values()], 0.95),
        "mouse": (match_ids(current, filter(None, column("mouse_symbol"))).values(), 0.85),
    }
    n_edges = nb.get.network(with_network(current, string)).n_edges
    assert n_edges > string.subgraph(set(current)).n_edges > string.subgraph(old).n_edges
    for kind, (ids, share) in spellings.items():
        assert nb.get.network(with_network(ids, string)).n_edges >= share * n_edges, kind
