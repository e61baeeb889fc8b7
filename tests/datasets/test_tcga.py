import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from typer.testing import CliRunner

import nickbio as nb
from nickbio._errors import ArgumentError, DownloadError, FileError
from nickbio.cli import app
from nickbio.scoring._tcga import tcga_table

COMMIT = "e8d20e43026ffe4651bd25783db36cabc2c1519f"


def served(code):
    return f"/tcga/{COMMIT}/mrna/cox/{code}/coeffs_pvalues.txt"


@pytest.fixture
def folder(shared, server):
    folder = shared / "data/tcga_cox"
    server.files |= {served(path.stem): path.read_bytes() for path in folder.glob("*.txt")}
    return folder


def test_the_z_scores_give_back_the_files(folder, server):
    prior = nb.datasets.tcga_prior("brca", folder).set_index("gene")
    files = {path.stem: pd.read_csv(path, sep="\t", header=None, index_col=0) for path in folder.glob("*.txt")}
    breast = files["BRCA"][files["BRCA"][1] != 0]
    z = prior.loc[breast.index.astype(str), "cancer_z"].to_numpy()
    assert_allclose(2 * stats.norm.sf(np.abs(z)), breast[2])
    assert (z * breast[1] >= 0).all()
    plk1 = np.array([table.loc[5347] for table in files.values()])
    one_sided = np.where(plk1[:, 0] > 0, plk1[:, 1] / 2, 1 - plk1[:, 1] / 2)
    assert_allclose(prior.loc["5347", "pooled_z"], stats.combine_pvalues(one_sided, method="stouffer").statistic)
    assert prior.loc["5347", "pooled_z"] > 5
    assert not server.requests


def test_a_changed_download_is_not_kept(folder, server):
    server.files[served("BLCA")] = server.files[served("BLCA")][:-22]
    with pytest.raises(DownloadError, match="checksum"):
        nb.datasets.tcga_prior()
    assert not list(nb.datasets.cache_dir().rglob("*.txt"))


def test_local_copies_are_checked(folder, tmp_path):
    shutil.copy(folder / "BRCA.txt", tmp_path / "BLCA.txt")
    with pytest.raises(FileError, match=r"BLCA\.txt differs"):
        nb.datasets.tcga_prior(folder=tmp_path)
    (tmp_path / "BLCA.txt").unlink()
    (tmp_path / "BLCA.txt").write_bytes((folder / "BLCA.txt").read_bytes().replace(b"\n", b"\r\n"))
    with pytest.raises(FileNotFoundError, match=r"no .*BRCA\.txt"):
        nb.datasets.tcga_prior(folder=tmp_path)


@pytest.mark.parametrize("name", ["tcga:breast", "TCGA:", "tcga:../BRCA"])
def test_an_unknown_cancer_is_refused_before_any_download(server, name):
    with pytest.raises(ArgumentError, match="BLCA, BRCA"):
        tcga_table(name)
    assert not server.requests


def test_an_analysis_called_tcga_is_still_that_analysis(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("tcga").mkdir()
    Path("tcga/signature.json").touch()
    assert tcga_table("tcga") is None


def test_the_command_downloads_once_and_writes_the_z(folder, server, tmp_path):
    nb.datasets.example()[:60, :300].copy().write_h5ad(tmp_path / "ours.h5ad")
    options = "--target event --time time --network none --jobs 1 --repeats 1 --borrow tcga:BRCA"
    run = CliRunner().invoke(app, ["analyze", str(tmp_path / "ours.h5ad"), *options.split(), "--out", tmp_path / "out"])
    assert run.exit_code == 0, run.output
    written = pd.read_csv(tmp_path / "out/genes.csv").dropna(subset="tcga_z").set_index("gene")["tcga_z"]
    entrez = pd.Series(nb.genes.translate_ids(written.index, "entrez"))
    expected = nb.datasets.tcga_prior("BRCA").set_index("gene")["cancer_z"]
    assert len(entrez) > 200
    assert_allclose(written[entrez.index], expected[entrez], rtol=1e-4)
    assert list(server.requests.values()) == [1] * 21
