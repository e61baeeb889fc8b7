import json
from dataclasses import replace
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.metrics import roc_auc_score
from typer.testing import CliRunner

import nickbio as nb
from nickbio.cli import app
from nickbio.evaluation import _borrowing
from nickbio.evaluation._engine._loop import make_trainer, run_folds
from nickbio.evaluation._engine._plan import make_plan
from nickbio.io._annotation._outside import read_outside
from nickbio.models._borrowing import evidence
from nickbio.scoring._borrow import borrowed
from nickbio.scoring._overlap import recognised
from nickbio.stats._patients._fingerprint import fingerprints
from nickbio.stats._patients._mirror import mirrors
from nickbio.tl._study import Request, make_study

QUICK = {"n_repeats": 1, "n_permutations": 1, "n_jobs": 1}


@pytest.fixture(scope="module")
def world():
    adata = nb.datasets.simulate(n_samples=360, n_genes=300, n_modules=2, effect=0.35)
    rng = np.random.default_rng(0)
    ill = adata.obs["outcome"].astype(int).to_numpy()
    adata.obs["months"] = rng.exponential(np.exp(-2.0 * ill))
    adata.obs["died"] = (rng.random(len(ill)) < 0.8).astype(int)
    adata.obs["size"] = 50 + 10 * ill + rng.normal(size=len(ill))
    adata.obs["age"] = rng.normal(size=len(ill))
    return adata


def analysed(adata, target="outcome", **options):
    nb.tl.analyze(adata, target, **QUICK | options)
    return nb.get.result(adata, "analyze")


@pytest.fixture(scope="module")
def lender(world):
    analysed(adata := world[60:].copy())
    return adata


@pytest.fixture(scope="module")
def signature(lender):
    return nb.get.result(lender, "analyze").signature


@pytest.fixture
def small(world):
    return world[:60].copy()


def lent(adata, borrow, target="outcome", **options):
    return borrowed(make_study(Request(adata, target, **options)), borrow)


def blended(adata, borrow, target="outcome", **options):
    study, loans = lent(adata, borrow, target, **options)
    return _borrowing.borrowing_trainer(make_trainer("default", study), study, loans), study, loans


def test_a_true_list_helps_a_small_cohort(small):
    rng = np.random.default_rng(0)
    directions, small.obs["outcome"] = np.r_[rng.choice([-1, 1], 20), np.zeros(280)], np.arange(60) % 2
    small.X = 8 + rng.normal(size=small.shape) + 0.55 * np.outer(small.obs["outcome"], directions)
    truth = {"truth": pd.Series(directions, small.var_names)}
    result = analysed(small, borrow=truth, n_repeats=3, covariates=["age"], signature_size=20)
    found = result.borrowing
    nb.tl.cross_validate(small, "outcome", n_repeats=3, n_jobs=1)
    own, _, both = found.table["score"]
    assert own == pytest.approx(nb.get.result(small, "cross_validate").score)
    assert (both, found.verdict) == (result.auc, "helps")
    assert "could not be checked" in result.summary()
    assert result.signature.provenance["borrowed"] == [
        {"source": "truth", "n_samples": None, "share": 1, "reversed": False}
    ]
    assert len(result.short_signature.signature.genes) == 20
    assert result.short_signature.score > own
    assert nb.evaluation.Result.from_json(result.to_json()).borrowing.summary() == found.summary()


@pytest.mark.parametrize(
    "options", [{}, {"target": "died", "time": "months"}, {"target": "size", "continuous": True}, {"protocol": "paper"}]
)
def test_the_saved_weights_and_the_random_signatures_follow_the_folds(small, signature, options):
    table = pd.DataFrame({"gene": signature.genes, "weight": signature.weights[0]})
    trainer, study, _ = blended(small, [table], **options)
    plan = make_plan(study, n_repeats=1)
    folds, (train, test) = run_folds(trainer, plan), plan.splits[0]
    fit = trainer.fit(train)
    assert fit.trust > 0
    assert_allclose((study.values[test] - fit.center) @ fit.weights.T + fit.intercept, folds[0].scores, atol=1e-4)
    again = _borrowing._blended_scores(trainer, plan, folds, trainer.outside)
    assert again == pytest.approx(plan.estimate([fold.scores for fold in folds]).value)


