"""From a folder of counts, or from cells, to a signature that scores such files."""

import json

import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from typer.testing import CliRunner

import nickbio as nb
from nickbio.cli import app

ANALYZE = "--samples samples.csv --target outcome --network network.csv --permutations 1 --repeats 1 --jobs 1 --out out"


def run(command, exit_code=0):
    result = CliRunner().invoke(app, command.split())
    assert result.exit_code == exit_code, result.output or result.exception
    return result.output


@pytest.fixture
def means(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    adata = nb.datasets.simulate(n_samples=30, n_genes=60, n_modules=2)
    adata.obs.rename_axis("sample").to_csv("samples.csv")
    nb.get.network(adata).edges().to_csv("network.csv", index=False)
    return 2 ** (adata.to_df() - adata.X.mean())


def test_a_lone_star_file_scores_as_it_does_in_its_folder(means, tmp_path):
    rng = np.random.default_rng(0)
    (tmp_path / "star").mkdir()
    for sample, row in means.iterrows():
        counts = pd.DataFrame({"all": 0, "forward": rng.poisson(5, 60), "reverse": rng.poisson(200 * row)}, row.index)
        counts["all"] = counts.sum(axis="columns")
        counts.to_csv(f"star/{sample}_ReadsPerGene.out.tab", sep="\t", header=False)
    assert "30 files of STAR. The values are those of the column 'reverse'" in run("inspect star")
    run(f"analyze star {ANALYZE}")
    run("predict out star --out all.csv")
    run("predict out star/sample7_ReadsPerGene.out.tab --out one.csv")
    alone, together = (pd.read_csv(name, index_col=0) for name in ("one.csv", "all.csv"))
    pd.testing.assert_frame_equal(alone, together.loc[["sample7"]], atol=1e-9)
    assert len(json.loads((tmp_path / "out/results.json").read_text())["params"]["checksums"]["star/, as read"]) == 64


def test_a_model_of_donors_scores_donors_and_never_cells(means):
    donors = means.index.repeat(20)
    counts = sparse.csr_matrix(np.random.default_rng(0).poisson(means.loc[donors] / 5))
    cells = anndata.AnnData(counts, obs={"who": pd.Categorical(donors)}, var=pd.DataFrame(index=means.columns))
    cells.write_h5ad("cells.h5ad")
    assert "on 30 samples" in run(f"analyze cells.h5ad --pseudobulk who {ANALYZE}")
    cells.obs.columns = ["person"]
    cells.write_h5ad("new.h5ad")
    for name in ("cells", "new"):
        assert "--pseudobulk" in run(f"predict out {name}.h5ad --out scores.csv", 1)
    run("predict out new.h5ad --pseudobulk person --out scores.csv")
    assert set(pd.read_csv("scores.csv")["sample"]) == set(means.index)


def test_a_model_of_one_cell_type_refuses_sums_over_all(means):
    donors = means.index.repeat(4)
    obs = {"who": pd.Categorical(donors), "kind": pd.Categorical(["B", "T"] * 60)}
    counts = np.random.default_rng(0).poisson(20 * means.loc[donors])
    anndata.AnnData(counts, obs=obs, var=pd.DataFrame(index=means.columns)).write_h5ad("cells.h5ad")
    run(f"analyze cells.h5ad --pseudobulk who,kind=B --model svm {ANALYZE}")
    assert "within one kind" in run("predict out cells.h5ad --pseudobulk who --out scores.csv", 1)
    assert "Scored 30 samples" in run("predict out cells.h5ad --pseudobulk who,kind=B --out scores.csv")
