import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import nickbio as nb

UNIVERSE = [f"G{k}" for k in range(200)]


def test_p_values_equal_fishers_exact_test_and_fdr_covers_all_groups():
    rng = np.random.default_rng(0)
    sets = {f"set{k}": rng.choice([*UNIVERSE, "X", "Y"], 5 + 4 * k, replace=False) for k in range(12)}
    groups = {"a": UNIVERSE[:30], "b": [gene for gene in sets["set3"] if gene in UNIVERSE]}

    table = nb.stats.enrichment(groups, sets, UNIVERSE)

    assert len(table) == 24
    for row in table.itertuples():
        listed, member = np.isin(UNIVERSE, groups[row.group]), np.isin(UNIVERSE, sets[row.gene_set])
        counts = [[np.sum(a & b) for b in (member, ~member)] for a in (listed, ~listed)]
        assert_allclose(row.p_value, stats.fisher_exact(counts, alternative="greater").pvalue)
        assert set(filter(None, row.genes.split(", "))) == set(np.array(UNIVERSE)[listed & member])
    step_up = np.minimum.accumulate((table["p_value"] * 24 / np.arange(1, 25))[::-1])[::-1]
    assert_allclose(table["fdr"], step_up)
    assert table.loc[0, ["group", "gene_set"]].tolist() == ["b", "set3"]


def test_repeated_and_unmeasured_genes_do_not_count():
    clean = nb.stats.enrichment(UNIVERSE[:5], {"s": UNIVERSE[:10]}, UNIVERSE)
    with pytest.warns(UserWarning, match="1 of the genes to test were not measured"):
        messy = nb.stats.enrichment([*UNIVERSE[:5], "G0", "X"], {"s": [*UNIVERSE[:10], "G1", "X"]}, UNIVERSE * 2)
    assert clean.equals(messy)


def test_size_limits_count_measured_genes():
    sets = {"tiny": ["G0", "X", "Y"], "fits": UNIVERSE[:10], "huge": UNIVERSE[:100]}
    assert nb.stats.enrichment(["G0"], sets, UNIVERSE, max_size=50)["gene_set"].tolist() == ["fits"]


@pytest.mark.parametrize(
    ("genes", "sets", "message"),
    [
        (["G1"], {"s": ["7157", "4193"]}, r"gene sets were measured: they look like \['7157'"),
        (["g1"], {"s": ["G1", "G2"]}, "genes to test were measured"),
        ([], {"s": ["G1", "G2"]}, "no genes to test"),
        (["G1"], {}, "no genes of the gene sets"),
        (["G1"], {"s": "G1 G2"}, "Give a list"),
        (["G1"], {"s": ["G1"]}, "Change min_size"),
    ],
)
def test_bad_input_is_refused(genes, sets, message):
    with pytest.raises(ValueError, match=message):
        nb.stats.enrichment(genes, sets, UNIVERSE)