def test_the_test_folds_outcomes_change_nothing(small, signature):
    trainer, study, _ = blended(small, signature)
    train, test = np.arange(45), np.arange(45, 60)
    flipped = replace(study.outcome, values=np.r_[study.outcome.values[train], 1 - study.outcome.values[test]])
    other = trainer.with_samples(outcome=flipped)
    assert_allclose(other.predict(train, test).scores, trainer.predict(train, test).scores)
    cases = study.outcome.values[train] == 1
    outside = trainer.outside[train]
    p_value = stats.mannwhitneyu(outside[cases, 0], outside[~cases, 0], use_continuity=False, method="asymptotic")[1]
    assert evidence(trainer.samples, train, outside)[0] == pytest.approx(stats.norm.isf(p_value / 2))


def test_a_signature_that_points_the_wrong_way_has_no_say(small, signature):
    result = analysed(small, borrow=replace(signature, weights=-signature.weights))
    assert (result.borrowing.trust, result.borrowing.gain, result.borrowing.verdict) == (0, 0, "no evidence")


def test_a_lists_score_is_the_weighted_sum_of_z_scores(small):
    genes = small.var_names[:3]
    trainer, _, _ = blended(small, pd.DataFrame({"gene": [*genes, "absent"], "direction": ["up", "Down", "up", "up"]}))
    assert_allclose(trainer.outside[:, 0], stats.zscore(stats.zscore(small.X[:, :3]) @ [1, -1, 1]), atol=1e-5)


@pytest.mark.parametrize(
    "text",
    [
        "gene,weight\nTP53,1.5\nMYC,-2\n",
        "Table S1\n\nGene Symbol;p;Coef\nTP53;0,01;1,5\n\nMYC;0,2;−2\n---;0,3;4\n",
        '"","gene","weight"\n"1","TP53",1\n"2","MYC",-2\n"3","TP53",0.5\n',
        "gene,coef\n(Intercept),9\nTP53,1.5\nMYC,-2\nTotal,8.5\n",
        "TP53\t1.5\nMYC\t-2\n",
        "weight,direction,gene\n1.5,Up-regulated,TP53\n2,down,MYC\n",
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(tmp_path, text):
    (tmp_path / "list.csv").write_text(text, encoding="utf-8")
    found = read_outside(tmp_path / "list.csv").signature
    assert (found.genes, found.weights.tolist()) == (["TP53", "MYC"], [[1.5, -2]])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("gene,weight\nNOSUCH1,1\nNOSUCH2,2\n", "no gene in common"),
        ("gene,weight\nA,1\nB,strong\n", "not numbers, such as 'strong' for 'B'"),
        ("gene,weight\nA,1\nB,\nC,inf\n", "2 of 3 weights are not numbers"),
        ("gene,p_value\nA,0.1\n", "has the columns gene, p_value"),
        ("gene\nA\nB\n", "no weights"),
        ("gene,weight\nA,0\n", "gives no gene a weight"),
        ("gene,weight\n", "gives no gene a weight"),
        ('{"type": "Sig', "not a JSON object"),
    ],
)
def test_a_bad_list_is_refused_with_its_fault(small, tmp_path, text, message):
    (tmp_path / "list.csv").write_text(text)
    with pytest.raises(ValueError, match=message):
        lent(small, tmp_path / "list.csv")


def test_only_a_single_linear_score_borrows_or_lends(small, signature):
    three = replace(signature, classes=list("abc"), weights=np.tile(signature.weights, (3, 1)), intercept=np.zeros(3))
    with pytest.raises(ValueError, match="signature for several classes"):
        lent(small, three)
    small.obs["subtype"] = list("abc") * 20
    with pytest.raises(ValueError, match="'subtype' has several classes"):
        lent(small, signature, "subtype")
    with pytest.raises(ValueError, match="cannot `borrow`"):
        analysed(small, borrow=signature, model="knn")


def test_other_gene_ids_give_the_same_weights():
    adata = nb.datasets.example()
    nb.pp.prepare(adata)
    adata.obs["outcome"] = adata.obs["event"]
    by_symbol, by_entrez = pd.Series({"ESR1": -1.0, "AURKA": 2.0}), pd.Series({"2099": -1.0, "6790": 2.0})
    assert_allclose(*lent(adata, [by_symbol, by_entrez])[1].weights)


