import json
import shutil

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import nickbio as nb
from nickbio.cli import app

SURVIVAL = "--samples samples.csv --target event --time time --time-unit years"


def run(command, code=0):
    result = CliRunner().invoke(app, command.split())
    assert (result.exit_code != 0) == bool(code), result.output or result.exception
    return result.output + str(result.exception or "")


@pytest.fixture(scope="module")
def analysed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clinical")
    adata = nb.datasets.simulate(n_samples=140, n_genes=200, n_modules=2, effect=0.8)
    adata.obs["age"] = np.random.default_rng(0).normal(60, 10, 140).round()
    adata[:70].to_df().T.rename_axis("gene").to_csv(folder / "first.csv")
    (2 ** adata[60:].to_df().T).rename_axis("gene").to_csv(folder / "linear.csv")
    adata[60:].to_df().T.rename_axis("gene").to_csv(folder / "second.csv")
    adata[60:].to_df().join(adata.obs["age"]).rename_axis("sample").to_csv(folder / "with_age.csv")
    adata.obs.rename_axis("sample").to_csv(folder / "samples.csv")
    adata.obs[["event"]].rename_axis("sample").to_csv(folder / "no_age.csv")
    nb.get.network(adata).edges().to_csv(folder / "network.csv", index=False)
    (folder / "published.csv").write_text("gene,weight\nG1,1\nG2,0.5\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        run(
            f"analyze first.csv {SURVIVAL} --network network.csv --covariates age --at 2 --signature-size 10 "
            "--permutations 1 --repeats 1 --jobs 1 --out model"
        )
        yield folder


def test_prediction_gives_risks_by_the_joint_model_wherever_the_covariate_is(analysed):
    tables = []
    for inputs in ["second.csv --samples samples.csv", "with_age.csv", "second.csv"]:
        run(f"predict model {inputs} --at 2 --out risks.csv")
        tables.append(pd.read_csv(analysed / "risks.csv"))
    joint, inline, alone = tables
    pd.testing.assert_frame_equal(joint, inline)
    assert list(alone) == ["sample", "score", "risk", "risk_group", "percentile"]
    assert joint["expression_score"].tolist() == alone["score"].tolist()
    assert "needs the covariate 'age'" in run("predict model second.csv --samples no_age.csv --out risks.csv", 1)


def test_several_signatures_are_validated_without_their_training_patients(analysed):
    run(f"validate model/short_signature.json model published.csv second.csv {SURVIVAL} --out several")
    results = json.loads((analysed / "several/results.json").read_text())
    assert (results["n_overlap"], results["n_samples"], results["at"], results["cohort"]) == (10, 70, 2, "second.csv")
    assert results["comparison"]["columns"]["signature"] == ["model/short_signature.json", "model", "published.csv"]
    assert results["adjusted_hazard_ratio"] > 1


def test_a_signature_alone_is_validated_and_recalibrated_to_another_scale(analysed):
    (analysed / "alone").mkdir()
    shutil.copy(analysed / "model/signature.json", analysed / "alone")
    nb.datasets.simulate(n_samples=20, n_genes=60, n_modules=1).write_h5ad(analysed / "alone/data.h5ad")
    output = run(f"validate alone/signature.json linear.csv {SURVIVAL} --scale linear --out checked")
    assert "10 samples were left out as training patients" in output
    run("predict checked/recalibrated_signature.json linear.csv --at 2 --out recalibrated.csv")
    results = json.loads((analysed / "checked/results.json").read_text())
    risks = pd.read_csv(analysed / "recalibrated.csv")["risk"]
    assert risks.mean() == pytest.approx(results["observed_rate"], abs=0.03)
