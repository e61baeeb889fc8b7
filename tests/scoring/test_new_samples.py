"""Saved models on samples that they have not seen."""

import anndata
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import nickbio as nb

QUICK = {"n_permutations": 1, "n_repeats": 1}


def analysed(adata, target="outcome", **options):
    nb.tl.analyze(adata, target, **QUICK, **options)
    return nb.get.result(adata, "analyze")


def predicted(adata, signature, **options):
    return nb.get.result(nb.tl.predict(adata, signature, copy=True, **options), "predict").table


def validated(adata, training, target="outcome", **options):
    return nb.get.result(nb.tl.validate(adata, target, training, copy=True, **options), "validate")


@pytest.fixture(scope="module")
def split():
    cohort = nb.datasets.simulate(n_samples=120, n_genes=200, n_modules=2, effect=0.6)
    training = cohort[:60].copy()
    analysed(training)
    return training, cohort[60:]


def test_the_signature_is_the_estimator(adata):
    result = analysed(adata)
    model = nb.models.NICKRidgeClassifier(nb.get.network(adata), average=True).fit(adata.to_df(), adata.obs["outcome"])
    table = predicted(adata, result)
    assert_allclose(table["score"], model.decision_function(adata.to_df()), atol=1e-6)
    assert_allclose(table["probability"], model.predict_proba(adata.to_df())[:, 1], atol=1e-5)


@pytest.mark.parametrize("log_first", [True, False])
@pytest.mark.parametrize("method", ["mean", "median", "max_variance"])
@pytest.mark.parametrize("scale", ["linear", "counts"])
def test_raw_probes_are_prepared_as_in_training_alone_or_in_a_batch(adata, scale, method, log_first):
    rng = np.random.default_rng(0)
    values = 2 ** (np.repeat(adata.X, 3, axis=1) + rng.normal(0, 0.5, (60, 600)))
    values = values.round() if scale == "counts" else values
    values[0, :3] = np.nan
    raw = anndata.AnnData(values, obs=adata.obs, var=pd.DataFrame(index=[f"p{k}" for k in range(600)]))
    mapping = pd.Series(np.repeat(adata.var_names, 3), index=raw.var_names)
    genes = nb.pp.collapse_probes(nb.pp.log_transform(raw, copy=True) if log_first else raw, mapping, method=method)
    nb.pp.add_network(genes, nb.get.network(adata))
    signature = analysed(genes).signature

    expected = signature.predict(nb.pp.prepare(genes, copy=True).to_df())["score"]
    for probes in (None, mapping):
        assert_allclose(predicted(raw, signature, probes=probes)["score"], expected, atol=1e-12)
        assert_allclose(predicted(raw[[7]], signature, probes=probes)["score"], expected[7], atol=1e-12)
    assert_allclose(predicted(genes, signature)["score"], expected, atol=1e-12)


def test_missing_genes_stop_a_prediction_unless_allowed(split):
    training, new = split
    signature = nb.get.result(training).signature
    with pytest.raises(ValueError, match=r"1 of the signature's 200 genes.*G1;.*`allow_missing`"):
        predicted(new[:, 1:], signature)
    at_mean = new.copy()
    at_mean.X[:, 0] = training.X[:, 0].mean()
    assert_allclose(
        predicted(new[:, 1:], signature, allow_missing=True)["score"], predicted(at_mean, signature)["score"]
    )


@pytest.mark.parametrize(
    ("change", "message"), [(np.exp2, "another scale.*scale=.linear"), (lambda x: x - 8, "another scale or platform")]
)
def test_another_scale_stops_a_prediction(split, change, message):
    training, new = split[0], split[1].copy()
    new.X = change(new.X)
    with pytest.raises(ValueError, match=message):
        predicted(new, nb.get.result(training))


def test_validation_undoes_a_platform_effect_without_the_outcomes(split):
    training, new = split
    other, rng = new.copy(), np.random.default_rng(0)
    other.X = other.X * rng.uniform(0.5, 2, 200) + rng.normal(size=200)
    other.obs["outcome"] = rng.permutation(other.obs["outcome"])
    expected = validated(new, training, harmonize="zscore").predictions["score"]
    assert_allclose(validated(other, training).predictions["score"], expected)
    assert validated(new, training).ci[0] > 0.8


def test_validation_leaves_out_training_patients_and_counts_lost_weight(split):
    training, new = split
    mixed = anndata.concat([training[:10], new], index_unique="-")[:, 20:].copy()
    result, signature = validated(mixed, training), nb.get.result(training).signature
    assert (result.n_overlap, result.n_samples, result.n_missing_genes) == (10, 60, 20)
    influence = np.abs(signature.weights[0]) * training.X.std(axis=0)
    assert result.weight_lost == pytest.approx(influence[:20].sum() / influence.sum())
    assert validated(mixed, training, keep_overlap=True).n_samples == 70


def test_validation_keeps_the_positive_level_of_training(adata, split):
    training = split[0].copy()
    analysed(training, positive=0)
    assert validated(split[1], training).auc > 0.8


def test_cohorts_that_cannot_be_validated_are_refused(split):
    training, new = split
    linear = new.copy()
    linear.X = 2**linear.X
    for cohort, message in [
        (new[:, 190:], "too few of the signature's genes"),
        (linear, "another scale"),
        (training, "60 training patients"),
    ]:
        with pytest.raises(ValueError, match=message):
            validated(cohort, training)
    assert validated(linear, training, scale="linear").auc == pytest.approx(validated(new, training).auc)