def test_an_opposite_level_is_reversed_and_an_unclear_one_refused(small, signature):
    weights = lent(small, signature)[1].weights
    assert_allclose(lent(small, signature, positive=0)[1].weights, -weights)
    assert_allclose(lent(small, signature, "died", time="months", positive=1)[1].weights, weights)
    small.obs["arm"] = np.where(small.obs["outcome"].astype(int), "A", "B")
    with pytest.raises(ValueError, match=r"not clear whether.*`positive`"):
        lent(small, signature, "arm")
    assert_allclose(lent(small, signature, "arm", positive="A")[1].weights, weights)


def test_this_very_data_is_refused_in_any_guise(lender, signature):
    rng = np.random.default_rng(0)
    again = lender[rng.permutation(300)[:250], ::-1].copy()
    again.obs_names, again.X = [f"p{i}" for i in range(250)], again.X.round(2)
    format_1 = replace(signature, fingerprints=[])
    for source in (signature, format_1, lender):
        with pytest.raises(ValueError, match="this very data"):
            lent(again, [source], "died", time="months", positive=1)
    with pytest.raises(ValueError, match="this very data"):
        lent(again, signature, scale="ranks")


def test_data_cannot_come_back_through_a_signature_that_borrowed_it(small, lender, signature):
    analysed(small, borrow=signature)
    with pytest.raises(ValueError, match="borrowed from a signature that was"):
        lent(lender, [small])


def test_the_fingerprint_recognises_real_tumours_and_no_strangers():
    adata = nb.datasets.example()
    nb.pp.prepare(adata)
    values, genes = np.nan_to_num(adata.X), adata.var_names
    (first,) = fingerprints(values[:78], genes)
    for start in (0, 39, 64, 78):
        found = recognised(first, np.exp(values[start : start + 78, ::-1]), genes[::-1])
        assert (found != (np.arange(start, start + 78) < 78)).sum() <= (start in (39, 64))


def test_a_fingerprint_of_format_2_refuses_shared_patients(world, signature):
    ranks = stats.zscore(stats.rankdata(world.X[:150, :250], axis=0))
    steps = ((1, 3), (4, 9), (6, 13), (8, 18), (11, 23), (14, 29))
    moments = np.concatenate([(ranks * np.roll(ranks, -a, 1) * np.roll(ranks, -b, 1)).mean(axis=0) for a, b in steps])
    stored = {"n_samples": 150, "genes": list(world.var_names[:250]), "moments": moments.round(3).tolist()}
    old = replace(signature, fingerprints=[stored])
    assert lent(world[150:300].copy(), old)[1].n_overlap == 0
    with pytest.raises(ValueError, match="give the folder"):
        lent(world[110:260].copy(), old)


@pytest.mark.parametrize(("n_samples", "n_listed", "effect"), [(30, 10, 1), (60, 20, 0.5), (200, 30, 0.3), (80, 30, 3)])
@pytest.mark.parametrize("paired", [False, True])
def test_the_true_effects_mirror_no_noise_and_own_ones_do(n_samples, n_listed, effect, paired):
    rng, y = np.random.default_rng(0), np.arange(n_samples) % 2
    truth, donors = np.arange(400) < n_listed, np.arange(n_samples) // (2 if paired else 1)
    for _ in range(10):
        values = rng.normal(size=(n_samples, 400)) + effect * np.outer(y, truth)
        values += 2 * rng.normal(size=(n_samples, 400))[donors] if paired else 0
        assert not mirrors(values, truth * 1.0, y, donors)
        assert mirrors(values, (y - 0.5) @ values, y, donors)


def test_a_signature_file_finds_shared_patients_and_its_folder_names_their_samples(world, tmp_path):
    lender, ours = world[:100].copy(), world[70:170].copy()
    (path := tmp_path / "signature.json").write_text(analysed(lender).signature.to_json())
    assert list(lent(ours, path)[0].samples) == list(world.obs_names[100:170])
    lender.write_h5ad(tmp_path / "data.h5ad")
    study, loans = lent(ours, path)
    assert list(study.samples) == list(world.obs_names[100:170])
    assert loans.overlap["training_sample"].tolist() == list(world.obs_names[70:100])


def test_a_small_panel_knows_the_cohort_that_recalibrated_it(world, signature):
    genes = list(np.argsort(-signature.weight_shares)[:12])
    table, panel = pd.Series(signature.weights[0, genes], world.var_names[genes]), world[:60, genes].copy()
    nb.tl.validate(panel, "outcome", table)
    with pytest.raises(ValueError, match="recalibrated on this very data"):
        nb.tl.validate(panel, "outcome", nb.get.result(panel, "validate").recalibrated, positive=1)


