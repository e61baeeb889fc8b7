import csv

import pandas as pd
import pytest

import nickbio as nb


def test_a_failed_write_leaves_the_old_file_and_no_other(tmp_path):
    path = tmp_path / "result.txt"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), nb.io.atomic_path(path) as temporary:
        temporary.write_text("half")
        raise KeyboardInterrupt
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_an_input_is_not_overwritten_under_another_name(tmp_path):
    (tmp_path / "input.csv").write_text("data")
    (tmp_path / "link.csv").symlink_to(tmp_path / "input.csv")
    inputs = [None, "GSE1", tmp_path / "link.csv"]
    with (
        pytest.raises(ValueError, match="overwrite the input"),
        nb.io.atomic_path(tmp_path / "input.csv", inputs=inputs),
    ):
        pass


def test_text_cannot_act_as_a_formula(tmp_path):
    frame = pd.DataFrame(
        {"=h": pd.Categorical(["@SUM(A1)", "-"]), "mixed": ["x\r=1", -2], "number": [-1.5, 0.1 + 0.2]},
        index=pd.Index(["+a", " =b"], name="-id"),
    )
    nb.io.write_table(frame, tmp_path / "x.csv")
    with (tmp_path / "x.csv").open(newline="") as file:
        assert list(csv.reader(file)) == [
            ["'-id", "'=h", "mixed", "number"],
            ["'+a", "'@SUM(A1)", "x\r=1", "-1.5"],
            ["' =b", "-", "-2", "0.30000000000000004"],
        ]
