import re
import shutil
import struct
import zlib
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pytest
from typer.testing import CliRunner

import nickbio as nb
from nickbio.cli._app import app
from nickbio.notes import notes_of
from nickbio.report._export import _text
from nickbio.report._labels import Labels
from nickbio.report._methods import methods
from nickbio.report._write import body

STORED = Path(__file__).parents[1] / "evaluation/stored"
QUICK = {"n_repeats": 1, "n_jobs": 1, "network_key": False}
LABELS = {"outcome": "<b>Death</b>", "1": "$x$ died within five years", "0": "=1+1", "G1": "No gene"}


def export(*arguments):
    return CliRunner().invoke(app, ["export", *map(str, arguments)])


def svg_words(path):
    return " ".join(" ".join(ElementTree.parse(path).getroot().itertext()).split())


@pytest.fixture(scope="module")
def graded():
    adata = nb.datasets.simulate(n_samples=60, n_genes=60, effect=1.0)
    adata.obs["grade"] = pd.Categorical(["0", "1", "x"] * 20)
    return adata


@pytest.fixture(scope="module")
def paper(graded, tmp_path_factory):
    adata, out = graded.copy(), tmp_path_factory.mktemp("paper")
    nb.tl.analyze(adata, "outcome", covariates=["grade"], **QUICK)
    with pytest.warns(UserWarning, match="is named 'G1'. Check"):
        nb.report.export(adata, out, labels=LABELS)
    nb.report.write(adata, out / "page.html")
    return out


@pytest.fixture(scope="module")
def compared(graded, tmp_path_factory):
    adata, folder = graded.copy(), tmp_path_factory.mktemp("compared")
    nb.tl.compare(adata, "outcome", ["svm", "knn"], **QUICK)
    (folder / "comparison.json").write_text(nb.get.result(adata, "compare").to_json(), encoding="utf-8")
    return folder


def test_every_figure_and_table_of_the_page_is_a_file_with_a_legend(paper):
    page, text = ((paper / name).read_text(encoding="utf-8") for name in ("page.html", "methods.md"))
    names = re.findall(r'<figure data-name="(\w+)"', page)
    files = {f"{name}.{ending}" for name in names for ending in ("pdf", "svg", "png")}
    assert {path.name for path in (paper / "figures").iterdir()} == files
    assert re.findall(r"`figures/(\w+).pdf`", text) == names
    assert len(list((paper / "tables").iterdir())) == page.count("<table") == text.count("**Table ")
    assert "Nadeau C, Bengio Y (2003)" in text


def test_the_three_formats_have_one_printed_size_and_legible_text(paper):
    for path in (paper / "figures").glob("*.svg"):
        svg, pdf, png = (path.with_suffix(ending).read_bytes() for ending in (".svg", ".pdf", ".png"))
        width, points = map(float, re.search(rb'width="([\d.]+)mm".*?viewBox="0 0 ([\d.]+)', svg).groups())
        assert width in (85, 175)
        assert float(re.search(rb"/MediaBox \[ 0 0 ([\d.]+)", pdf)[1]) == pytest.approx(width / 25.4 * 72)
        assert struct.unpack(">I", png[16:20])[0] == pytest.approx(width / 25.4 * 300, abs=1)
        assert b"pHYs" + struct.pack(">I", 11811) in png  # 300 dpi, in dots a metre
        assert b"/FontFile2" in pdf
        assert b"/Type3" not in pdf
        assert min(map(float, re.findall(rb"([\d.]+)px", svg))) * width / 25.4 * 72 / points >= 5.999


def test_the_reduced_pdf_has_its_curve_to_the_end(paper):
    pdf, svg = ((paper / f"figures/roc.{ending}").read_bytes() for ending in ("pdf", "svg"))
    page = zlib.decompress(re.search(rb"stream\n(.*?)endstream", pdf, re.DOTALL)[1])
    # The last point of the dotted diagonal, in the sheet's points.
    in_pdf = re.search(rb"\[ 1 1.65 \] 0 d.*?([\d.]+) [\d.]+ l\s+S", page, re.DOTALL)[1]
    in_svg = re.search(rb'L ([\d.]+) [\d.]+\s+"[^>]*stroke-dasharray', svg)[1]
    assert float(in_pdf) == pytest.approx(float(in_svg), abs=0.01)


def test_labels_are_whole_and_stay_text_everywhere(paper):
    assert LABELS["1"] in svg_words(paper / "figures/confusion.svg")
    assert LABELS["1"] in svg_words(paper / "figures/gene_weights.svg")
    text = (paper / "methods.md").read_text(encoding="utf-8")
    assert "We predicted “&lt;b&gt;Death&lt;/b&gt;”" in text
    assert r"The positive class was '\$x\$ died within five years'" in text
    rows = pd.read_csv(paper / "tables/patients_and_data.csv")["Characteristic"].tolist()
    assert rows == ["Outcome: =1+1", f"Outcome: {LABELS['1']}", "grade: 0", "grade: 1", "grade: x"]


def test_a_table_holds_every_gene_with_its_rank_and_numbers(paper):
    genes = pd.read_csv(paper / "tables/genes.csv")
    assert set(genes["Gene"]) == {f"G{k}" for k in range(1, 61)}
    assert genes["Rank"].iloc[0] == 1
    assert genes["Its 95% range, from"].dtype == float


