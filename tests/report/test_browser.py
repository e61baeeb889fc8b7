"""The page in a real browser, in a frame as wide as a phone."""

import html
import json
import os
import re
import shutil
import subprocess

import pytest

import nickbio as nb

PROBE = """<script>
addEventListener("load", () => {
  const table = [...document.querySelectorAll("table")].find((one) => one.textContent.includes("Same sign"));
  const header = (name) => [...table.tHead.rows[0].cells].find((cell) => cell.textContent === name);
  const shown = (name) => [...table.tBodies[0].rows].filter((row) => row.offsetHeight)
    .map((row) => row.cells[header(name).cellIndex].textContent);
  const sorted = (name) => (header(name).querySelector("button").click(), shown(name));
  const seen = {
    overflow: document.documentElement.scrollWidth - document.documentElement.clientWidth,
    images: [...document.images].map((image) => image.naturalWidth),
    rising: sorted("Weight"), falling: sorted("Weight"), genes: sorted("Gene"), ranks: sorted("Rank"),
  };
  const search = table.closest(".table").querySelector("input");
  search.value = " g10";
  search.dispatchEvent(new Event("input"));
  parent.document.querySelector("pre").textContent = JSON.stringify({ ...seen, found: shown("Gene") });
});
</script>"""
FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --dump-dom"
)


@pytest.fixture(scope="module")
def seen(report, tmp_path_factory):
    browser = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if browser is None:
        pytest.skip("Chromium is not on the PATH")
    folder = tmp_path_factory.mktemp("browser")
    page = html.escape(report.read_text(encoding="utf-8") + PROBE)
    frame = folder / "frame.html"
    frame.write_text(f'<meta charset="utf-8"><pre></pre><iframe width="360" srcdoc="{page}"></iframe>', "utf-8")
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    command = [browser, *FLAGS.split(), *as_root, f"--user-data-dir={folder / 'profile'}", frame.as_uri()]
    dom = subprocess.run(command, capture_output=True, encoding="utf-8", check=True, timeout=120).stdout
    return json.loads(html.unescape(re.search("<pre>(.*?)</pre>", dom)[1]))


def test_the_page_fits_a_phone_and_its_figures_show(seen):
    assert seen["overflow"] == 0
    assert len(seen["images"]) >= 8
    assert min(seen["images"]) > 0


def test_columns_sort_as_numbers_in_both_directions(seen, analysed):
    weights = sorted(nb.get.result(analysed).genes["weight"])
    assert list(map(float, seen["rising"])) == pytest.approx(weights, abs=1e-4)
    assert seen["falling"] == seen["rising"][::-1]
    assert seen["ranks"] == [str(rank) for rank in range(1, 101)]


def test_names_sort_naturally_and_can_be_found(seen):
    assert [gene for gene in seen["genes"] if gene.startswith("G")] == [f"G{k}" for k in range(7, 101)]
    assert sorted(seen["found"]) == ["G10", "G100"]
