import base64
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

QUICK = {"n_repeats": 1, "n_jobs": 1, "protocol": "paper"}


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.pieces = [], []
        self.feed(path.read_text(encoding="utf-8"))
        self.text = " ".join(self.pieces)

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


def test_the_warning_and_the_answer_come_first_and_the_methods_last(analysed, report):
    result, text = nb.get.result(analysed), Page(report).text
    parts = [
        "The batch “plate” tracks the outcome",
        f"AUC {result.auc:.2f}",
        "Does the network help?",
        *result.cross_validation.notes["note"],
        result.saved_model_words(),
        "ridge regression on the classes",
        "19 random networks made by shuffling",
        "Lavi O, Dror G, Shamir R",
        "seed 0",
        f"numpy {np.__version__}",
        "ab" * 32,
    ]
    places = [text.index(part) for part in parts]
    assert places == sorted(places)


def test_the_page_loads_nothing(report):
    addresses = [value for _, found in Page(report).tags for name, value in found.items() if name in ("src", "href")]
    assert addresses
    assert all(address.startswith(("data:image/svg+xml", "#")) for address in addresses)
    assert not any(word in report.read_text(encoding="utf-8") for word in ("://", "url(", "@import"))


def test_names_stay_text(analysed, report):
    page = Page(report)
    assert set(analysed.var_names) <= set(page.pieces)
    assert "SHA-256 of <i>.tsv" in page.pieces
    assert (len(page.all("script")), page.all("b")) == (1, [])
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
def test_each_verdict_is_worded_with_its_doubt(analysed, page_of, verdict, said, unsaid):
    test = replace(nb.get.result(analysed).network_test, verdict=verdict, planted_gains=None)
    text = page_of(holding(test)).text
    assert said in text
    assert unsaid not in text


@pytest.mark.parametrize(
    ("target", "options", "phrases"),
    [
        ("event", {"time": "time"}, ["time to “event”", "Cox regression", "Kaplan-Meier", "Higher risk"]),
        ("time", {"continuous": True}, ["ridge regression", "Observed time", "Higher value"]),
        ("kind", {}, ["over the 3 classes", "each class against the rest", "For its class"]),
    ],
)
def test_each_kind_of_target_has_its_own_words_and_figures(small, page_of, target, options, phrases):
    small.obs["kind"] = list("abc" * 14)[:40]
    nb.tl.analyze(small, target, n_permutations=1, **options, **QUICK)
    page = page_of(small)
    text = " ".join([page.text, *page.figure_text()])
    assert [phrase for phrase in phrases if phrase not in text] == []
    assert "inner cross-validation" not in text


def test_a_score_near_chance_is_not_praised(small, page_of):
    small.obs["coin"] = [0, 1] * 20
    nb.tl.cross_validate(small, "coin", scheme="loo", protocol="paper", n_jobs=1)
    text = page_of(small).text
    assert "not clearly better than chance" in text
    assert "a linear support vector machine" in text
    assert "leave-one-out" in text
    assert "Nadeau" not in text


def test_validation_owns_up_to_scoring_training_patients(analysed, page_of):
    new = analysed[10:].copy()
    nb.tl.validate(new, "<b>state", analysed, keep_overlap=True)
    text = page_of(new, keys=["validate"]).text
    assert "flatters the model" in text
    assert "50 samples that matched training patients were scored all the same" in text
    assert "Does the network help?" not in text


def test_every_other_result_gets_a_section(small, page_of):
    small.obs["site"] = ["A", "B"] * 20
    small.uns["theirs"] = {"type": np.arange(3), "format_version": 1}
    tl = nb.tl
    tl.leave_one_cohort_out(small, "outcome", "site", protocol="paper", n_jobs=1)
    tl.compare(small, "outcome", ["svm", "nick"], **QUICK)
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
    assert len(page.all("section")) == 16 + 2
    for heading in (
        "All of it",
        "Does it carry over between cohorts?",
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
    assert (tmp_path / "report.html").stat().st_size < 1_000_000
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
