import itertools
import zipfile
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import nickbio as nb

CASES = Path(__file__).parent / "cases"
BIOGRID = CASES / "biogrid.tab3.txt"


def pairs(network):
    return {"-".join(sorted([a, b])): weight for a, b, weight in network.edges().to_numpy()}


@pytest.fixture
def save(tmp_path):
    def write(text, name="edges.txt"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    "text",
    [
        "TP53\tMDM2\t0.9\nATM\tCHEK2\t0.5\n",
        "TP53  MDM2  0.9\nATM CHEK2 0.5\nATM ATM 1\nMDM2 TP53 0.1\nX Y 0\n",
        "Interactions\n\nleft;right;strength\nTP53;MDM2;0,9\nATM;CHEK2;0,5\n",
        ",gene_a,gene_b,weight\n0,TP53,MDM2,0.9\n1,ATM,CHEK2,0.5\n",
        '"a" "b" "w"\n"4" "TP53" "MDM2" 0.9\n"9" "ATM" "CHEK2" 0.5\n',
        "source,interaction,target,score\nTP53,binds,MDM2,0.9\nATM,binds,CHEK2,0.5\n",
        "#node1\tnode2\thomology\tcombined_score\nTP53\tMDM2\t0\t0.9\nATM\tCHEK2\t0\t0.5\n",
    ],
)
def test_edge_lists(text, save):
    assert pairs(nb.io.read_network(save(text), weighted=True)) == {"MDM2-TP53": 0.9, "ATM-CHEK2": 0.5}
    assert pairs(nb.io.read_network(save(text), min_score=0.9)) == {"MDM2-TP53": 1}


