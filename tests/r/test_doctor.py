import pytest

import nickbio as nb
from nickbio.cli._commands._doctor import doctor
from nickbio.r import _session
from nickbio.r._diagnosis import missing_requirement, rpy2_remedy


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


def test_without_r_limma_says_what_to_install_and_the_native_test_works(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("R_HOME", raising=False)
    # Earlier tests have started R, so forget that.
    monkeypatch.setattr(_session, "_start_r", _session._start_r.__wrapped__)
    adata = nb.datasets.simulate(n_samples=20, n_genes=100)
    with pytest.raises(ImportError, match="r-bioc-limma"):
        nb.tl.limma(adata, "~ outcome")
    nb.tl.differential_expression(adata, "~ outcome")
    assert nb.get.result(adata, "differential_expression").table["t"].notna().all()


def test_the_rpy2_that_r_4_2_cannot_load_gets_the_pin():
    assert 'pip install "rpy2<3.6.7" "rpy2-rinterface<3.6.6"' in rpy2_remedy("undefined symbol: R_ParentEnv")


def test_on_windows_r_is_found_through_the_registry(r, monkeypatch, tmp_path):
    home = r("R.home()")[0]
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("R_HOME", raising=False)
    monkeypatch.setattr("rpy2.situation.r_home_from_registry", lambda: home)
    assert "R was not found" in missing_requirement()
    monkeypatch.setattr("platform.system", lambda: "Windows")
    assert not missing_requirement()
