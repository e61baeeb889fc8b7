import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse, stats

import nickbio as nb
from nickbio.evaluation import Result
from nickbio.evaluation._engine._loop import make_trainer
from nickbio.evaluation._saved_model import Panel
from nickbio.tl._study import Request, make_study

QUICK = {"n_repeats": 1, "n_jobs": 1, "network_key": False}
OUTCOMES = {
    "classes": {"target": "event"},
    "several": {"target": "third"},
    "survival": {"target": "event", "time": "time"},
    "horizon": {"target": "event", "time": "time", "horizon": 48},
    "continuous": {"target": "level", "continuous": True},
}


@pytest.fixture(scope="module")
def cohort():
    adata = nb.datasets.example()
    level = adata.to_df()["ESR1"]
    adata = adata[:, :600].copy()
    adata.obs["level"], adata.obs["third"] = level, pd.qcut(level, 3, labels=["a", "b", "c"])
    return adata


def panel_of(adata, n_genes=10, **options):
    adata = nb.tl.short_signature(adata, n_genes=n_genes, copy=True, **QUICK | options)
    return nb.get.result(adata, "short_signature")


@pytest.mark.parametrize("outcome", OUTCOMES.values(), ids=OUTCOMES)
def test_markers_keep_their_direction_and_references_cancel_a_shift(cohort, outcome):
    result, study = panel_of(cohort, reference_genes=3, **outcome), make_study(Request(cohort, **outcome))
    signature, values = result.signature, pd.DataFrame(study.values, columns=study.genes)
    assert signature.genes[10:] == signature.reference_genes
    own = study.outcome.response.T @ values[signature.genes[:10]].to_numpy()
    assert (np.sign(signature.weights[:, :10]) == np.sign(own)).all()
    assert np.ptp(signature.weights[:, 10:], axis=1).max() == 0
    shifted = values.add(np.random.default_rng(0).normal(size=len(values)), axis=0)
    assert_allclose(signature.scores(shifted), signature.scores(values), atol=1e-9)
    assert result.sizes["n_genes"].iloc[[0, -1]].tolist() == [5, 100]
    assert result.sizes.set_index("n_genes")["score"][10] == pytest.approx(result.performance.score)
    assert Result.from_json(result.to_json()).formula() == result.formula()


def test_weights_follow_students_t_and_the_full_model_and_the_formula_gives_the_score(cohort):
    result, study = (
        panel_of(cohort, target="event", reference_genes=2),
        make_study(Request(cohort, "event", network_key=False)),
    )
    values, case = pd.DataFrame(study.values, columns=study.genes), study.outcome.values == 1
    t, spread = stats.ttest_ind(values[case], values[~case]).statistic, values.std()
    full = make_trainer("default", study).fit(np.arange(len(values))).weights[0]
    strength = np.sign(t) * np.sqrt((t * full * spread**2 / (spread + spread.median())).clip(lower=0))
    markers, references = (result.genes.query("role == @role") for role in ["marker", "reference"])
    assert markers["gene"].tolist() == strength.abs().nlargest(10).index.tolist()
    ratios = markers["weight"].to_numpy() / (strength / spread)[markers["gene"]]
    assert_allclose(ratios, ratios.mean(), rtol=1e-5)
    eligible = (abs(t) < 1) & (values.mean() >= values.mean().quantile(0.75))
    assert references["gene"].tolist() == spread[eligible].nsmallest(2).index.tolist()

    text, patient = result.formula().replace("−", "-"), values.iloc[0]
    level = patient[text.split("mean of ")[1].split(", ")].mean()
    terms = re.findall(r"([+-]) (\S+) × \((\S+) - R\)", text)
    score = float(text.split()[2]) + sum(float(sign + size) * (patient[gene] - level) for sign, size, gene in terms)
    assert score == pytest.approx(result.signature.scores(values)[0, 0], abs=0.01)


@pytest.mark.parametrize("outcome", [OUTCOMES["survival"], OUTCOMES["continuous"]])
def test_a_fold_equals_a_fit_that_never_saw_the_test_samples(cohort, outcome):
    study = make_study(Request(cohort, **outcome))
    train, test = np.arange(120), np.arange(120, len(study.samples))
    fold = Panel(10, 3).trainer(study).predict(train, test)
    alone = replace(
        study, values=sparse.csr_array(study.values[train]), outcome=study.outcome[train], groups=study.groups[train]
    )
    fit = Panel(10, 3).trainer(alone).fit(train)
    assert_allclose(fold.scores, (study.values[test] - fit.center) @ fit.weights.T + fit.intercept, atol=1e-4)


def test_a_panel_has_the_clinical_figures_of_the_full_model(cohort):
    options = {"time": "time", "covariates": ["level"], "risk_groups": 3, "at": 36, "signature_size": 10}
    given = cohort.var_names[[7, 3]].tolist()
    analysis = nb.get.result(
        nb.tl.analyze(cohort, "event", reference_genes=given, copy=True, **options, **QUICK), "analyze"
    )
    short = analysis.short_signature
    assert short.performance.measures["measure"].equals(analysis.cross_validation.measures["measure"])
    assert len(short.performance.joint.risk_groups) == short.signature.baseline.n_groups == 3
    assert short.signature.joint is not None
    assert short.genes.query("role == 'reference'")[["gene", "selected"]].to_numpy().tolist() == [[g, 1] for g in given]


def test_borrowed_genes_never_weigh_against_the_cohort(cohort):
    own = cohort.to_df().corrwith(cohort.obs["level"])
    lent = np.sign(own[own.abs().nlargest(40).index[20:]])
    lent.iloc[:3] *= -1
    options = {"continuous": True, "borrow": [lent.rename_axis("gene").reset_index(name="weight")]}
    analysed = nb.tl.analyze(cohort, "level", signature_size=10, copy=True, **options, **QUICK)
    weights = nb.get.result(analysed, "analyze").short_signature.genes.set_index("gene")["weight"]
    assert (weights * own[weights.index] > 0).all()
    assert weights.index.isin(lent.index[3:]).sum() >= 5


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"reference_genes": ["NOSUCH"], "signature_size": 5}, "names NOSUCH"),
        ({"reference_genes": -1, "signature_size": 5}, "number of reference genes"),
        ({"reference_genes": 3, "signature_size": 5, "scale": "ranks"}, "with ranks"),
        ({"reference_genes": 3}, "signature_size"),
    ],
)
def test_reference_genes_that_cannot_work_are_refused(cohort, options, message):
    with pytest.raises(ValueError, match=message):
        nb.tl.analyze(cohort, "event", copy=True, **options, **QUICK)
