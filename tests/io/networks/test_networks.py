import itertools
import json
import zipfile
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import nickbio as nb

CASES = Path(__file__).parents[1] / "cases"
TABLES = Path(__file__).parents[1] / "tables"
EXPORTS = {k: v for k, v in json.loads((TABLES / "expected.json").read_text()).items() if "read_network" in v["call"]}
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
        "source,target,weight\nTP53,MDM2,-0.9\nATM,CHEK2,0.5\n",
        "tf,confidence,target,mor\nTP53,A,MDM2,-0.9\nATM,B,CHEK2,0.5\n",
        "GeneA,GeneB,SymbolA,SymbolB,score\n7157,4193,TP53,MDM2,0.9\n472,11200,ATM,CHEK2,0.5\n",
        "ENTITYA,TYPEA,ENTITYB,TYPEB,SCORE\nTP53,protein,MDM2,protein,0.9\nATM,protein,CHEK2,protein,0.5\n",
        "9606.P1\t9606.P2\tTP53\tMDM2\t9606\t0.9\t0\n9606.P3\t9606.P4\tATM\tCHEK2\t9606\t0.5\t0\n",
        "shared name,stringdb::score\nTP53 (interacts with) MDM2,0.9\nATM (pp) CHEK2,0.5\n",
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
        ("A,B,1\nB,C,inf\n", {}, "line 2: the edge weight 'inf' is not a finite"),
        ('{"elements": {"nodes": [], "edges": []}}', {}, "JSON or XML"),
        ("a,b,weight\nA,B,1\nB,C,high\n", {}, "line 3: the edge weight 'high'"),
        ("A,B,1\nB,C,\n", {"weighted": True}, "B-C has no weight"),
        ("A,B,1\nB,C,2\nC\n", {}, "line 3: the row 'C' has 1 cells"),
        ("A,B,0.5\n", {"min_score": 700}, "they run from 0.5 to 0.5"),
        ("A,B\n", {"weighted": True}, "no edge scores"),
        ("A,B\n", {"organism": "mouse"}, "`organism` does not apply"),
        ("gene,s1,s2\nA,1.5,2.5\n", {}, "numbers where an edge list has genes"),
        ("target,weight\nA,1\nB,-1\n", {}, "numbers where an edge list has genes"),
        ("SUID,interaction,name\n", {}, "no edges"),
        ("gene_a,gene_b\n", {}, "no edges"),
        (",A,B\nA,0,1\nB,1,0\n", {}, "adjacency matrix"),
        ("<graphml><graph>", {}, "not complete GraphML"),
        (BIOGRID.read_text()[:-20], {}, "line 7: the row '6' has 2. cells, but the header has 37"),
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


def test_gene_sets_need_tabs(save):
    with pytest.raises(ValueError, match=r"line 1.*separated by tabs"):
        nb.io.read_gene_sets(save("SET,na,A,B\n"))


@pytest.mark.parametrize("separator", " \t,;")
def test_string_links_saved_again_keep_the_default_score(separator, save):
    text = "protein1 protein2 combined_score\nA B 700\nA C 699\n".replace(" ", separator)
    assert pairs(nb.io.read_network(save(text), weighted=True)) == {"A-B": 0.7}


@pytest.mark.parametrize("name", EXPORTS)
def test_networks_as_exported(name):
    call, edges = EXPORTS[name]["call"], EXPORTS[name]["expect"]["edges"]
    network = nb.io.read_network(TABLES / call["read_network"], weighted=call["weighted"])
    assert pairs(network) == {"-".join(sorted(edge[:2])): [*edge, 1][2] for edge in edges}


@pytest.mark.parametrize(
    "text",
    [
        "TP53\t-1\tMDM2\nATM\t1\tCHEK2\n",
        "TP53,inhibits,MDM2\nATM,activates,CHEK2\n",
        "TP53,MDM2,-\nATM,CHEK2,+\n",
        "regulator,target,sign\nTP53,MDM2,-1\nATM,CHEK2,0\n",
        "PARTICIPANT_A\tINTERACTION_TYPE\tPARTICIPANT_B\nTP53\tcontrols\tMDM2\nATM\tbinds\tCHEK2\n",
    ],
)
def test_an_edge_links_its_genes_whatever_its_sign(text, save):
    assert pairs(nb.io.read_network(save(text))) == {"MDM2-TP53": 1, "ATM-CHEK2": 1}


