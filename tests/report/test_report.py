import base64
import re
from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from anndata import AnnData, read_h5ad

import nickbio as nb
from nickbio.report._answer import cards
from nickbio.report._methods import methods

QUICK = {"n_repeats": 1, "n_jobs": 1, "protocol": "paper"}


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.pieces = [], []
        self.feed(path.read_text(encoding="utf-8"))
        self.text = " ".join(self.pieces)
        self.top, self.methods = self.text.partition("Patients and data")[0], self.text.partition("For a manuscript")[2]

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        if self.lasttag not in ("style", "script"):
            self.pieces.append(data.strip())

    def all(self, name):
        return [attributes for tag, attributes in self.tags if tag == name]

    def figure_text(self):
        drawings = (base64.b64decode(image["src"].partition(",")[2]) for image in self.all("img"))
        return [text.text for svg in drawings for text in ElementTree.fromstring(svg).findall(".//{*}text")]


@pytest.fixture
def page_of(tmp_path):
    def written(adata, **options):
        nb.report.write(adata, tmp_path / "report.html", **options)
        return Page(tmp_path / "report.html")

    return written


@pytest.fixture
def small():
    return nb.datasets.simulate(n_samples=40, n_genes=60, effect=1.0)


def holding(result):
    adata = AnnData()
    nb.get.store(adata, "result", result)
    return adata


def test_the_answer_and_one_warning_come_first_and_the_methods_last(analysed, report):
    result, text = nb.get.result(analysed), Page(report).text
    parts = [
        f"AUC {result.auc:.2f}",
        "What drives it?",
        "Does the network help?",
        "The batch “plate” tracks the outcome",
        "Good to know.",
        *(note.partition("`")[0].strip() for note in result.cross_validation.notes["note"]),
        result.saved_model_words(),
        "For a manuscript",
        "ridge regression on the classes",
        "19 random networks made by shuffling",
        "Lavi O, Dror G, Shamir R",
        "seed 0",
        f"numpy {np.__version__}",
        "ab" * 32,
    ]
    places = [text.index(part) for part in parts[:5]] + [
        text.index(part, text.index("Patients and data")) for part in parts[5:]
    ]
    assert places == sorted(places)
    assert Page(report).top.count("tracks the outcome") == 1


def test_the_page_loads_nothing(report):
    addresses = [value for _, found in Page(report).tags for name, value in found.items() if name in ("src", "href")]
    assert addresses
    assert all(address.startswith(("data:", "#")) for address in addresses)
    assert not any(word in report.read_text(encoding="utf-8") for word in ("://", "url(", "@import"))


def test_names_stay_text(analysed, report):
    page = Page(report)
    assert set(nb.get.result(analysed).genes["gene"][:100]) <= set(page.pieces)
    assert "SHA-256 of <i>.tsv" in page.pieces
    assert page.all("script") == [{"type": "application/json"}, {}]
    assert page.all("b") == page.all("u") == []
    assert {'"><img src=x>', "健康"} <= set(page.figure_text())


def test_the_page_is_the_same_from_a_saved_file_whatever_matplotlib_s_settings(analysed, report, tmp_path):
    analysed.copy().write_h5ad(tmp_path / "data.h5ad")
    with mpl.rc_context({"text.usetex": True, "axes.facecolor": "black", "font.size": 30}):
        nb.report.write(read_h5ad(tmp_path / "data.h5ad"), tmp_path / "again.html")
        assert mpl.rcParams["font.size"] == 30
    assert (tmp_path / "again.html").read_bytes() == report.read_bytes()
    assert plt.get_fignums() == []


@pytest.mark.parametrize(
    ("verdict", "said", "unsaid"),
    [
        ("helps", "Yes, it helps", "does not prove"),
        ("no evidence", "does not prove that the network has no effect", "it helps"),
        ("hurts", "No, it hurts", "does not prove"),
    ],
)
def test_each_verdict_is_worded_with_its_doubt(example, verdict, said, unsaid):
    text = Page(example(verdict)[1]).text
    assert said in text
    assert unsaid not in text


@pytest.mark.parametrize(
    ("kind", "phrases"),
    [
        ("survival", ["time to “event”", "Cox regression", "Kaplan-Meier", "Higher risk"]),
        ("continuous", ["ridge regression", "Observed time", "Higher value"]),
        ("three classes", ["over the 3 classes", "each class against the rest", "For its class"]),
    ],
)
def test_each_kind_of_target_has_its_own_words_and_figures(example, kind, phrases):
    page = Page(example(kind)[1])
    text = " ".join([page.text, *page.figure_text()])
    assert [phrase for phrase in phrases if phrase not in text] == []
    assert "inner cross-validation" not in text


