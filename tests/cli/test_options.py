from pathlib import Path

import pytest
from typer.main import get_command
from typer.testing import CliRunner

import nickbio as nb
from nickbio.cli import app
from nickbio.cli._networks import network_keys

COMMANDS = get_command(app).commands


def run(command):
    return CliRunner().invoke(app, command.split())


@pytest.fixture
def received(monkeypatch, tmp_path):
    """The keywords that reach a verb, which then fails with `received["message"]`."""
    keywords = {"message": "Enough."}

    def verb(adata, **given):
        keywords.update(given, adata=adata)
        raise ValueError(keywords["message"])

    monkeypatch.chdir(tmp_path)
    nb.datasets.simulate(n_samples=20, n_genes=50, n_modules=1).write_h5ad("data.h5ad")
    monkeypatch.setattr(nb.tl, "analyze", verb)
    monkeypatch.setattr(nb.tl, "compare", verb)
    return keywords


@pytest.mark.parametrize("name", COMMANDS)
def test_no_option_drops_an_earlier_value(name):
    for option in COMMANDS[name].params:
        if option.param_type_name == "option" and not option.multiple and not option.is_flag:
            flag = option.opts[0]
            result = run(f"{name} {flag} 1 {flag}=2")
            assert result.exit_code == 2
            assert f"{flag} takes one value, but is given as '1' and '2'" in result.output


def test_a_flag_and_its_opposite_are_refused():
    assert "--early-stop and --no-early-stop" in run("analyze --early-stop --no-early-stop").output


def test_lists_accumulate_and_the_same_value_may_repeat(received):
    run("analyze data.h5ad --target outcome --out out --covariates a,b --covariates c,a --seed 3 --seed 3")
    assert received["rng"] == 3
    run("compare data.h5ad --target outcome --out out --models svm --models nick,knn --groups None --batch none")
    assert received["covariates"] == ["a", "b", "c"]
    assert received["models"] == ["svm", "nick", "knn"]
    assert received["groups"] is received["batch"] is False


def test_messages_show_the_flags_that_the_command_has(received):
    received["message"] = 'Try `positive`, `n_permutations`, `rng=1`, `scale="log"`, `groups=False` or `mask_var`.'
    expected = "Try --positive, {}, --seed 1, --scale log, --groups none or `mask_var`."
    assert expected.format("--permutations") in run("analyze data.h5ad --target outcome --out out").output
    assert expected.format("`n_permutations`") in run("compare data.h5ad --target outcome --out out").output


def test_backticks_in_the_users_own_text_stay(received):
    received["message"] = "The model's column 'a `time` b' of x/`rng`.csv needs `biology='it`s'`; see training's `at`."
    expected = "The model's column 'a `time` b' of x/`rng`.csv needs --biology 'it`s'; see training's --at."
    assert expected in run("analyze data.h5ad --target outcome --out out").output


def test_notes_are_worded_with_flags(tmp_path):
    adata = nb.datasets.simulate(n_samples=40, n_genes=50, n_modules=1)
    adata.obs["patient"] = [f"P{row // 2}" for row in range(40)]
    nb.get.record_step(adata, "own", "I set `groups=False` once.")
    adata.write_h5ad(tmp_path / "data.h5ad")
    result = run(
        f"compare {tmp_path}/data.h5ad --target outcome --models svm --repeats 1 --jobs 1 --verbose --out {tmp_path}"
    )
    assert "I set `groups=False` once." in result.output
    assert "--groups none turns this off." in result.output


def test_each_network_gets_a_key_and_the_options_that_apply_to_it(received):
    Path("b").mkdir()
    Path("edges.tsv").write_text("a\tb\tscore\nG1\tG2\t0.9\nG2\tG3\t0.8\nG3\tG4\t0.2\n")
    Path("b/edges.csv").write_text("a,b\nG1,G2\nG5,G6\nG6,G7\nG7,G8\n")
    Path("ER+sets.gmt").write_text("set\t\tG1\tG2\tG3\n")
    command = "analyze data.h5ad --target outcome --out out --network edges.tsv --network b/edges.csv"
    assert "--min-score does not apply to b/edges.csv" in run(f"{command} --network ER+sets.gmt --min-score 0.5").output
    edges = {key: nb.get.network(received["adata"], key=key).n_edges for key in received["network_key"]}
    assert edges == {"edges": 2, "b_edges": 4, "ER_sets": 3}
    run(f"{command} --min-score 0.85 --min-score 0")
    assert nb.get.network(received["adata"], key="edges").n_edges == 1
    assert "--evidence applies to none" in run(f"{command} --evidence genetic").output
    assert "only `nickbio analyze` takes several" in run(command.replace("analyze", "compare")).output
    assert "--min-score is given 3 times" in run(f"{command} --min-score 1 --min-score 2 --min-score 3").output


def test_network_keys_differ():
    assert network_keys(["a/x.tsv"]) == ["network"]
    assert network_keys(["x.tsv", "x.sif", "x_2.tsv.gz", "..tsv"]) == ["x", "x_2", "x_2_2", "network"]
