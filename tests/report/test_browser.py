"""The pages in a real browser, as a reader uses them."""

import base64
import io
import shutil
from contextlib import contextmanager

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import sync_playwright

import nickbio as nb

DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 360, "height": 740}
# Scrolls each table to its right end, and gives how far its first cell has left the table's box.
FIRST_CELLS_LOST = """() => [...document.querySelectorAll(".scroll")].map((box) => {
  box.scrollLeft = box.scrollWidth;
  return box.getBoundingClientRect().left - box.querySelector("td").getBoundingClientRect().left;
})"""
USE_ALL_CONTROLS = """() => {
  for (const button of document.querySelectorAll("th button")) button.click();
  for (const search of document.querySelectorAll("input")) {
    search.value = "1";
    search.dispatchEvent(new Event("input"));
  }
}"""


@pytest.fixture(scope="module")
def tab():
    browser = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if browser is None:
        pytest.skip("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        running = playwright.chromium.launch(executable_path=browser)
        yield running.new_context(offline=True, permissions=["clipboard-read"]).new_page()
        running.close()


@pytest.fixture
def opened(tab):
    @contextmanager
    def without_errors(path):
        faults = []
        listeners = {"console": lambda line: faults.append(line.text), "pageerror": lambda error: faults.append(error)}
        for event, listener in listeners.items():
            tab.on(event, listener)
        tab.set_viewport_size(DESKTOP)
        tab.goto(path.as_uri())
        yield tab
        for event, listener in listeners.items():
            tab.remove_listener(event, listener)
        assert faults == [], path.stem

    return without_errors


def saved(page, figure, kind):
    with page.expect_download() as started:
        figure.get_by_text(kind, exact=True).dispatch_event("click")
    assert started.value.suggested_filename == f"{figure.get_attribute('data-name')}.{kind.lower()}"
    return started.value.path().read_bytes()


def copied(page, button):
    button.click()
    return page.evaluate("navigator.clipboard.readText()")


def gene_table(page):
    return page.locator(".table", has_text="Same sign")


def column(table, number):
    return table.locator(f"td:nth-child({number})").all_text_contents()


def test_every_kind_of_page_works_at_both_widths(example, opened):
    for kind in example.kinds:
        with opened(example(kind)[1]) as page:
            assert page.evaluate("[...document.images].map((image) => image.naturalWidth > 0).every(Boolean)"), kind
            tops = page.evaluate("[...document.querySelectorAll('.answer')].map((one) => one.offsetTop)")
            assert 0 < max(tops) < DESKTOP["height"] - 100, kind
            assert saved(page, page.locator("figure").first, "SVG").startswith(b"<?xml"), kind
            for size in (DESKTOP, PHONE):
                page.set_viewport_size(size)
                assert all(lost <= 0 for lost in page.evaluate(FIRST_CELLS_LOST)), kind
                page.evaluate(USE_ALL_CONTROLS)
                assert page.evaluate("document.documentElement.scrollWidth") <= size["width"], kind


def test_all_genes_sort_as_numbers_and_names_naturally(analysed, report, opened):
    weights = np.sort(nb.get.result(analysed).genes["weight"])
    with opened(report) as page:
        table = gene_table(page)
        for expected in (weights[:100], weights[::-1][:100]):
            table.get_by_role("button", name="Weight").click()
            assert list(map(float, column(table, 4))) == pytest.approx(expected, abs=1e-4)
        table.get_by_role("button", name="Gene").click()
        table.locator("tbody tr").last.scroll_into_view_if_needed()
        table.locator("tbody tr").nth(150).wait_for()
        assert [gene for gene in column(table, 1) if gene.startswith("G")][:150] == [f"G{k}" for k in range(7, 157)]


def test_any_gene_is_found_exact_matches_first_and_a_miss_is_said(analysed, report, opened):
    ranked = nb.get.result(analysed).genes["gene"].tolist()
    # A gene that ranks below one whose name starts with its own, and beyond the rows that are shown at first.
    gene = next(one for one in ranked[100:] if any(other.startswith(one) for other in ranked[: ranked.index(one)]))
    with opened(report) as page:
        table = gene_table(page)
        table.locator("input").fill(f" {gene.lower()}")
        assert column(table, 1) == [gene, *(one for one in ranked if one.startswith(gene) and one != gene)]
        assert column(table, 2)[0] == str(ranked.index(gene) + 1)
        table.locator("input").fill("<script>alert(1)</script>, BRCA1")
        assert column(table, 1) == ["<script>alert(1)</script>"]
        assert "No row is named “BRCA1”" in table.get_by_role("status").inner_text()


def test_the_printed_caption_describes_the_printed_rows(report, opened):
    with opened(report) as page:
        table = gene_table(page)
        table.locator("input").fill("G1")
        table.get_by_role("button", name="Degree").click()
        genes = column(table, 1)
        page.emulate_media(media="print")
        printed = " ".join(table.inner_text().split())
        page.emulate_media(media="screen")
    assert "110 of 300 rows match “G1”, by rising Degree." in printed
    assert "largest effect first" not in printed
    rows = printed.partition("The first 25 are printed.")[2].split()
    assert [word for word in rows if word in genes] == genes[:25]


def test_the_methods_and_tables_can_be_copied(report, opened):
    with opened(report) as page:
        methods = copied(page, page.get_by_text("Copy methods"))
        assert all(text in methods for text in page.locator("blockquote p, .references li").all_text_contents())
        rows = [line.split("\t") for line in copied(page, gene_table(page).get_by_text("Copy table")).splitlines()]
    assert len(rows) == 301
    assert "'=1+1" in [row[0] for row in rows]
    assert {row[3][0] for row in rows[1:]} == {"+", "-"}


def ink(picture):
    """Coarse enough that the font does not matter."""
    return np.asarray(picture.convert("L").resize((24, 24), Image.Resampling.BOX), dtype=float)


def test_a_figure_is_the_same_as_svg_and_png(example, opened, tmp_path):
    crowd = nb.datasets.simulate(n_samples=20, n_genes=2000)
    nb.tl.differential_expression(crowd, "~ outcome")
    nb.report.write(crowd, tmp_path / "crowd.html")
    wanted = {example("two classes")[1]: ["roc", "confusion", "subnetwork"], tmp_path / "crowd.html": ["volcano"]}
    for path, names in wanted.items():
        with opened(path) as page:
            for figure in (page.locator(f"[data-name={name}]") for name in names):
                svg, png = (saved(page, figure, kind) for kind in ("SVG", "PNG"))
                assert base64.b64encode(svg).decode() in figure.locator("img").get_attribute("src")
                picture, drawn = (Image.open(io.BytesIO(one)) for one in (png, figure.locator("img").screenshot()))
                assert picture.width == 3000
                assert np.corrcoef(ink(picture).ravel(), ink(drawn).ravel())[0, 1] > 0.9