def test_the_top_has_one_auc_and_names_the_covariates(analysed, report):
    result, top = nb.get.result(analysed), Page(report).top
    assert re.findall(r"AUC [\d.]+", top) == [f"AUC {result.auc:.2f}"]
    assert "Does expression add to <u>age?" in top
    assert f"{result.controls.covariates['difference'][2]:+.3f}" in top


@pytest.mark.parametrize(("lowest", "answer"), [(0.6, "Yes, it helps"), (0.4, "No clear gain")])
def test_a_gain_over_the_covariates_counts_only_above_chance(analysed, lowest, answer):
    controls = nb.get.result(analysed).controls
    table = controls.covariates.assign(difference=0.2, difference_low=0.1, difference_high=0.3, ci_low=lowest)
    assert cards(replace(controls, covariates=table))[0].answer == answer


def test_no_evidence_says_what_gain_could_have_been_shown(analysed, page_of):
    test = nb.get.result(analysed).network_test
    test = replace(test, verdict="no evidence", detectable_gain=0.0712, n_planted_found=5)
    assert "could have shown a gain of about 0.07" in page_of(holding(test)).text
    assert "does not prove" in cards(replace(test, n_planted_found=0))[0].paragraphs[-1]


def test_each_of_several_networks_has_its_verdict(example):
    adata, path = example("several networks")
    pieces = [piece for piece in Page(path).pieces if piece]
    for row in nb.get.result(adata, "permutation_test").networks.itertuples():
        assert pieces[pieces.index(row.network) + 1 :][:2] == [row.verdict, f"{row.difference:+.3f}"]


def test_borrowing_opens_with_its_gain_and_the_overlap_that_was_not_checked(example):
    adata, path = example("borrowing")
    result, page = nb.get.result(adata).borrowing, Page(path)
    assert f"{result.gain:+.3f}" in page.top.partition("Does borrowing help?")[2]
    assert "Mostly borrowed" in page.figure_text()
    assert "Borrowed" in page.pieces
    assert "Overlap could not be checked" in page.top
    assert "199 random signatures" in page.methods


def test_cohorts_open_with_the_pooled_score_and_the_verdict(example):
    adata, path = example("cohorts")
    result, page = nb.get.result(adata, "leave_one_cohort_out"), Page(path)
    assert re.findall(r"AUC [\d.]+", page.top) == [f"AUC {result.pooled:.2f}"]
    assert "Does the network help?" in page.top
    assert "DerSimonian" in page.methods
    assert "Nadeau" not in page.methods


def test_a_survival_validation_sets_training_beside_it_in_the_unit_of_time(example):
    (adata, path), trained = example("survival validation"), nb.get.result(example("survival")[0])
    result, page = nb.get.result(adata, "validate"), Page(path)
    pieces = [piece for piece in page.pieces if piece]
    assert "In <i>second: 60 samples scored" in page.top
    assert f"had the event by {result.at:g} months" in page.top
    assert "Is one signature clearly the best?" in page.top
    assert "Follow-up (months)" in page.figure_text()
    row = pieces[pieces.index("Hazard ratio") + 1 :]
    assert [row[0][:4], row[2][:4]] == [f"{one.hazard_ratio:.2f}"[:4] for one in (result, trained)]
    assert "cut-offs frozen in training" in page.methods


def test_a_survival_validation_names_its_missing_genes_and_tests_its_groups(example):
    adata, path = example("survival validation")
    result, page = nb.get.result(adata, "validate"), Page(path)
    assert sorted(result.missing_genes["gene"]) == ["G59", "G60"]
    assert result.missing_genes["share"].sum() == pytest.approx(result.weight_lost)
    assert {"G59", "G60"} <= set(page.pieces)
    assert f"Risk groups: log-rank p = {result.log_rank_p:.2g}" in page.figure_text()
    assert "log-rank" in page.methods
    assert "log-rank" not in Page(example("survival")[1]).text


def test_a_page_without_a_network_shows_nothing_of_one(example):
    adata, path = example("no network")
    page = Page(path)
    assert not {"The network test", "Degree", "Module"} & set(page.pieces)
    assert "random networks" not in page.text
    for draw in (nb.pl.null, nb.pl.sweep, nb.pl.subnetwork):
        with pytest.raises(ValueError, match="without a network"):
            draw(adata)


def test_cohorts_and_stability_are_reported_without_a_network(small, page_of):
    del small.varp["network"]
    small.obs["site"] = ["A", "B"] * 20
    nb.tl.leave_one_cohort_out(small, "outcome", "site", n_jobs=1)
    nb.tl.stability(small, "outcome", n_genes=5, n_jobs=1)
    page = page_of(small)
    assert {"Across cohorts", "Stability"} <= set(page.pieces)
    assert not any(phrase in page.text for phrase in ("The network test", "Difference", "shuffled networks"))