@pytest.mark.parametrize(
    ("words", "markdown"),
    [
        ("a_b *c* _d_", r"a_b \*c\* \_d\_"),
        ("![x](http://a.test)", r"!\[x\](http\://a.test)"),
        ("1. a\n# b | `c`", r"1\. a \# b \| \`c\`"),
        ("- &lt;", r"\- &amp;lt;"),
    ],
)
def test_markdown_shows_text_as_it_reads(words, markdown):
    assert _text(words) == markdown


def test_the_levels_of_an_event_are_not_those_of_a_covariate(graded):
    adata = graded.copy()
    nb.tl.analyze(adata, "event", time="time", covariates=["grade"], **QUICK)
    words = {"event": "Death", "1": "Died", "0": "Alive", "grade": "Grade", "grade: 1": "II", "x": "III"}
    before, labels = nb.get.result(adata), Labels(words)
    after = labels.result(before)
    scored = after.cross_validation
    assert scored.hazard_ratios["term"].tolist()[-2:] == ["Grade: II against 0", "Grade: III against 0"]
    assert scored.characteristics["level"].tolist() == ["Died", "Alive", "", "0", "II", "III"]
    pd.testing.assert_frame_equal(scored.counts, before.cross_validation.counts)
    assert "time to “Death”" in methods(after)[0]
    assert labels.used == set(words)
    with pytest.raises(ValueError, match="would both read 'Grade: I'"):
        Labels(words | {"grade: 0": "I", "grade: 1": "I"}).result(before)


@pytest.mark.parametrize("kind", ["validation", "survival validation", "three classes", "horizon", "cohorts"])
def test_labels_change_no_number(example, kind):
    adata = example(kind)[0]
    (key,) = (key for key in adata.uns if key in nb.tl.__all__)
    result, words = nb.get.result(adata, key), {"outcome": "X", "event": "X", "kind": "X", "a": "A", "north": "N"}
    tables = [
        [table for section in body([], {key: one}) for table in section.tables]
        for one in (result, Labels(words).result(result))
    ]
    for before, after in zip(*tables, strict=True):
        assert all(before.columns[name] == after.columns[name] for name in before.columns if name not in before.text)
    assert "“X”" in " ".join(methods(Labels(words).result(result)))


@pytest.mark.parametrize("stored", ["format-1", "format-2/data.h5ad"])
def test_earlier_formats_are_exported(stored, tmp_path):
    assert export(STORED / stored, "--out", tmp_path).exit_code == 0
    assert (tmp_path / "figures/roc.pdf").read_bytes().startswith(b"%PDF")
    assert "We predicted" in (tmp_path / "methods.md").read_text(encoding="utf-8")


def test_the_command_replaces_its_own_files_and_no_edited_one(compared, tmp_path):
    labels, out = tmp_path / "labels.csv", tmp_path / "paper"
    labels.write_text("\ufeffName;Label\r\nsvm;=1+1\r\nknn;\r\n", encoding="utf-8")
    assert export(compared, "--out", out).exit_code == 0
    assert export(compared, "--out", out, "--labels", labels).exit_code == 0
    table = out / "tables/comparison_of_models.csv"
    assert pd.read_csv(table)["Model"].iloc[0].startswith("'=1+1")
    assert "=1+1" in svg_words(out / "figures/comparison.svg")

    table.write_text("mine")
    refused = export(compared, "--out", out)
    assert (refused.exit_code, table.read_text()) == (1, "mine")
    assert "=1+1" in svg_words(out / "figures/comparison.svg")
    with pytest.raises(FileExistsError, match="force=True"):
        nb.report.export(compared, out)
    shutil.copy(labels, table)
    assert "would overwrite the input" in export(compared, "--out", out, "--labels", table, "--force").output


def test_bad_input_is_named_and_nothing_is_written(compared, tmp_path):
    out, labels = tmp_path / "paper", tmp_path / "labels.csv"
    assert "holds no results.json" in export(tmp_path, "--out", out).output
    (tmp_path / "results.json").write_text('{"format_version": 3, "ty')
    assert "is damaged" in export(tmp_path, "--out", out).output
    for text, fault in [("a,b\nsvm,S\n", "headed 'name'"), ("name,label\nsvm,A\nsvm,B\n", "is both 'A' and 'B'")]:
        labels.write_text(text)
        assert fault in export(compared, "--out", out, "--labels", labels).output
    assert not out.exists()


def test_letters_that_the_font_lacks_are_pointed_out(compared, tmp_path):
    with pytest.warns(UserWarning, match="font lacks '健康'"):
        nb.report.export(compared, tmp_path, labels={"svm": "健康"})


def test_each_validation_cohort_has_its_own_labels():
    cohorts = {name: nb.datasets.simulate(n_samples=60, n_genes=60, rng=seed) for seed, name in enumerate("AB", 1)}
    cohorts["B"].obs["relapse"] = cohorts["B"].obs["event"]
    published, own = pd.DataFrame({"gene": ["G1", "G2"], "weight": 1.0}), {"B": {"target": "relapse"}}
    before = nb.get.result(nb.tl.validate(cohorts, "event", published, time="time", per_cohort=own), "validate")
    after = Labels({"A": "Oslo", "event": "Death", "1": "Died", "relapse: 1": "Relapsed"}).result(before)
    rows = after.cohorts[["cohort", "target", "positive"]].to_numpy().tolist()
    assert rows == [["Oslo", "Death", "Died"], ["B", "relapse", "Relapsed"]]
    assert after.survival["cohort"].unique().tolist() == ["Oslo", "B"]
    assert {note.about for note in notes_of(after.notes)} & {"A", "Oslo"} == {"Oslo"}
    with pytest.raises(ValueError, match="would both read 'B'"):
        Labels({"A": "B"}).result(before)
