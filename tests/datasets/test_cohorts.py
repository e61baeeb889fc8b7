import gzip
import json

import numpy as np
import pandas as pd
import pydantic
import pytest
from typer.testing import CliRunner

import nickbio as nb
from nickbio.cli._app import app

WANG = "/geo/series/GSE2nnn/GSE2034/soft/GSE2034_family.soft.gz"
RELAPSED = np.arange(40) % 2


@pytest.fixture(scope="module")
def family():
    """GSE2034's layout: linear values, and relapse only in a series table of another order."""
    values = 2 ** (np.random.default_rng(0).normal(9, 1, (40, 60)) + np.outer(RELAPSED, np.arange(60) < 10) * 2)
    lines = ["^SERIES = GSE2034", *(f"!Series_sample_id = GSM{i}" for i in range(40))]
    lines += ["!series_table_begin = Patient clinical parameters header descriptions"]
    lines += ["PID\tGEO asscession number\trelapse (1=True)"]
    lines += [f"{i + 3}\tGSM{i}\t{RELAPSED[i]}" for i in reversed(range(40))]
    lines += ["!series_table_end", "^PLATFORM = GPL96", "!platform_table_begin", "ID\tGene Symbol"]
    lines += [*(f"{j}_at\tG{j // 2}" for j in range(60)), "!platform_table_end"]
    for i, row in enumerate(values):
        lines += [f"^SAMPLE = GSM{i}", "!Sample_platform_id = GPL96"]
        lines += [f"!Sample_characteristics_ch1 = bone relapses (1=yes, 0=no): {int(i < 9)}"]
        lines += ["!sample_table_begin", "ID_REF\tVALUE\tABS_CALL"]
        lines += [*(f"{j}_at\t{value:.1f}\tP" for j, value in enumerate(row)), "!sample_table_end"]
    return gzip.compress("\n".join(lines).encode())


def test_every_cohort_of_the_paper_has_a_manifest():
    cohorts = nb.datasets.manifests("cohort")
    assert sorted(cohorts["paper_samples"]) == [51, 99, 111, 117, 118, 130, 159, 286, 295]
    assert nb.datasets.manifests("network").index.tolist() == ["biogrid", "intact", "string"]


@pytest.mark.parametrize("change", [{"outcome": None}, {"checksum": "0"}, {"unchecked": {"typo": "memory"}}])
def test_an_incoherent_manifest_is_refused(change):
    with pytest.raises(pydantic.ValidationError):
        nb.datasets.Manifest(**nb.datasets.manifest("wang").model_dump() | change)


def test_a_cohort_gets_its_outcome_and_is_checked(server, family):
    server.files[WANG] = family
    assert not nb.datasets.is_cached("wang")
    with pytest.raises(ValueError, match=r"40 samples \(expected 286\).*20 positive \(expected 107\)"):
        nb.datasets.cohort("wang")
    assert nb.datasets.is_cached("wang")
    assert nb.datasets.cohort("wang", check=False).obs["outcome"].tolist() == RELAPSED.tolist()


def test_an_outcome_outside_geo_is_asked_for_before_any_download(server, family):
    with pytest.raises(FileNotFoundError, match=r"supplement of Raponi.*samples\.tsv"):
        nb.datasets.cohort("raponi")
    assert not server.requests
    server.files[WANG.replace("GSE2034", "GSE4573").replace("GSE2nnn", "GSE4nnn")] = family
    samples = pd.DataFrame({"outcome": [1, 0]}, index=["GSM2", "GSM1"])
    outcome = nb.datasets.cohort("raponi", samples=samples, check=False).obs["outcome"]
    assert outcome.dropna().to_dict() == {"GSM1": 0, "GSM2": 1}
    with pytest.raises(ValueError, match="must be 0 or 1"):
        nb.datasets.cohort("raponi", samples=samples + 1, check=False)


def test_real_files_meet_their_manifest(server, shared):
    folder = shared / "data" / "cohorts" / "vandevijver"
    assert nb.datasets.is_cached("vandevijver", folder=folder)
    assert nb.datasets.cohort("vandevijver", folder=folder).obs["outcome"].isna().sum() == 10


def test_analyze_by_accession(server, family, tmp_path):
    server.files[WANG] = family
    links = "".join(f"9606.P{i} 9606.P{i + 1} 900\n" for i in range(29))
    info = "".join(f"9606.P{i}\tG{i}\n" for i in range(19699))
    for kind, text in {
        "links": f"protein1 protein2 combined_score\n{links}",
        "info": f"#string_protein_id\tpreferred_name\n{info}",
    }.items():
        server.files[f"/string/protein.{kind}.v12.0/9606.protein.{kind}.v12.0.txt.gz"] = gzip.compress(text.encode())
    options = ["--network", "string", "--permutations", "19", "--repeats", "1", "--jobs", "1"]
    run = CliRunner().invoke(
        app, ["analyze", "GSE2034", "--target", "relapse (1=True)", "--out", str(tmp_path / "out"), *options]
    )
    assert run.exit_code == 0, run.output
    results = json.loads((tmp_path / "out" / "results.json").read_text())
    assert (results["n_samples"], results["n_genes"], results["n_edges"]) == (40, 30, 29)
    assert results["auc"] > 0.9


def test_the_example_is_the_published_cohort(shared):
    example = nb.datasets.example()
    folder = shared / "data" / "cohorts" / "bild_breast_gse3143"
    published = nb.io.read_expression(folder / "expression.tsv.gz", folder / "samples.tsv")
    np.testing.assert_allclose(example.X, published.to_df()[example.var_names], atol=0.0051)
    pd.testing.assert_frame_equal(example.obs, published.obs[["event", "time"]])
    assert nb.get.network(example).subgraph(["MDM2", "TP53"]).n_edges == 1
