import os
import shutil
import subprocess
import sys

import pytest

from nickbio.cli._doctor import doctor
from nickbio.r._diagnosis import rpy2_remedy


def test_doctor_reports_the_versions_that_r_has(r, capsys):
    doctor()
    report = {words[1]: words for words in map(str.split, capsys.readouterr().out.splitlines()) if words}
    assert report["R"][:3] == ["ok", "R", r("as.character(getRversion())")[0]]
    assert report["limma"] == ["ok", "limma", r("as.character(packageVersion('limma'))")[0]]
    assert report["rpy2"][0] == report["Python"][0] == "ok"


@pytest.mark.parametrize(
    ("r_home", "remedy"), [(None, "apt-get install r-base-dev"), ("/no/such/R", "R_HOME is '/no/such/R'")]
)
def test_without_r_doctor_gives_the_remedy(monkeypatch, tmp_path, capsys, r_home, remedy):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("R_HOME", r_home) if r_home else monkeypatch.delenv("R_HOME", raising=False)
    doctor()
    assert remedy in capsys.readouterr().out


def test_without_r_limma_says_what_to_install_and_the_native_test_works(tmp_path):
    script = """
import sys, nickbio as nb
adata = nb.datasets.simulate(n_samples=20, n_genes=100)
nb.tl.differential_expression(adata, "~ outcome")
try:
    nb.tl.limma(adata, "~ outcome")
except ImportError as error:
    print(error, "rpy2" in sys.modules)
"""
    environment = {name: value for name, value in os.environ.items() if name != "R_HOME"} | {
        "PATH": str(tmp_path)
    }
    assert shutil.which("Rscript", path=environment["PATH"]) is None
    done = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True)
    assert "r-bioc-limma" in done.stdout, done.stderr
    assert done.stdout.endswith("False\n")


def test_the_rpy2_that_r_4_2_cannot_load_gets_the_pin():
    assert 'pip install "rpy2<3.6.7" "rpy2-rinterface<3.6.6"' in rpy2_remedy("undefined symbol: R_ParentEnv")