def test_cohorts_keep_their_two_models_and_two_counts_apart(example, page_of):
    result = nb.get.result(example("cohorts")[0], "leave_one_cohort_out")
    table = result.table.assign(n_overlap=[2, 3], score=0.611, nick=0.722)
    saved, tested = page_of(holding(replace(result, table=table))).text.rsplit("The network test", 1)
    assert "Of the 65 samples, 60 were scored" in saved
    assert ("0.611" in saved, "0.722" in saved, "0.611" in tested, "0.722" in tested) == (True, False, False, True)


def test_a_published_list_is_given_no_training_and_no_risks(example):
    page = Page(example("published list")[1])
    assert "a published list of genes and weights" in page.top
    assert "training patients could not be checked" in page.top
    assert "weighted sum of the cohort's z-scores" in page.methods
    assert not any(phrase in page.text for phrase in ("trained on 0", "face value", "Sensitivity"))


def test_a_horizon_was_weighted_for_censoring_only_since_format_2(example):
    result = nb.get.result(example("horizon")[0], "cross_validate")
    assert "inverse probability" in methods(result)[0]
    old = nb.evaluation.Result.from_dict(result.to_dict() | {"format_version": 1})
    assert "leaving out samples censored earlier" in methods(old)[0]


def test_a_model_without_weights_has_no_genes(example):
    adata, path = example("no signature")
    assert "no signature is saved" in Page(path).text
    assert "Genes" not in Page(path).pieces
    with pytest.raises(ValueError, match="no weights on the genes"):
        nb.pl.weights(adata)


def test_a_validation_opens_with_its_bias_its_model_and_those_scored(example):
    adata, path = example("validation")
    table, top = nb.get.result(adata, "validate").predictions, Page(path).top
    assert "No, too high" in top
    assert f"predicts {table['probability'].mean():.0%} on average, where {12 / len(table):.0%} were" in top
    assert f"({len(table) - 12} “0”, 12 “1”)" in top
    assert "support vector machine with the network's kernel”, trained on 60 samples to predict" in top


@pytest.mark.parametrize(
    ("gains", "fdr", "answer"),
    [
        ([0, 0.005, -0.2], [0.6, 0.01], "“Five nearest neighbours” is clearly behind"),
        ([0, -0.005, -0.2], [0.6, 0.01], "“Five nearest neighbours” is clearly behind"),
        ([0, 0.1, 0.09], [0.01, 0.01], "“Linear SVM, no network” is clearly behind"),
        ([0, 0.01, 0.005], [0.6, 0.7], "No clear winner"),
        ([0, -0.1, -0.2], [0.01, 0.01], "Linear SVM, no network"),
        ([0, 0.1, 0.0], [0.01, 1], "NICK: an SVM with the network's kernel"),
    ],
)
def test_a_winner_must_clearly_beat_every_other_model(example, gains, fdr, answer):
    result, gains = nb.get.result(example("comparison")[0], "compare"), np.array(gains)
    reach = np.array([0, 0.02, 0.02])
    changes = {"difference": gains, "difference_low": gains - reach, "difference_high": gains + reach}
    table = result.table.assign(auc=0.7 + gains, fdr=[np.nan, *fdr], **changes)
    assert cards(replace(result, table=table))[0].answer == answer


def test_compared_models_are_spelt_out_with_the_loss_that_they_used(example, small):
    assert "Five nearest neighbours (knn)" in Page(example("comparison")[1]).pieces
    nb.tl.compare(small, "event", {"mine": "svm", "nick": "nick"}, time="time", **QUICK)
    text = methods(nb.get.result(small, "compare"))[0]
    assert "“mine: Cox regression, no network” and “Cox regression with the network's kernel”" in text


def test_the_methods_tell_of_probes_lost_samples_and_the_mean_over_folds(small, page_of):
    del small.varp["network"]
    genes = nb.pp.collapse_probes(small, {probe: f"gene{k // 2}" for k, probe in enumerate(small.var_names)})
    genes.obs["outcome"] = genes.obs["outcome"].where(np.arange(40) >= 3)
    nb.tl.cross_validate(genes, "outcome", "svm", n_repeats=2, n_jobs=1)
    page = page_of(genes)
    for phrase in (
        "each the mean of its probes",
        "We excluded 3 samples without an outcome",
        "the mean over the 10 test sets",
    ):
        assert phrase in page.methods
    assert "Of 40 samples read, 37 were scored. Left out: 3 (no usable outcome" in page.text


