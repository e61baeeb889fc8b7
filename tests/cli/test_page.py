"""What differs in a page that the command line wrote."""

from typer.testing import CliRunner

from nickbio.cli import app


def test_the_page_names_flags_and_not_python_arguments(adata, tmp_path):
    adata.to_df().assign(outcome=adata.obs["outcome"]).to_csv(tmp_path / "table.csv")
    command = ["analyze", str(tmp_path / "table.csv"), "--target", "outcome", "--network", "none", "--repeats", "1"]
    result = CliRunner().invoke(app, [*command, "--out", str(tmp_path / "out")])
    assert result.exit_code == 0, result.output
    assert "<code>--orientation genes</code>" in (tmp_path / "out/report.html").read_text("utf-8")