@pytest.mark.parametrize(
    ("text", "genes"),
    [
        ("gene1,gene2\nA,B\n", {"A", "B"}),
        ("gene1,gene2\ngene3,gene4\n", {"gene1", "gene2", "gene3", "gene4"}),
        ("gene_a,gene_b\ngene1,gene2\n", {"gene1", "gene2"}),
        ("ID1,ID2\nID3,MYC\n", {"ID1", "ID2", "ID3", "MYC"}),
        ("ID1,TCF3\nTP53,MYC\n", {"ID1", "TCF3", "TP53", "MYC"}),
        ("a,b\nTP53,MYC\n", {"TP53", "MYC"}),
        ("A,B\nB,C\n", {"A", "B", "C"}),
        ("x,y\n7157,0042\n", {"7157", "0042"}),
        ("TP53,MYC\n", {"TP53", "MYC"}),
    ],
)
def test_a_header_is_told_from_a_first_edge(text, genes, save):
    assert set(nb.io.read_network(save(text)).genes) == genes


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("A,B,1\nB,C,-0.5\n", {}, "line 2: the edge weight '-0.5' is negative"),
        ("a,b,weight\nA,B,1\nB,C,high\n", {}, "line 3: the edge weight 'high'"),
        ("A,B,1\nB,C,\n", {"weighted": True}, "B-C has no weight"),
        ("A,B,1\nB,C,2\nC\n", {}, "line 3: the row 'C' has 1 cells"),
        ("A,B,0.5\n", {"min_score": 700}, "they run from 0.5 to 0.5"),
        ("A,B\n", {"weighted": True}, "no edge scores"),
        ("A,B\n", {"organism": "mouse"}, "organism does not apply"),
        ("gene,s1,s2\nA,1.5,2.5\n", {}, "numbers where an edge list has genes"),
        ("gene_a,gene_b\n", {}, "no edges"),
        (",A,B\nA,0,1\nB,1,0\n", {}, "adjacency matrix"),
        ("<graphml><graph>", {}, "not complete GraphML"),
        (BIOGRID.read_text()[:-20], {}, "line 7: the row has 2. cells where 37"),
        (BIOGRID.read_text(), {"organism": "rat"}, "Its taxa are 9606"),
        (BIOGRID.read_text(), {"evidence": "psychic"}, "two-hybrid"),
        ((CASES / "intact.mitab27.txt").read_text()[:-9], {}, "line 4"),
        ((CASES / "string_links.txt").read_text()[:-3], {}, "truncated"),
        ((CASES / "string_links.txt").read_text()[:-14], {}, "truncated"),
        ((CASES / "string_links.txt").read_text()[:-8], {}, "line 11"),
        ((CASES / "string_info.txt").read_text(), {}, "protein.links"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_bad_networks(text, options, message, save):
    with pytest.raises(ValueError, match=message):
        nb.io.read_network(save(text), **options)


def test_biogrid_filters_and_archives(tmp_path):
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        archive.writestr("BIOGRID-ORGANISM-Homo_sapiens-1.tab3.txt", BIOGRID.read_text())
        mouse = BIOGRID.read_text().replace("9606", "10090")
        archive.writestr("BIOGRID-ORGANISM-Mus_musculus-1.tab3.txt", mouse)
    assert set(pairs(nb.io.read_network(tmp_path / "all.zip", evidence="genetic"))) == {"GENEA-GENEC"}
    assert "GENEA-GENED" in pairs(nb.io.read_network(tmp_path / "all.zip", organism="mouse"))
    with pytest.warns(UserWarning, match="1 row.* without an Entrez ID"):
        assert set(pairs(nb.io.read_network(BIOGRID, ids="entrez"))) == {"1-2"}
    pd.read_csv(BIOGRID, sep="\t", quoting=3).to_csv(tmp_path / "saved.csv", index=False)
    assert pairs(nb.io.read_network(tmp_path / "saved.csv")) == pairs(nb.io.read_network(BIOGRID))


def test_string_evidence_scores_and_aliases(save):
    links = save(
        "protein1 protein2 experimental combined_score\n9.A 9.B 100 900\n9.B 9.C 800 850\n",
        "9.protein.links.txt",
    )
    with pytest.warns(UserWarning, match="names proteins, not genes"):
        assert set(pairs(nb.io.read_network(links, min_score=0.9))) == {"A-B"}
    rows = [
        "9.A\t1\tKEGG_GENEID",
        "9.B\t5\tKEGG_GENEID",
        "9.B\t2\tEnsembl_HGNC_entrez_id",
        "9.C\t3\tKEGG_GENEID",
    ]
    save("\n".join(["#string_protein_id\talias\tsource", "9.C\t7\tOther", *rows]), "9.protein.aliases.v12.txt")
    assert pairs(nb.io.read_network(links, weighted=True, ids="entrez", evidence="experimental")) == {"2-3": 0.8}


def test_graphml_round_trip_keeps_weights_lone_genes_and_attributes(tmp_path):
    edges = pd.DataFrame({"a": ["A<&β", "B"], "b": ["B", "C"], "w": [0.5, 2.0]})
    network = nb.Network.from_edges(edges, weight="w", genes=["lone"])
    attributes = pd.DataFrame(
        {"coef": [np.nan, -1.5], "top": [True, False], "rank": [1, 2], "role": pd.Categorical(["hub", None])},
        index=["B", "C"],
    )
    nb.io.write_network(network, tmp_path / "x.graphml", attributes=attributes)
    back = nb.io.read_network(tmp_path / "x.graphml", weighted=True)
    assert (pairs(back), set(back.genes)) == (pairs(network), set(network.genes))
    nodes = nx.read_graphml(tmp_path / "x.graphml").nodes
    assert nodes["B"] == {"name": "B", "top": True, "rank": 1, "role": "hub"}
    assert nodes["C"]["coef"] == -1.5


def test_gene_set_network_is_the_jaccard_similarity():
    rng = np.random.default_rng(0)
    sets = {f"set{i}": [f"G{g}" for g in rng.choice(30, rng.integers(2, 12), replace=False)] for i in range(25)}
    member = {gene: {n for n, s in sets.items() if gene in s and len(s) <= 9} for s in sets.values() for gene in s}
    similarity = {
        f"{a}-{b}": len(member[a] & member[b]) / len(member[a] | member[b])
        for a, b in itertools.combinations(sorted(member), 2)
    }
    found = pairs(nb.io.gene_set_network(sets, max_size=9, min_similarity=0.2))
    assert found == pytest.approx({pair: value for pair, value in similarity.items() if value >= 0.2})


def test_gene_sets_are_not_silently_made_into_edges(save):
    with pytest.raises(ValueError, match="gene_set_network"):
        nb.io.read_network(CASES / "ragged.gmt")
    with pytest.raises(ValueError, match=r"line 1.*separated by tabs"):
        nb.io.read_gene_sets(save("SET,na,A,B\n"))


@pytest.mark.parametrize("separator", " \t,;")
def test_string_links_saved_again_keep_the_default_score(separator, save):
    text = "protein1 protein2 combined_score\nA B 700\nA C 699\n".replace(" ", separator)
    assert pairs(nb.io.read_network(save(text), weighted=True)) == {"A-B": 0.7}
