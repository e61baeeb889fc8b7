from itertools import product

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import mutual_info_score

import nickbio as nb
from nickbio._errors import ArgumentError


def all_states(genes):
    return pd.DataFrame(list(product([0, 1], repeat=len(genes))), columns=list(genes))


def evaluate(rule, states):
    if rule in ("0", "1"):
        return np.full(len(states), int(rule))
    return states.astype(bool).eval(rule.replace("AND", "&").replace("OR", "|").replace("NOT ", "~"))


@pytest.mark.parametrize("seed", range(8))
def test_random_networks_are_recovered_from_their_full_tables(seed):
    rng = np.random.default_rng(seed)
    before = all_states("abcdefgh")
    after, wiring = before.copy(), {}
    for gene in before:
        inputs = np.sort(rng.choice(before.columns, rng.integers(1, 5), replace=False))
        truth = rng.integers(2, size=(2,) * len(inputs))
        after[gene] = truth[tuple(before[name] for name in inputs)]
        wiring[gene] = tuple(name for k, name in enumerate(inputs) if np.diff(truth, axis=k).any())

    rules = nb.stats.reveal(before, after, max_inputs=4)

    assert dict(zip(rules["gene"], rules["inputs"], strict=True)) == wiring
    assert (rules["status"] == "unique").all()
    for row in rules.itertuples():
        assert (evaluate(row.rule, before) == after[row.gene]).all()


def test_signs_and_truth_tables():
    before = all_states("abc")
    after = before.assign(a=before.b & (1 - before.c), b=before.a ^ before.c, c=1)
    rules = nb.stats.reveal(before, after)
    assert rules["signs"].tolist() == [(1, -1), (0, 0), ()]
    assert rules["truth_table"].tolist() == ["0010", "0110", "1"]


def test_twin_inputs_and_unseen_states_leave_several_rules():
    before = all_states("ab")[:3].assign(c=lambda states: states.a)
    rules = nb.stats.reveal(before, before.assign(b=before.a | before.b)).set_index("gene")
    assert (rules["status"] == "several").all()
    assert rules.loc["a", "rule"].tolist() == ["a", "c"]
    assert rules.loc["b", "truth_table"].tolist() == ["011?", "011?"]


def test_a_gene_that_no_rule_fits_gets_the_nearest_miss():
    before = all_states("abcd")
    after = before.assign(a=before.c.where(before.index != 5, 1))
    row = nb.stats.reveal(before, after, max_inputs=1).iloc[0]
    assert row[["status", "rule", "n_errors", "n_input_sets"]].tolist() == ["none", "c", 1, 0]
    share = mutual_info_score(after.a, before.c) / mutual_info_score(after.a, after.a)
    assert row["information"] == pytest.approx(share)


def test_a_huge_search_is_refused_with_its_size():
    states = pd.DataFrame(np.zeros((20, 5000), dtype=int))
    with pytest.raises(ArgumentError, match=r"20,833,337,501 sets of up to 3 inputs for each of 5,000 genes"):
        nb.stats.reveal(states)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"before": all_states("ab") * 2.5}, "state 2.5, not 0 or 1"),
        ({"before": all_states("ab"), "after": all_states("ac")}, "differ in their rows or genes"),
        ({"before": all_states("a")}, "at least 2 transitions"),
        ({"before": all_states("aa")}, "occurs twice"),
        ({"before": all_states("ab"), "max_inputs": 0}, "from 1 to 10"),
    ],
)
def test_bad_input_is_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        nb.stats.reveal(**arguments)
