"""Donors and batches under any name must not pass for signal, and ordinary columns must change nothing."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from anndata import AnnData
from numpy.testing import assert_allclose

import nickbio as nb
from nickbio.stats._patients._resemblance import Resemblance


def results(folder="out"):
    return json.loads(Path(folder, "results.json").read_text("utf-8"))


def scored(adata, target="y", **options):
    nb.tl.cross_validate(adata, target, **{"n_repeats": 2, "n_jobs": 1} | options)
    return nb.get.result(adata, "cross_validate")


def roles(result):
    return {decision["column"]: decision["role"] for decision in result.params["design"]}


def study(shifted, spread=0.5, signal=0.0, seed=0, **columns):
    """Noise in which the samples of each level of `shifted` share a shift, and 30 genes carry `signal`."""
    rng = np.random.default_rng(seed)
    values = 8 + rng.normal(size=(len(shifted), 300)) + spread * rng.normal(size=(shifted.max() + 1, 300))[shifted]
    values[:, :30] += np.reshape(signal, (-1, 1))
    return AnnData(values, pd.DataFrame(columns).rename(index=str))


SITE = np.arange(120) % 2
MOSTLY_SITE = SITE ^ (np.arange(120) < 18)
DONOR = np.arange(120) // 4


def test_the_cells_of_a_10x_run_stay_together(trap, run):
    trap("tenx_folders")
    run("analyze runs --samples samples.csv --target y N --repeats 1 --out out")
    cells = nb.io.read_expression("runs", "samples.csv")
    expected = scored(cells, groups="sample", n_repeats=1)
    assert results()["params"]["group_columns"] == ["sample"]
    assert results()["auc_ci"][0] < 0.5
    del cells.obs["sample"]
    assert scored(cells, n_repeats=1).score == expected.score


@pytest.mark.parametrize("name", ["sample", "orig.ident", "sample_id"])
def test_the_cells_of_a_donor_stay_together(trap, name):
    trap("cell_donors")
    cells = nb.io.read_expression(f"{name}.h5ad")
    assert scored(cells, n_repeats=1).score == scored(cells, groups=name, n_repeats=1).score < 0.7


@pytest.mark.parametrize("labels", [DONOR + 1, [f"Maus {k}" for k in DONOR], [chr(0x4E00 + k) for k in DONOR]])
@pytest.mark.parametrize("options", [{}, {"time": "t"}, {"time": "t", "horizon": 15}, {"continuous": True}])
def test_donors_are_found_under_any_name_for_any_outcome(labels, options):
    time = np.random.default_rng(1).permutation(30)[DONOR] + 1.0
    adata = study(DONOR, y=time if "continuous" in options else 1 * (DONOR % 3 > 0), herkunft=labels, t=time + 0.5)
    assert roles(scored(adata, n_repeats=1, **options)) == {"herkunft": "donor"}


def test_pairs_and_ids_show_donors_and_a_measure_does_not():
    pair = np.arange(120) // 2
    assert roles(scored(study(pair, 0.8, y=SITE, bloc=pair))) == {"bloc": "donor"}
    assert roles(scored(study(DONOR, y=DONOR % 2, tissue_block=DONOR))) == {"tissue_block": "donor"}
    adata = study(DONOR, 0.8, y=DONOR % 2)
    adata.obs_names = [f"K{donor}_{k}" for k, donor in enumerate(DONOR)]
    assert roles(scored(adata))["start of the id"] == "donor"
    assert roles(scored(study(SITE, 0, signal=DONOR / 4, y=1 * (DONOR > 14), jahre=DONOR))).get("jahre") != "donor"


def test_too_few_donors_are_refused_with_the_option_that_says_otherwise():
    donor = np.arange(120) // 20
    adata = study(donor, 0.7, y=donor % 2, tier=[f"T{k}" for k in donor])
    with pytest.raises(ValueError, match=r"in 3 groups.*`biology`"):
        scored(adata)
    assert roles(scored(adata, biology=["tier"])) == {"tier": "biology"}


def test_python_and_the_command_test_donors_alike(trap, run):
    trap("python_donors")
    run("differential A --target y --positive control --out de.csv")
    adata = nb.io.read_expression("a.csv", "a_samples.csv")
    means = adata.to_df().groupby(adata.obs["patient_id"].to_numpy()).mean()
    donors = AnnData(means, adata.obs.groupby("patient_id", observed=True).first().loc[means.index].rename(index=str))
    nb.tl.differential_expression(donors, "~ y")
    expected = nb.get.result(donors, "differential_expression").table
    assert (expected["adj.P.Val"] > 0.05).all()
    assert_allclose(pd.read_csv("de.csv", index_col=0).loc[expected.index, "t"], expected["t"], rtol=1e-5)
    for name in ("patient_id", "quelle"):
        adata.obs = adata.obs.rename(columns={"patient_id": name})
        nb.tl.differential_expression(adata, "~ y")
        assert_allclose(nb.get.result(adata, "differential_expression").table, expected)


def test_pairs_get_their_terms_if_they_are_named_and_else_keep_the_formula():
    def table(design, **options):
        nb.tl.differential_expression(adata, design, **options)
        return nb.get.result(adata, "differential_expression").table

    pair = np.arange(120) // 2
    adata = study(pair, 0.8, y=np.where(SITE, "b", "a"), bloc=pair)
    expected = table("~ C(bloc) + y", groups=False)
    pd.testing.assert_frame_equal(table("~ C(bloc) + y"), expected)
    assert_allclose(table("~ y", groups="bloc")["t"], expected["t"])
    assert_allclose(table("~ 0 + y", contrast="b - a", groups="bloc")["t"], expected["t"])
    pd.testing.assert_frame_equal(table("~ y"), table("~ y", groups=False))


def test_an_unnamed_batch_gives_the_figure_within_it_and_the_overall_one(trap, run):
    trap("unnamed_batch")
    said = run("analyze A --target y N --out out")
    run("analyze A --target y N --batch center --out named")
    assert results()["auc"] == results("named")["auc"]
    assert results()["auc_ci"][0] < 0.5 < 0.85 < results()["overall_score"]
    assert "--biology center" in said
    assert f"{results()['overall_score']:.3f}" in said
    assert f"over all samples hold: AUC {results()['overall_score']:.3f}" in Path("out/report.html").read_text("utf-8")
    run("analyze A --target y N --biology center --out meant")
    assert results("meant")["auc"] == results()["overall_score"]
    assert "overall_score" not in results("meant")
    assert "adjusted for 'center'" in run("differential A --target y --out de.csv")
    assert (pd.read_csv("de.csv")["adj.P.Val"] > 0.05).all()


@pytest.mark.parametrize("options", [{}, {"time": "t"}, {"time": "t", "horizon": 0.4}, {"continuous": True}])
def test_a_batch_is_found_under_any_name_for_any_outcome(options):
    risk = 2 * SITE + np.random.default_rng(1).normal(size=120)
    y = risk if "continuous" in options else 1 if options else MOSTLY_SITE
    adata = study(SITE, y=y, t=np.exp(-risk), ort=SITE + 1, ville=np.where(SITE, "Lyon", "Oslo"))
    result = scored(adata, **options)
    assert roles(result) == {"ort": "unexplained"}
    assert result.score == scored(adata, batch="ort", **options).score < result.overall_score - 0.1


def test_validate_and_cohorts_compare_within_an_unnamed_batch(trap, run):
    trap("unnamed_batch")
    values, samples = pd.read_csv("a.csv", index_col=0), pd.read_csv("a_samples.csv", index_col=0)
    others = values.T.groupby(samples["center"]).transform("mean").T + np.random.default_rng(0).normal(size=(300, 120))
    others.add_prefix("new ").to_csv("b.csv")
    samples.rename(index="new {}".format, columns={"center": "ort"}).to_csv("b_samples.csv")
    run("analyze A --target y N --repeats 1 --batch none --out out")
    assert "--biology ort" in run("validate out B --target y --out v")
    assert results("v")["auc_ci"][0] < 0.5 < 0.8 < results("v")["overall_score"]
    run("validate out B --target y --biology ort --out meant")
    assert results("meant")["auc"] == results("v")["overall_score"]
    both = "cohorts a.csv b.csv --samples a_samples.csv --samples b_samples.csv --target y N"
    run(f"{both} --out c")
    run(f"{both} --biology center,ort --out d")
    assert pd.read_csv("c/cohorts.csv")["score"].mean() < 0.65 < 0.8 < pd.read_csv("d/cohorts.csv")["score"].mean()


def test_two_columns_that_explain_the_score_together_are_both_found():
    other = np.arange(240) // 2 % 2
    first, chance = np.arange(240) % 2, np.random.default_rng(1).random(240)
    adata = study(first + 2 * other, y=1 * (chance < 0.1 + 0.4 * (first + other)), u=first, v=other)
    assert roles(scored(adata)) == {"u": "unexplained", "v": "unexplained"}


@pytest.mark.parametrize(
    ("name", "labels", "options"),
    [
        ("ER status", SITE, {}),
        ("Subtyp", SITE, {}),
        ("KRAS", SITE, {}),
        ("x", np.where(SITE, "mutant", "WT"), {}),
        ("x", np.where(SITE, "BCR/ABL", "NEG"), {}),
        ("tissue type", SITE, {}),
        ("cohort", np.where(MOSTLY_SITE, "AD", "control"), {}),
        ("x", SITE, {"biology": "x"}),
        ("x", 2 * MOSTLY_SITE + SITE, {}),
        ("x", MOSTLY_SITE, {}),
    ],
)
def test_biology_and_other_codings_of_the_outcome_change_nothing(name, labels, options):
    assert (
        scored(study(SITE, y=MOSTLY_SITE, **{name: labels}), **options).score
        == scored(study(SITE, y=MOSTLY_SITE)).score
    )


@pytest.mark.parametrize(
    ("name", "labels"),
    [
        ("series", ["I", "II"]),
        ("tissue_fixation", ["long", "brief"]),
        ("year_of_diagnosis", [2003, 2004]),
        ("label_ch1", ["Cy3", "Cy5"]),
        ("SET", ["A", "B"]),
        ("rescanned", ["x", None]),
    ],
)
def test_one_word_of_biology_does_not_excuse_a_batch(name, labels):
    adata = study(SITE, y=MOSTLY_SITE, **{name: np.take(labels, SITE)})
    assert roles(scored(adata)) == {name: "unexplained"}


def test_a_column_that_is_the_outcome_in_other_words_is_refused_or_pointed_out():
    for name, labels in [("site", ["Oslo", "Lyon"]), ("x", ["GSE1", "GSE2"])]:
        with pytest.raises(ValueError, match="confounded"):
            scored(study(SITE, y=SITE, **{name: np.take(labels, SITE)}))
    assert roles(scored(study(SITE, y=SITE, x=np.where(SITE, "Oslo", "Lyon")))) == {"x": "confounded"}


@pytest.mark.parametrize("labels", [[f"k{d // 2}" for d in DONOR], [f"p{d}_rep{k % 4}" for k, d in enumerate(DONOR)]])
def test_donors_are_found_in_titles_and_where_each_class_numbers_its_own(labels):
    found, named = (scored(study(DONOR, y=DONOR % 2, **column)) for column in ({"x": labels}, {"patient": DONOR}))
    assert list(roles(found).values()) == ["donor"]
    assert found.score == pytest.approx(named.score, abs=0.1)


def test_a_covariate_is_no_batch():
    adata = study(SITE, y=MOSTLY_SITE, x=SITE)
    nb.pp.add_network(adata, nb.Network.from_edges(pd.DataFrame({"a": adata.var_names[1:], "b": adata.var_names[:-1]})))
    nb.tl.controls(adata, "y", covariates=["x"], n_permutations=0, n_repeats=1, n_jobs=1)
    assert roles(nb.get.result(adata, "controls")) == {}


def test_a_real_signal_keeps_its_score_beside_innocent_columns():
    y, rng = np.arange(120) // 2 % 2, np.random.default_rng(1)
    random = {f"c{k}": rng.integers(2 + k, size=120) for k in range(40)}
    assert (
        scored(study(SITE, signal=0.4 * y, y=y, ort=SITE, **random)).score
        == scored(study(SITE, signal=0.4 * y, y=y)).score
    )


def test_a_center_that_is_the_outcome_is_refused():
    with pytest.raises(ValueError, match=r"'center' is confounded.*`biology='center'`"):
        scored(study(SITE, y=SITE, center=SITE))


@pytest.mark.parametrize("name", ["batch", "welle"])
def test_unequal_follow_up_is_no_signal(trap, name):
    trap("horizon_batch")
    adata, found = nb.io.read_expression("a0.csv"), []
    for k in range(10):
        adata.obs = (
            pd.read_csv(f"a{k}_samples.csv", index_col=0).rename(columns={"batch": name}).set_axis(adata.obs_names)
        )
        found.append(scored(adata, "event", time="months", horizon=36))
    assert np.mean([one.score for one in found]) == pytest.approx(0.5, abs=0.06)
    assert sum(one.ci[0] > 0.5 for one in found) <= 1


def test_resemblance_holds_its_level_on_real_expression(shared):
    values = pd.read_csv(shared / "data/benchmark/aml_bullinger/expression.tsv.gz", sep="\t", index_col=0).T.to_numpy()
    rng = np.random.default_rng(0)
    resemblance = Resemblance(values, rng.integers(2, size=(len(values), 1)))
    p_values = np.array([resemblance.within(rng.integers(k, size=len(values))).p_value for k in [2, 5, 30] * 200])
    assert 0.02 < (p_values <= 0.05).mean() < 0.08
