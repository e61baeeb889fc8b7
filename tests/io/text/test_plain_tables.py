"""Plain tables are read at once, with the result of reading them row by row."""

import numpy as np
import pytest

from nickbio.io._expression._grid import Grid
from nickbio.io._text._table import Table

ODD_CELLS = [
    "",
    "NA",
    "null",
    "NaN",
    " 2 ",
    "1e3",
    "-inf",
    "1_0",
    "0x1",
    "text",
    "#",
    "1,5",
    "١",
    "\xa01",
    '"3"',
    "1 2",
]
ODD_IDS = ["", " ", "#note", "total", "NA", " G", "__no_feature"]


def read(text):
    try:
        table = Table("table", text)
        frame, grid = table.frame(), Grid(table)
    except ValueError as error:
        return str(error)
    return frame.to_dict("split"), grid.row_ids, grid.summaries, grid.values, grid.is_text


@pytest.mark.parametrize("separator", "\t,;")
def test_both_ways_agree(separator, monkeypatch):
    rng, texts = np.random.default_rng(0), []
    for _ in range(150):
        rows = [["gene", "a", "b", "c"], *([f"G{i}", *map(str, rng.normal(size=3))] for i in range(6))]
        rows[rng.integers(1, 7)][rng.integers(1, 4)] = rng.choice(ODD_CELLS)
        if rng.random() < 0.2:
            rows[rng.integers(1, 7)][0] = rng.choice(ODD_IDS)
        if rng.random() < 0.3:
            rows.insert(rng.choice([0, 3, 7]), [[], ["# title"], [""] * 4, ["G9", "1"]][rng.integers(4)])
        end = str(rng.choice(["\n", "\n", "\r\n", "\r"]))
        texts.append(end.join(map(separator.join, rows)) + end * int(rng.integers(3)))
    assert sum(Table("table", text).plain_lines() is not None for text in texts) > 40
    at_once = list(map(read, texts))
    monkeypatch.setattr(Table, "plain_lines", lambda _: None)
    np.testing.assert_equal(at_once, list(map(read, texts)))
