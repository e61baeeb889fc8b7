"""`nickbio validate`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from ..._errors import FileError
from .. import _options as o
from .._command import Without

_RECALIBRATED = "recalibrated_signature.json"


def _cohort_name(source: str) -> str:
    """The file's name, with its folder's if many a cohort's file is called so."""
    path = Path(source).absolute()
    is_usual = path.name.lower().startswith(("expr", "data.", "counts.", "matrix.")) and path.is_file()
    return f"{path.parent.name}/{path.name}" if is_usual else path.name


def validate(
    signatures: Annotated[
        list[Path],
        Argument(
            metavar="SIGNATURE...",
            help="An analysis folder, a signature.json, or a table of gene and weight. Several are compared.",
        ),
    ],
    data: o.Source,
    outcome: o.Outcome,
    preparation: Annotated[o.Preparation, Without({"collapse"})],
    *,
    out: o.Folder,
    force: o.Force = False,
    covariates: Annotated[
        list[str] | None, Option(help="Columns, as A,B, to adjust the hazard ratio for; by default those of training.")
    ] = None,
    at: o.At = None,
    groups: Annotated[str | None, Option(help="A column of patients with several samples, or `none`.")] = None,
    batch: Annotated[str | None, Option(help="A batch column to check for confounding, or `none`.")] = None,
    biology: o.Biology = None,
    harmonize: Annotated[
        Literal["zscore", "center", "none"] | None,
        Option(help="Move each gene to its training mean and spread, its mean only, or not; by default as needed."),
    ] = None,
    keep_overlap: Annotated[bool, Option("--keep-overlap", help="Score the training patients too.")] = False,
    rng: Annotated[int, Option("--seed", min=0, help="The seed of the intervals.")] = 0,
) -> None:
    """Score a frozen model on another cohort, or compare several there."""
    from ... import get, tl
    from ...scoring._sources import read_signatures
    from .._inputs import covariate_columns, load_for
    from .._outputs import Output, write_result

    if (out / "signature.json").exists():
        raise FileError(f"{out} holds an analysis, whose report and results would be lost. Choose another --out.")
    inputs = [*signatures, *(path / "data.h5ad" for path in signatures), *data.files, *preparation.files]
    output = Output("validate", out, ["report.html", "results.json", "predictions.csv", _RECALIBRATED], inputs, force)
    signature, design = read_signatures(signatures)[0].signature, o.Folds(groups=groups, batch=batch, biology=biology)
    covariates = o.comma_separated(covariates)
    columns = [*outcome.columns, *design.columns, *covariates]
    columns += covariate_columns(signature, signature.provenance.get("covariates", []))
    adata, mapping = load_for(signature, probes=preparation.probes, obs_columns=columns, **data.keywords())
    tl.validate(
        adata,
        training=signatures,
        harmonize=harmonize,
        keep_overlap=keep_overlap,
        covariates=covariates or None,
        at=at,
        cohort_name=_cohort_name(data.source),
        rng=rng,
        probes=mapping,
        **preparation.keywords("probes") | outcome.keywords() | design.keywords("protocol"),
    )
    write_result(adata, "validate", "predictions", output, get.result(adata, "validate").recalibrated)