def test_each_cohort_is_scored_without_the_patients_that_it_shares(split):
    training, new = split
    shifted = anndata.concat([training[:5], new])
    shifted.X += 3
    both = anndata.concat({"a": training, "b": shifted}, label="study", index_unique="-")
    nb.pp.add_network(both, nb.get.network(training))
    nb.tl.leave_one_cohort_out(both, "outcome", "study")
    table = nb.get.result(both, "leave_one_cohort_out").table
    assert table[["cohort", "n_samples", "n_overlap"]].to_numpy().tolist() == [["a", 55, 5], ["b", 60, 5]]
    assert (table["ci_low"] > 0.7).all()


def test_van_t_veer_validates_on_van_de_vijver(real_cohort):
    training, new = real_cohort("vantveer"), real_cohort("vandevijver")
    # The default model misses this target; docs/results.md has its figure.
    analysed(training, "metastases", model="nick_tuned")
    result = validated(new, training, "metastasis_5y")
    right = new.obs["vantveer_sample"][result.overlap["sample"]].to_numpy() == result.overlap["training_sample"]
    assert right.sum() >= 60
    assert (~right).sum() <= 2
    assert result.auc >= 0.72


def test_survival_on_van_de_vijver(real_cohort):
    adata = real_cohort("vandevijver")
    result = analysed(adata, "EVENTdeath", time="TIMEsurvival")
    assert result.c_index >= 0.72
    assert result.auc is None
    last = result.cross_validation.survival.query("time < 10").groupby("group")["survival"].last()
    assert last["high risk"] < last["low risk"] - 0.2


def test_counts_are_not_taken_for_intensities_and_need_their_whole_library(adata):
    linear, counts = adata.copy(), adata.copy()
    linear.X, counts.X = 2**adata.X, np.round(2**adata.X)
    with pytest.raises(ValueError, match="looks like counts"):
        predicted(counts, analysed(linear))
    with pytest.raises(ValueError, match="summed over 200"):
        predicted(counts[:, :100], analysed(counts, mask_var=np.arange(200) < 100))


def test_validation_keeps_the_event_level_of_training(split):
    training, new = (part.copy() for part in split)
    for part in (training, new):
        part.obs["status"] = 1 - part.obs["event"]
    analysed(training, "status", time="time", positive=0)
    assert (
        validated(new, training, "status", time="time").c_index
        == validated(new, training, "event", time="time").c_index
    )


def test_one_sample_on_another_scale_gets_no_prediction_in_a_batch(split):
    training, new = split[0], split[1].copy()
    new.X[3] *= 2
    table = predicted(new, nb.get.result(training))
    assert table["sample"][table["score"].isna()].tolist() == ["sample64"]
    assert "standard deviations" in table["reason"][3]


def test_validation_does_not_guess_which_class_is_which(split):
    training, new = split[0].copy(), split[1]
    training.obs["class"] = training.obs["outcome"].map({1: "basal", 0: "luminal"})
    analysed(training, "class")
    with pytest.raises(ValueError, match=r"stands for 'luminal'.*`positive`"):
        validated(new, training)
    assert validated(new, training, positive=0).auc > 0.8


def test_cohorts_must_code_the_outcome_alike(adata):
    adata.obs["study"] = ["a", "b"] * 30
    adata.obs["outcome"] += adata.obs["study"] == "b"
    with pytest.raises(ValueError, match="code 'outcome' differently"):
        nb.tl.leave_one_cohort_out(adata, "outcome", "study", positive=1)


@pytest.fixture
def counts(adata):
    rng = np.random.default_rng(0)
    means = 2 ** (adata.to_df() - adata.X.mean()) * rng.lognormal(3, 2, adata.n_vars) * rng.uniform(1, 4, (60, 1))
    return pd.DataFrame(rng.poisson(means).astype(float), means.index, means.columns)


def trained_on(values, adata, **options):
    data = anndata.AnnData(values, obs=adata.obs)
    nb.pp.prepare(data, nb.get.network(adata), **options)
    return analysed(data, model="svm").signature


def test_estimated_counts_are_counts_and_tpm_are_not(adata, counts, tmp_path):
    tpm = counts.div(counts.sum(axis="columns") / 1e6, axis="index")
    salmon = pd.DataFrame({"EffectiveLength": 9, "TPM": tpm.iloc[0], "NumReads": counts.iloc[0] * 1.0001})
    salmon.rename_axis("Name").to_csv(tmp_path / "quant.sf", sep="\t")
    new, signature = nb.io.read_expression(tmp_path / "quant.sf"), trained_on(counts, adata)
    assert_allclose(
        predicted(new, signature)["score"], predicted(anndata.AnnData(counts[:1]), signature)["score"], 0.01
    )
    for data, model in [(anndata.AnnData(tpm), trained_on(counts * 1.0001, adata)), (new, trained_on(tpm, adata))]:
        with pytest.raises(ValueError, match="another scale: it looks like"):
            predicted(data, model)


def test_a_new_annotation_may_give_some_genes_a_new_version(adata, counts):
    old, new = ([f"ENSG{i:011}.{1 + step * (i % 2)}" for i in range(adata.n_vars)] for step in (0, 1))
    signature = trained_on(counts.set_axis(old, axis=1), adata, probes=dict(zip(old, counts, strict=True)))
    scores = (predicted(anndata.AnnData(counts.set_axis(ids, axis=1)), signature)["score"] for ids in (old, new))
    assert_allclose(*scores)


def test_one_strong_training_array_lets_no_other_base_pass(adata):
    ratios = adata.to_df() - adata.to_df().mean()
    ratios.iloc[0] *= 2.8
    signature = trained_on(ratios, adata)
    assert predicted(anndata.AnnData(ratios), signature)["score"][1:].notna().all()
    with pytest.raises(ValueError, match="times as large"):
        predicted(anndata.AnnData(ratios[1:2] * np.log2(10)), signature)
