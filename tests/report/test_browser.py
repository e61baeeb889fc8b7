"""The pages in Chromium and in Firefox, as a reader uses them."""

import base64
import io
import re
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
# Firefox cannot be told to act as a printer, so the style sheet's rules for print are turned on instead.
AS_PRINTED = """() => {
  for (const { media } of document.styleSheets[0].cssRules) if (media?.mediaText === "print") media.mediaText = "all";
}"""
# For each cell of the tables whose last column is words, how far it is cut off at the right or under the first column.
LAST_CELLS_HIDDEN = """() => [...document.querySelectorAll("td.text:last-child:not(:empty)")].map((cell) => {
  const box = cell.closest(".scroll");
  box.scrollLeft = box.scrollWidth;
  const [own, first, frame] = [cell, cell.parentNode.firstChild, box].map((one) => one.getBoundingClientRect());
  return Math.max(own.right - frame.right, (own.top < first.bottom - 1 ? first.right : frame.left) - own.left);
})"""
# For each browser, its programs and how it is started. A stock Firefox is driven through WebDriver BiDi.
BROWSERS = {
    "chromium": (["chromium", "chromium-browser", "google-chrome"], {}),
    "firefox": (["firefox-esr", "firefox"], {"channel": "moz-firefox"}),
}
FILE_ENDS = {"SVG": b"</svg>", "PNG": b"IEND"}


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module", params=BROWSERS)
def tab(request, downloads):
    programs, options = BROWSERS[request.param]
    program = next(filter(None, map(shutil.which, programs)), None) or pytest.skip(f"{programs[0]} is not on the PATH")
    with sync_playwright() as playwright:
        running = getattr(playwright, request.param).launch(
            executable_path=program, downloads_path=downloads, **options
        )
        page = running.new_context(offline=True).new_page()
        # Firefox reports no download, and itself saves the file under its name.
        page.on("download", lambda download: download.save_as(downloads / download.suggested_filename))
        yield page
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


@pytest.fixture
def saved(tab, downloads):
    def file_of(figure, kind):
        path = downloads / f"{figure.get_attribute('data-name')}.{kind.lower()}"
        path.unlink(missing_ok=True)
        figure.get_by_text(kind, exact=True).dispatch_event("click")
        for _ in range(1000):
            if path.exists() and FILE_ENDS[kind] in (content := path.read_bytes())[-12:]:
                return content
            tab.wait_for_timeout(20)
        return pytest.fail(f"{path.name} was not saved")

    return file_of


def copied(page, button):
    button.click()
    page.evaluate("document.body.append(document.createElement('textarea'))")
    page.locator("textarea").last.press("ControlOrMeta+v")
    return page.locator("textarea").last.input_value()


def paste(page, field, text):
    page.evaluate("(value) => document.body.append(Object.assign(document.createElement('textarea'), { value }))", text)
    for place, key in [(page.locator("textarea").last, "c"), (field, "v")]:
        place.press("ControlOrMeta+a")
        place.press(f"ControlOrMeta+{key}")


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
            assert page.locator("[data-name=null]").count() == 0, kind
            for size in (DESKTOP, PHONE):
                page.set_viewport_size(size)
                assert all(lost <= 0 for lost in page.evaluate(FIRST_CELLS_LOST)), kind
                assert all(hidden <= 1 for hidden in page.evaluate(LAST_CELLS_HIDDEN)), kind
                page.evaluate(USE_ALL_CONTROLS)
                assert page.evaluate("document.documentElement.scrollWidth") <= size["width"], kind


def test_all_genes_sort_as_numbers_and_names_naturally(analysed, report, opened):
    weights = np.sort(nb.get.result(analysed).genes["weight"])
    with opened(report) as page:
        table = gene_table(page)
        for expected in (weights[:100], weights[::-1][:100]):
            table.get_by_role("button", name="Weight").click()
            assert list(map(float, column(table, 7))) == pytest.approx(expected, abs=1e-4)
        table.get_by_role("button", name="Gene").click()
        table.locator("tbody tr").last.scroll_into_view_if_needed()
        table.locator("tbody tr").nth(150).wait_for()
        assert [gene for gene in column(table, 1) if gene.startswith("G")][:150] == [f"G{k}" for k in range(9, 159)]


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


def test_a_pasted_list_finds_its_genes_by_any_name_and_no_others(example, opened):
    with opened(example("no network")[1]) as page:
        table = gene_table(page)
        for separator in ("\r\n", "\t", ", ", " "):
            paste(
                page, table.locator("input"), separator.join(["her2", "KRT1", "PD-L1", "TP53", "SEPTIN2", "EGFR", ""])
            )
            assert sorted(column(table, 1)) == ["ENSG00000141510", "ERBB2", "KRT1", "SEPT2", "cd274"]
        status = table.get_by_role("status").inner_text()
    assert "“her2” is ERBB2" in status
    assert "No row is named “EGFR”." in status


def test_a_short_signature_shows_all_its_genes(example, opened):
    with opened(example("no network")[1]) as page:
        table = page.locator(".table", has_text="The short signature")
        assert len(column(table, 1)) == 20
        assert table.locator(".scroll").evaluate("(box) => box.scrollHeight - box.clientHeight") <= 1


def test_the_printed_caption_describes_the_printed_rows(report, opened):
    with opened(report) as page:
        table = gene_table(page)
        table.locator("input").fill("G1")
        table.get_by_role("button", name="Degree").click()
        genes = column(table, 1)
        page.evaluate(AS_PRINTED)
        printed = " ".join(table.inner_text().split())
    assert "110 of 300 rows match “G1”, by rising Degree." in printed
    assert "best marker first" not in printed
    rows = printed.partition("The first 25 are printed.")[2].split()
    assert [word for word in rows if word in genes] == genes[:25]


def test_the_methods_and_tables_can_be_copied(report, opened):
    with opened(report) as page:
        methods = copied(page, page.get_by_text("Copy methods"))
        assert all(text in methods for text in page.locator("blockquote p, .references li").all_text_contents())
        rows = [line.split("\t") for line in copied(page, gene_table(page).get_by_text("Copy table")).splitlines()]
    assert len(rows) == 301
    assert {cell for row in rows for cell in row if cell.startswith("'")} == {"'=1+1", "'-1+1", "'+e1"}
    assert all(re.fullmatch(r"−?[\d.]+ to −?[\d.]+", row[7]) for row in rows[1:])
    assert {row[6][0] for row in rows[1:]} == {"+", "-"}


def ink(picture):
    """Coarse enough that the font does not matter."""
    return np.asarray(picture.convert("L").resize((24, 24), Image.Resampling.BOX), dtype=float)


def test_a_figure_is_the_same_as_svg_and_png(example, opened, saved, tmp_path):
    crowd = nb.datasets.simulate(n_samples=20, n_genes=2000)
    nb.tl.differential_expression(crowd, "~ outcome")
    nb.report.write(crowd, tmp_path / "crowd.html")
    wanted = {example("two classes")[1]: ["roc", "network_test", "subnetwork"], tmp_path / "crowd.html": ["volcano"]}
    for path, names in wanted.items():
        with opened(path) as page:
            for figure in (page.locator(f"[data-name={name}]") for name in names):
                svg, png = (saved(figure, kind) for kind in ("SVG", "PNG"))
                assert base64.b64encode(svg).decode() in figure.locator("img").get_attribute("src")
                picture, drawn = (Image.open(io.BytesIO(one)) for one in (png, figure.locator("img").screenshot()))
                assert picture.width == 3000
                assert np.corrcoef(ink(picture).ravel(), ink(drawn).ravel())[0, 1] > 0.9
