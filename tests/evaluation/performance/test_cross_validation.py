import numpy as np
import pytest
import scanpy
from anndata import concat
from numpy.testing import assert_allclose
from scipy import sparse, stats
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import SGDClassifier
from sklearn.metrics import roc_auc_score

import nickbio as nb
from nickbio.models import NICKClassifier, NICKCox, NICKRidge, NICKRidgeClassifier, SpectralClassifier


def cross_validated(adata, model=None, target="outcome", **options):
    nb.tl.cross_validate(adata, target, model, **{"n_repeats": 1, "n_jobs": 1} | options)
    return nb.get.result(adata, "cross_validate")


@pytest.mark.parametrize(
    "model",
    [
        NICKClassifier(),
        NICKClassifier(select=25, normalize=False, class_weight=None),
        NICKClassifier(select=25, restrict="pivots"),
        NICKClassifier(beta=(0, 1, 10), C=(0.1, 10), select=80),
        SpectralClassifier(select=25),
        NICKRidge(),
        NICKRidge(average=True),
        NICKRidgeClassifier(),
        NICKRidgeClassifier(average=True),
        NICKRidgeClassifier(average=True, select=25),
        NICKCox(average=True),
        NICKCox(select=25),
    ],
    ids=repr,
)
def test_the_shared_kernel_equals_plain_fits_on_each_fold(adata, model):
    model = clone(model).set_params(network=nb.get.network(adata))
    columns, options = {
        "classes": ("outcome", {}),
        "continuous": ("time", {"target": "time", "continuous": True}),
        "survival": (["time", "event"], {"target": "event", "time": "time"}),
    }[model.kind]
    X, y = adata.to_df(), adata.obs[columns]
    for _, fold in cross_validated(adata, model, **options).out_of_fold.groupby("fold"):
        plain, test = model.fit(X.drop(fold["sample"]), y.drop(fold["sample"])), X.loc[fold["sample"]]
        assert_allclose(fold["score"], getattr(plain, "decision_function", plain.predict)(test), atol=1e-6)
        if model.kind == "classes":
            assert_allclose(fold["probability"], plain.predict_proba(test)[:, 1], atol=1e-5)


def test_the_interval_is_nadeau_and_bengios(adata):
    result = cross_validated(adata[:, 20:].copy(), "svm", n_repeats=3)
    folds = result.out_of_fold.groupby(["repeat", "fold"])
    areas = np.array([roc_auc_score(adata.obs["outcome"][f["sample"]], f["score"]) for _, f in folds])
    reach = stats.t.ppf(0.975, 4) * np.sqrt((1 / 15 + 1 / 4) * areas.var(ddof=1))
    assert_allclose([result.score, *result.ci], np.minimum(areas.mean() + np.array([0, -reach, reach]), 1))
    assert np.trapezoid(result.roc["tpr"], result.roc["fpr"]) == pytest.approx(result.score, abs=0.01)


@pytest.mark.parametrize(("model", "protocol"), [("default", "default"), ("nick", "paper")])
def test_noise_averages_one_half(model, protocol):
    cohorts = (nb.datasets.simulate(n_samples=50, n_genes=600, effect=0, rng=seed) for seed in range(20))
    assert np.mean([cross_validated(one, model, protocol=protocol).score for one in cohorts]) == pytest.approx(
        0.5, abs=0.06
    )


def test_duplicated_samples_do_not_leak():
    scores = []
    for seed in range(8):
        once = nb.datasets.simulate(n_samples=50, n_genes=200, effect=0, rng=seed)
        twice = concat([once, once], index_unique="-")
        twice.X += np.random.default_rng(seed).normal(0, 0.3, twice.shape)
        scores.append([cross_validated(twice, "svm", groups=groups).score for groups in (None, False)])
    together, split = np.mean(scores, axis=0)
    assert together == pytest.approx(0.5, abs=0.08)
    assert split > 0.85


def test_named_groups_stay_in_one_fold(adata):
    adata.obs["patient"] = [f"p{k // 3}" for k in range(60)]
    tested = cross_validated(adata, groups="patient").out_of_fold
    assert tested.groupby(adata.obs["patient"][tested["sample"]].to_numpy())["fold"].nunique().max() == 1


@pytest.mark.parametrize(("scheme", "n_splits", "n_tested"), [("holdout", 1, 12), ("random", 4, 48), ("loo", 60, 60)])
def test_other_schemes(adata, scheme, n_splits, n_tested):
    result = cross_validated(adata, scheme=scheme, n_repeats=4)
    assert (len(result.folds), len(result.out_of_fold)) == (n_splits, n_tested)
    assert 0.5 < result.ci[0] <= result.score <= result.ci[1] <= 1


def test_leave_one_out_does_not_punish_a_model_that_knows_only_the_class_sizes(adata):
    # Plain leave-one-out gives this model an AUC of 0.
    assert cross_validated(adata, DummyClassifier(), scheme="loo").score == 0.5


