"""`nickbio differential`."""

from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Option

from .. import _options as o
from .._command import Without

_GROUPS = "The patient column: its samples are paired or merged. Found unless `none`."


def differential(
    data: o.Source,
    outcome: Annotated[o.Outcome, Without({"time", "time_unit", "horizon", "continuous"})],
    preparation: o.Preparation,
    *,
    out: Annotated[Path, Option(help="The CSV file to write: one row a gene, smallest p-value first.")],
    force: o.Force = False,
    groups: Annotated[str | None, Option(help=_GROUPS)] = None,
    batch: Annotated[str | None, Option(help="The batch column to adjust for. Found unless `none`.")] = None,
    biology: o.Biology = None,
    covariates: Annotated[list[str] | None, Option(help="Other columns to adjust for, as A,B.")] = None,
    treat: Annotated[float | None, Option(min=0, help="Test for a log2 fold change beyond this.")] = None,
) -> None:
    """Test each gene for a difference between two classes, also in a small study."""
    from ... import io
    from ...differential._two_classes import two_class_test
    from ...samples._target import Target
    from .._console import as_flag, conclude
    from .._inputs import prepare
    from .._outputs import file_output
    from .._sources import load_expression

    output = file_output("differential", out, ".csv", data.files + preparation.files, force)
    design, covariates = o.Folds(groups=groups, batch=batch, biology=biology), o.comma_separated(covariates)
    adata = load_expression(**data.keywords(), obs_columns=[*outcome.columns, *design.columns, *covariates])
    result, notes = two_class_test(
        prepare(adata, None, **preparation.keywords()),
        Target(**outcome.keywords()),
        covariates=covariates,
        treat=treat,
        **design.keywords("protocol"),
    )
    table = result.table.rename_axis("gene").sort_values("P.Value", kind="stable")
    written = output.write({out.name: partial(io.write_table, table)})
    conclude(notes, f"{result.summary(as_flag)} A positive logFC is higher in the positive class.", written)