def test_a_signature_of_format_1_lends(small):
    path = Path(__file__).parents[1] / "evaluation/stored/format-1/signature.json"
    stored = json.loads(path.read_text())
    assert stored["format_version"] == 1
    small.var_names = [*stored["genes"], *(f"other{i}" for i in range(300))][:300]
    weights = lent(small, path, positive=1)[1].weights[0]
    expected = (np.array(stored["weights"][0]) * stored["spread"])[:300]
    assert_allclose(weights[: len(expected)], expected)


def test_patients_of_a_borrowed_analysis_are_not_scored(world, lender):
    result = analysed(world[:70].copy(), borrow=[lender])
    assert (result.n_samples, result.borrowing.n_overlap) == (60, 10)
    assert set(result.cross_validation.predictions["sample"]) == set(world.obs_names[:60])
    assert "could not be checked" not in result.summary()


def across_sites(world, **options):
    sites = {name: world[start : start + 80].copy() for name, start in [("a", 60), ("b", 140), ("c", 220)]}
    sites["b"].X = sites["b"].X * 1.5 + np.random.default_rng(0).normal(scale=0.3, size=300)
    joined = anndata.concat(sites, label="site")
    nb.pp.add_network(joined, nb.get.network(world))
    nb.tl.leave_one_cohort_out(joined, "outcome", "site", n_jobs=1, **options)
    return nb.get.result(joined, "leave_one_cohort_out"), sites


def test_the_model_of_all_cohorts_scores_cohorts_only(world, small):
    result, sites = across_sites(world, n_permutations=19)
    test = result.network_test
    assert (result.verdict, result.signature.provenance["score"]) == ("helps", result.score)
    assert test.difference == pytest.approx(result.table["difference"].mean())
    nb.tl.predict(small, result)
    table = nb.get.result(small, "predict").table
    assert list(table) == ["sample", "score"]
    assert roc_auc_score(small.obs["outcome"].astype(int), table["score"]) > 0.75
    with pytest.raises(ValueError, match='scale="ranks"'):
        nb.tl.predict(small[:1].copy(), result)
    assert lent(small, result)[1].sources["n_samples"][0] == 240
    with pytest.raises(ValueError, match="this very data"):
        lent(sites["b"], result)


def test_the_model_of_all_cohorts_on_ranks_scores_one_patient_of_any_platform(world, small):
    result, _ = across_sites(world, scale="ranks", n_permutations=1)
    nb.tl.predict(small, result)
    table = nb.get.result(small, "predict").table
    assert roc_auc_score(small.obs["outcome"].astype(int), table["score"]) > 0.75
    alone = anndata.AnnData(np.exp(small.to_df().iloc[[7]]) + 3)
    nb.tl.predict(alone, result)
    assert nb.get.result(alone, "predict").table.iloc[0].equals(table.iloc[7])
    assert blended(small, result)[0].fit(np.arange(60)).trust > 0.5


def test_the_command_line_borrows_a_folder_and_a_list(world, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    world[60:].copy().write_h5ad("other.h5ad")
    world[:70].copy().write_h5ad("ours.h5ad")
    pd.DataFrame({"gene": world.var_names[:5], "direction": "up"}).to_csv("list.csv", index=False)

    def analyze(words):
        return CliRunner().invoke(
            app, f"analyze --target outcome --repeats 1 --permutations 1 --jobs 1 {words}".split()
        )

    analyze("other.h5ad --out other")
    assert "would overwrite" in analyze("ours.h5ad --borrow other --out other").output
    assert analyze("ours.h5ad --borrow other --borrow list.csv --out ours").exit_code == 0
    result = nb.evaluation.Result.from_json(Path("ours/results.json").read_text(encoding="utf-8"))
    sources = result.borrowing.sources[["source", "n_overlap", "overlap_checked"]].to_numpy().tolist()
    assert sources == [["other", 10, True], ["list.csv", 0, False]]
    genes = result.genes
    mostly = genes["borrowed"].abs() > (genes["weight"] - genes["borrowed"]).abs()
    assert 0 < mostly.sum() < len(genes)
    assert genes.loc[mostly, ["weight_low", "weight_high", "same_sign"]].isna().all(axis=None)
    top = genes[~mostly].head(20)
    assert top["weight"].between(top["weight_low"], top["weight_high"]).all()
    assert "could not be checked" in Path("ours/report.html").read_text(encoding="utf-8")