def test_sparse_values_layers_and_gene_order_give_the_same_scores(adata):
    adata.X[adata.X < 7] = 0
    adata.X[3, 5] = np.nan
    expected = cross_validated(adata, protocol="paper").predictions["score"]
    other = adata[:, ::-1].copy()
    other.layers["values"], other.X = sparse.csc_matrix(other.X), np.zeros(other.shape)
    assert_allclose(cross_validated(other, layer="values", protocol="paper").predictions["score"], expected, atol=1e-7)


def test_a_mask_is_the_same_as_a_subset(adata):
    expected = cross_validated(adata[:, adata.var["planted"]].copy()).predictions["score"]
    assert_allclose(cross_validated(adata, mask_var="planted").predictions["score"], expected)


def test_ten_cell_types():
    cells = scanpy.datasets.pbmc68k_reduced()
    result = cross_validated(cells, "svm", "bulk_labels")
    assert result.roc["class"].nunique() == 10
    assert result.confusion["count"].sum() == 700
    assert result.score > 0.9


def test_compare_pairs_the_models_on_the_folds_of_cross_validate(adata):
    nb.tl.compare(adata, "outcome", ["svm", "nick", DummyClassifier()], n_repeats=2, n_jobs=1)
    nb.tl.sweep(adata, "outcome", values=[1, 0], model="nick", n_repeats=2)
    table, sweep = nb.get.result(adata, "compare").table, nb.get.result(adata, "sweep").table
    plain, nick = (cross_validated(adata, name, n_repeats=2).folds["score"] for name in ("svm", "nick"))
    t = (nick - plain).mean() / np.sqrt((1 / 10 + 1 / 4) * (nick - plain).var())
    assert_allclose(table["auc"], [plain.mean(), nick.mean(), 0.5])
    assert_allclose([table["p_value"][1], sweep["p_value"][0]], 2 * stats.t.sf(abs(t), 9))
    assert table["mean_rank"][2] == 3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "status"}, "no column 'status'.*'outcome'"),
        ({"model": "forest"}, "no model named 'forest'.*hypergene"),
        ({"model": NICKRidge()}, "does not fit"),
        ({"n_folds": 31}, "has 30 sample.*too few"),
        ({"n_repeats": 10**9}, "repeats"),
        ({"protocol": "fast"}, "`protocol` is 'fast'"),
        ({"layer": "raw"}, "no layer 'raw'"),
        ({"network_key": "other", "model": "nick"}, "no network"),
        ({"n_jobs": 0}, "jobs is 0"),
    ],
)
def test_bad_arguments_are_named(adata, options, message):
    with pytest.raises(ValueError, match=message):
        cross_validated(adata, **options)


def test_a_job_that_cannot_fit_is_refused_before_it_starts():
    values = sparse.random_array((200_000, 400_000), density=1e-8, format="csr", rng=0)
    with pytest.raises(MemoryError, match=r"needs about [\d,.]+ GB.*fewer genes"):
        NICKClassifier().fit(values, np.arange(200_000) % 2)


@pytest.mark.parametrize(("n_copies", "batch_effect", "n_genes"), [(2, 0, 30), (8, 0, 400), (2, 1.5, 400)])
def test_repeats_stay_together_behind_a_mask_in_numbers_or_across_batches(n_copies, batch_effect, n_genes):
    rng, once = np.random.default_rng(0), nb.datasets.simulate(n_samples=30, n_genes=400, effect=0)
    copies = concat([once] * n_copies, index_unique="-")
    copies.X += rng.normal(0, 0.3, copies.shape) + np.repeat(rng.normal(0, batch_effect, (n_copies, 400)), 30, axis=0)
    tested = cross_validated(copies, "svm", mask_var=np.arange(400) < n_genes).out_of_fold
    assert tested.groupby(tested["sample"].str.partition("-")[0])["fold"].nunique().max() == 1


def test_an_estimator_gets_the_datas_network_the_seed_and_its_class_weights(adata):
    assert cross_validated(adata, NICKClassifier()).score == cross_validated(adata, "nick").score
    adata.obs["status"] = adata.obs["outcome"].map({0: "alive", 1: "dead"})
    for model in (NICKClassifier(C=0.1, class_weight={"dead": 50}), SGDClassifier(class_weight={"dead": 50})):
        first, second = (cross_validated(adata, model, "status").predictions for _ in range(2))
        assert first.equals(second)
    assert (
        cross_validated(adata, NICKClassifier(C=0.1, class_weight={"dead": 50}), "status").predictions["prediction"]
        == "dead"
    ).all()


def test_a_perfect_score_on_ten_samples_is_not_certain():
    result = cross_validated(nb.datasets.simulate(n_samples=10, n_genes=200, effect=2))
    assert result.score == 1
    assert 0.5 < result.ci[0] < 0.8


def test_a_sample_without_values_is_left_out(adata):
    adata.X[5] = np.nan
    result = cross_validated(adata)
    assert result.n_samples == 59
    assert result.notes["note"].str.contains("Left out 1 sample without expression").any()


def test_the_choice_of_the_positive_class_changes_no_score(adata):
    assert_allclose(cross_validated(adata, positive=0).folds["score"], cross_validated(adata).folds["score"])
