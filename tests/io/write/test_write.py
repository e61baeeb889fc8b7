import csv
import os
import stat

import networkx as nx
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


def test_a_replaced_file_keeps_its_permissions_and_its_link(tmp_path):
    private, link = tmp_path / "private.csv", tmp_path / "link.csv"
    private.touch(0o600)
    link.symlink_to(private)
    nb.io.write_table(pd.DataFrame({"a": [1]}), link)
    assert link.is_symlink()
    assert private.read_text() == "a\n1\n"
    assert stat.S_IMODE(private.stat().st_mode) == 0o600


def test_a_read_only_file_or_a_pipe_is_not_replaced(tmp_path):
    (tmp_path / "kept.csv").touch(0o444)
    os.mkfifo(tmp_path / "pipe.csv")
    with pytest.raises(PermissionError, match="read-only"):
        nb.io.write_table(pd.DataFrame({"a": [1]}), tmp_path / "kept.csv")
    with pytest.raises(ValueError, match="a pipe"):
        nb.io.write_table(pd.DataFrame({"a": [1]}), tmp_path / "pipe.csv")
    assert (tmp_path / "kept.csv").read_text() == ""


def test_control_characters_leave_graphml_readable_and_genes_distinct(tmp_path):
    network = nb.Network.from_edges(pd.DataFrame({"a": ["A\x01B", "A\x02B"], "b": ["AB", "C\ufffe<"]}))
    notes = pd.DataFrame({"no\x0bte": {"AB": "x\x00"}})
    nb.io.write_network(network, tmp_path / "genes.graphml", attributes=notes)
    graph = nx.read_graphml(tmp_path / "genes.graphml")
    assert set(map(frozenset, graph.edges)) == {frozenset([r"A\x01B", "AB"]), frozenset([r"A\x02B", r"C\ufffe<"])}
    assert graph.nodes["AB"] == {"name": "AB", r"no\x0bte": r"x\x00"}