def test_a_validation_s_methods_tell_of_its_own_probes(example, page_of):
    new = nb.datasets.simulate(n_samples=30, n_genes=120, rng=3)
    probes = {f"probe{k}": f"G{1 + k // 2}" for k in range(120)}
    new.var_names = list(probes)
    nb.tl.validate(new, "event", example("survival")[0], time="time", probes=probes)
    assert "120 probes or other ids gave 60 genes, each the mean of its probes." in page_of(new).methods


def test_the_methods_open_with_the_samples_and_hold_no_log_line_or_advice(report):
    assert Page(report).methods.partition("Copy methods")[2].strip().startswith("We analysed gene expression in 60")
    assert "are linked, by" in Page(report).text
    assert "are linked, by" not in Page(report).methods
    assert "computed within its levels." in Page(report).methods
    assert "`" not in Page(report).methods


def test_an_old_result_is_described_as_it_was_made(example):
    page = Page(example("format 1")[1])
    for phrase in ("support vector machine", "β in {0, 0.1, 1, 10}", "among the linked genes"):
        assert phrase in page.methods
    assert not any(phrase in page.text for phrase in ("same weight", "ridge", "whole interval", "Brier"))


def test_a_score_near_chance_is_not_praised(small, page_of):
    small.obs["coin"] = [0, 1] * 20
    nb.tl.cross_validate(small, "coin", scheme="loo", protocol="paper", n_jobs=1)
    text = page_of(small).text
    assert "The interval includes chance" in text
    assert "a linear support vector machine" in text
    assert "leave-one-out" in text
    assert "Nadeau" not in text


def test_validation_owns_up_to_scoring_training_patients(analysed, page_of):
    new = analysed[10:].copy()
    nb.tl.validate(new, "<b>state", analysed, keep_overlap=True, batch=False)
    text = page_of(new, keys=["validate"]).text
    assert "flatters the model" in text
    assert "50 samples that matched training patients were scored all the same" in text
    assert "Does the network help?" not in text


def test_every_other_result_gets_a_section(small, page_of):
    small.obs["site"] = ["A", "B"] * 20
    small.uns["theirs"] = {"type": np.arange(3), "format_version": 1}
    tl = nb.tl
    tl.sweep(small, "outcome", values=[0, 1], **QUICK)
    tl.sweep(small, "event", values=[0, 1], key_added="second", **QUICK)
    tl.controls(small, "outcome", covariates=["site"], n_permutations=1, **QUICK)
    tl.stability(small, "outcome", n_genes=5, n_permutations=1, n_jobs=1)
    tl.short_signature(small, "outcome", 5, **QUICK)
    tl.predict(small, nb.get.result(small, "short_signature"))
    tl.contributions(small, nb.get.result(small, "short_signature"), "sample1")
    tl.enrich(small, {"first": small.var_names[:9]}, ["G1", "G2"])
    tl.differential_expression(small, "~ outcome")
    tl.coexpression(small, n_pairs=100, n_permutations=1)
    tl.pca(small, 2)
    tl.cluster(small, 2)
    tl.find_duplicates(small)
    tl.reveal(small, max_inputs=1, mask_var=np.arange(60) < 3)

    page = page_of(small, title="All of it")
    assert len(page.all("section")) == 15 + 1
    for heading in (
        "All of it",
        "Does expression add to site?",
        "Short signature: prediction",
        "The sweep over β (second, for “event”)",
    ):
        assert heading in page.pieces
    assert "Smyth GK (2004)" in page.text
    assert "Ritchie" not in page.text


def test_a_genome_of_rows_makes_a_small_page(small, tmp_path):
    nb.tl.differential_expression(small, "~ outcome")
    result = nb.get.result(small, "differential_expression")
    values = np.random.default_rng(0).random((20_000, 6))
    table = pd.DataFrame(values, [f"GENE{k}" for k in range(20_000)], result.table.columns)
    nb.report.write(holding(replace(result, table=table)), tmp_path / "report.html")
    assert (tmp_path / "report.html").stat().st_size < 1_600_000
    assert table["P.Value"].idxmin() in Page(tmp_path / "report.html").pieces


def test_a_failure_leaves_the_old_report(analysed, small, tmp_path, monkeypatch):
    path = tmp_path / "report.html"
    path.write_text("old")
    with pytest.raises(ValueError, match="no result to report"):
        nb.report.write(small, path)
    with pytest.raises(ValueError, match="no result 'compare'"):
        nb.report.write(analysed, path, keys=["compare"])

    def fill_the_disk(file, text, **options):
        file.write_bytes(b"half")
        raise OSError("No space left")

    monkeypatch.setattr(Path, "write_text", fill_the_disk)
    with pytest.raises(OSError, match="No space"):
        nb.report.write(holding(nb.get.result(analysed).sweep), path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
