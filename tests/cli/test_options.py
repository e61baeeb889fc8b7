import pytest
from typer.main import get_command
from typer.testing import CliRunner

import nickbio as nb
from nickbio.cli import app

COMMANDS = get_command(app).commands


def run(command):
    return CliRunner().invoke(app, command.split())


@pytest.fixture
def received(monkeypatch, tmp_path):
    """The keywords that reach a verb, which then fails with `received["message"]`."""
    keywords = {"message": "Enough."}

    def verb(*_, **given):
        keywords.update(given)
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
    run("compare data.h5ad --target outcome --out out --models svm --models nick,knn --groups None --seed 3")
    assert received["covariates"] == ["a", "b", "c"]
    assert received["models"] == ["svm", "nick", "knn"]
    assert received["rng"] == 3
    assert received["groups"] is False


def test_messages_show_the_flags_that_the_command_has(received):
    received["message"] = 'Try `positive`, `n_permutations`, `rng=1`, `scale="log"`, `groups=False` or `mask_var`.'
    expected = "Try --positive, {}, --seed 1, --scale log, --groups none or `mask_var`."
    assert expected.format("--permutations") in run("analyze data.h5ad --target outcome --out out").output
    assert expected.format("`n_permutations`") in run("compare data.h5ad --target outcome --out out").output