@pytest.mark.parametrize("case", [str.lower, str.upper, str.title])
def test_each_member_of_an_omnipath_complex_has_its_edges(save, case):
    text = case("source,target,source_genesymbol,target_genesymbol\n")
    text += "COMPLEX:P1_P2,COMPLEX:P3_P4,A_B,C_D\nP5,P1,E_1,A\n"
    assert set(pairs(nb.io.read_network(save(text)))) == {"A-C", "A-D", "B-C", "B-D", "A-E_1"}


def test_a_renamed_intact_archive_is_still_read(tmp_path):
    original = TABLES / "intact_zip/human.zip"
    (tmp_path / "human (1).zip").write_bytes(original.read_bytes())
    for organism in (None, "human", "all"):
        assert nb.io.read_network(tmp_path / "human (1).zip", organism=organism).n_edges == 7


def test_intact_has_ensembl_genes_among_its_cross_references(shared):
    network = nb.io.read_network(shared / "formats/real/10075675.txt", ids="ensembl")
    assert set(pairs(network)) == {"ENSG00000100934-ENSG00000138802", "ENSG00000100934-ENSG00000176986"}


def test_string_gives_primary_accessions(shared):
    names = nb.io.read_string_names(shared / "formats/real/4932.protein.aliases.v12.0.txt.gz")
    known = {"ACT1": "P60010", "CDC28": "P00546", "TEL1": "P38110", "RPL23A": "P0CX41", "GRS1": "P38088"}
    assert names.set_index("symbol").loc[list(known), "uniprot"].to_dict() == known
    # The D3 and D6 series were merged into older entries.
    assert names["uniprot"].str.match("D[36]").mean() < 0.005


def test_each_gene_set_gives_its_genes_a_weight_of_one(save):
    rng = np.random.default_rng(0)
    sets = [[f"G{g}" for g in rng.choice(60, size, replace=False)] for size in (1, 2, 3, 15, 15, 50)]
    expected = {}
    for genes in sets:
        for pair in map("-".join, itertools.combinations(sorted(genes), 2)):
            expected[pair] = expected.get(pair, 0) + 1 / (len(genes) - 1)
    lines = ["\t".join([f"set{i}", "", *genes]) + "\n" for i, genes in enumerate(sets)]
    for path in (save("".join(lines), "sets.GMT"), save("".join(lines[1:]), "enrichr.txt")):
        assert pairs(nb.io.read_network(path)) == pytest.approx(expected)


def test_the_largest_gene_sets_give_way_at_the_limit(save):
    huge = "huge\tna\t" + "\t".join(f"G{i}" for i in range(4000)) + "\n"
    with pytest.warns(UserWarning, match="sets of up to 2 genes are used, and the 1 larger"):
        assert pairs(nb.io.read_network(save(huge + "pair\tna\tA\tB\n", "sets.gmt"))) == {"A-B": 1}
    with pytest.raises(ValueError, match="5,000,000 pairs"):
        nb.io.read_network(save(huge, "sets.gmt"))


@pytest.mark.parametrize(
    ("text", "genes"),
    [
        ("TP53\tcontrols-expression-of\tMDM2\nMYC\tin-complex-with\tMAX\n", {"TP53", "MDM2", "MYC", "MAX"}),
        (
            "P53_HUMAN\t7157\tMDM2_HUMAN\t4193\t0.9\nMYC_HUMAN\t4609\tMAX_HUMAN\t4149\t0.7\n",
            {"7157", "4193", "4609", "4149"},
        ),
    ],
)
def test_the_ends_of_an_edge_need_not_be_neighbours(text, genes, tmp_path):
    (tmp_path / "edges.txt").write_text(text)
    network = nb.io.read_network(tmp_path / "edges.txt")
    assert (set(network.genes), network.n_edges) == (genes, 2)
