import json

import numpy as np
import pandas as pd
import pytest
from anndata import AnnData

import nickbio as nb
from nickbio._errors import ArgumentError, NetworkError
from nickbio.genes._table import column, rows
from nickbio.pp._chosen_network import choose_networks

QUICK = {"n_repeats": 1, "n_permutations": 2, "n_jobs": 1}
OF_A_NETWORK = {"verdict", "network_p", "auc_nick", "network_test", "sweep", "edges"}


@pytest.fixture(scope="module")
def tumours():
    """Real expression of genes that have an id of every kind, without a network."""
    adata = nb.datasets.example()
    kinds = ("ensembl", "entrez", "uniprot", "mouse_symbol", "mouse_ensembl", "mouse_entrez")
    linked = adata.var_names[nb.get.network(adata).degrees > 30]
    known = [gene for gene in linked if gene in rows("symbol")]
    genes = [gene for gene in known if all(column(kind)[rows("symbol")[gene]] for kind in kinds)][:200]
    return AnnData(adata[:60, genes].to_df(), obs=adata.obs[["event"]][:60])


def ids_of(genes, kind):
    return [column(kind)[rows("symbol")[gene]].split()[0] for gene in genes]


def chosen(names):
    names = pd.Index(list(map(str, names)))
    return choose_networks(AnnData(var=pd.DataFrame(index=names)), None, names)


def analysed(adata, **options):
    return nb.get.result(nb.tl.analyze(adata, "event", copy=True, **QUICK | options))


def test_with_no_network_given_the_result_is_that_of_adding_the_built_in_one(tumours):
    given = analysed(nb.pp.add_network(tumours, nb.datasets.example_network(), copy=True))
    found = analysed(tumours)
    assert (found.auc, found.auc_nick, found.n_edges) == (given.auc, given.auc_nick, given.n_edges)
    assert found.params["network"] == "STRING 12.0"
    assert "STRING 12.0" in found.summary()
    assert "network" not in given.params


@pytest.mark.parametrize(
    "kind", ["ensembl", "entrez", "uniprot", "mouse_symbol", "mouse_ensembl", "mouse_entrez", "previous"]
)
def test_every_kind_of_id_gets_the_same_edges(tumours, kind):
    genes = tumours.var_names
    if kind == "previous":
        ids = [{"ABL1": "ABL", "CDK1": "CDC2"}.get(gene, gene) for gene in genes]
        assert ids != list(genes)
    else:
        ids = [f"{name}.7" if kind == "ensembl" else name for name in ids_of(genes, kind)]
    ours, theirs = (chosen(names).networks["network"].adjacency for names in (genes, ids))
    assert ours.nnz > 1000
    assert (ours != theirs).nnz == 0


@pytest.mark.parametrize(
    "names",
    [
        range(1, 3000),
        np.random.default_rng(0).choice(20_000, 5_000, replace=False),
        np.random.default_rng(0).choice(np.arange(100, 1500), 300, replace=False),
        np.random.default_rng(0).choice(np.arange(12_000, 22_000), 3_000, replace=False),
        [f"F{number}" for number in range(1, 13)],
        [f"C{number}" for number in range(1, 20)],
        [f"{number}_at" for number in range(1000, 1500)],
        [f"ENSDARG{number:011}" for number in range(500)],
        [*(f"YAL{number:03}W" for number in range(500)), *(f"RPL{number}" for number in range(3, 40))],
    ],
)
def test_features_that_are_not_known_genes_get_no_network(names):
    choice = chosen(names)
    assert not choice.networks
    assert [note.kind for note in choice.notes] == ["unknown_features"]


@pytest.mark.parametrize("kind", ["symbol", "entrez"])
def test_annotated_probes_are_analysed_as_their_genes(tumours, kind):
    probes = tumours.copy()
    probes.var[kind] = ids_of(tumours.var_names, kind)
    probes.var_names = [f"{number}_at" for number in range(probes.n_vars)]
    nb.tl.analyze(probes, "event", **QUICK)
    result, expected = nb.get.result(probes), analysed(tumours)
    assert (result.n_edges, result.auc) == (expected.n_edges, pytest.approx(expected.auc))
    weights = expected.genes.set_index("gene")["weight"][tumours.var_names]
    np.testing.assert_allclose(probes.var["analyze_weight"], weights, rtol=1e-3, atol=1e-7)


def test_no_network_is_the_same_whether_asked_for_or_not_found(tumours, monkeypatch):
    renamed = tumours.copy()
    renamed.var_names = [f"peak {number}" for number in range(renamed.n_vars)]
    unknown, held = analysed(renamed), nb.pp.add_network(tumours, nb.datasets.example_network(), copy=True)
    monkeypatch.delattr(nb.Network, "_build")
    asked = analysed(held, network_key=False)
    assert asked.auc == pytest.approx(unknown.auc)
    assert not OF_A_NETWORK & {*json.loads(asked.to_json()), *json.loads(unknown.to_json())}
    assert "network_matched" not in [note.kind for note in asked.recorded_notes()]


def test_a_network_that_was_asked_for_must_be_there(tumours):
    with pytest.raises(NetworkError, match="no network 'network'"):
        analysed(tumours, network_key="network")
    with pytest.raises(NetworkError, match="'ppi'"):
        analysed(nb.pp.add_network(tumours, nb.datasets.example_network(), key_added="ppi", copy=True))
    with pytest.raises(NetworkError, match=r"needs a gene network\. No network was used, as asked"):
        analysed(tumours, network_key=False, model="nick")
    with pytest.raises(ArgumentError, match="network_key=False"):
        analysed(tumours, network_key=True)


def test_a_model_that_takes_no_network_or_brings_its_own_is_not_said_to_use_string(tumours):
    own = nb.Network.from_edges(pd.DataFrame({"a": tumours.var_names[:50], "b": tumours.var_names[50:100]}))
    result = analysed(tumours, model=nb.models.NICKClassifier(network=own))
    assert result.n_edges == 50
    assert "network" not in result.params
    plain = nb.tl.cross_validate(tumours, "event", "svm", n_repeats=1, n_jobs=1, copy=True)
    assert "network" not in nb.get.result(plain, "cross_validate").params


def test_the_transform_takes_the_built_in_network(tumours):
    features = nb.tl.nick(tumours, copy=True).obsm["X_nick"]
    kernel = nb.datasets.example_network().translated(tumours.var_names).kernel(tumours.to_df())
    np.testing.assert_allclose(features @ features.T, kernel, rtol=1e-4)
