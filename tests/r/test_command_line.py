import json

from typer.testing import CliRunner

import nickbio as nb
from nickbio.cli import app


def test_analyze_takes_rds_files_for_the_expression_and_the_network(adata, r, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    nb.tl.analyze(adata, "outcome", n_permutations=3, n_repeats=1)
    nb.get.network(adata).edges().to_csv("edges.csv", index=False)
    del adata.varp["network"]
    nb.r.write_rds(adata, "cohort.rds", container="ExpressionSet")
    r("saveRDS(igraph::graph_from_data_frame(read.csv('edges.csv'), directed = FALSE), 'network.rds')")

    command = "analyze cohort.rds --network network.rds --target outcome --permutations 3 --repeats 1 --out out"
    result = CliRunner().invoke(app, command.split())
    assert result.exit_code == 0, result.output
    assert json.loads((tmp_path / "out/results.json").read_text())["auc_nick"] == nb.get.result(adata).auc_nick
