import runpy
import shlex
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from nickbio.cli import app

SHORTHAND = {
    "A": "a.csv --samples a_samples.csv",
    "B": "b.csv --samples b_samples.csv",
    "N": "--network network.csv --permutations 19 --jobs 1",
}


@pytest.fixture
def trap(tmp_path, monkeypatch):
    """Writes the files of a study of make.py into the working folder."""

    def write(name):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(sys, "argv", ["make.py", name, str(tmp_path)])
        runpy.run_path(str(Path(__file__).with_name("make.py")), run_name="__main__")

    return write


@pytest.fixture
def run():
    """Runs a command that must succeed, or be refused, and gives its output on one line."""

    def command(line, *, refused=False):
        words = [
            part for word in shlex.split(line) for part in (SHORTHAND[word].split() if word in SHORTHAND else [word])
        ]
        result = CliRunner().invoke(app, words, catch_exceptions=False)
        assert result.exit_code == (1 if refused else 0), result.output
        return " ".join(result.output.split())

    return command
