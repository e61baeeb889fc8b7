"""`nickbio validate`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, cast

from typer import Argument, Context, Option

from ..._errors import FileError
from .. import _options as o
from .._command import Without

if TYPE_CHECKING:
    from anndata import AnnData

    from ...evaluation import PooledValidation

_RECALIBRATED = "recalibrated_signature.json"
CohortList = Annotated[
    Path | None,
    Option(metavar="LIST.csv", help="A table of cohorts: cohort, expression, and any options of theirs, as target."),
]


def _cohort_name(source: str) -> str:
    """The file's name, with its folder's if many a cohort's file is called so."""
    path = Path(source).absolute()
    is_usual = path.name.lower().startswith(("expr", "data.", "counts.", "matrix.")) and path.is_file()
    return f"{path.parent.name}/{path.name}" if is_usual else path.name


def validate(
    ctx: Context,
    source: Annotated[
        list[str],
        Argument(
            metavar="SIGNATURE... EXPRESSION",
            help="An analysis folder, a signature.json, or a table of gene and weight; several are compared. "
            "Last comes the cohort, as for `analyze`; leave it out with --cohorts.",
        ),
    ],
    data: o.Source,
    outcome: o.Outcome,
    preparation: Annotated[o.Preparation, Without({"collapse", "genes", "genes_probes"})],
    *,
    target: Annotated[str | None, Option(help="The column to predict; with --time, the event.")] = None,
    cohorts: CohortList = None,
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
    """Score frozen models on another cohort, or on a list of cohorts and pool them."""
    from ... import get, tl
    from ...samples._named_cohorts import in_cohort
    from ...scoring._sources import read_signatures
    from .._cohort_list import Row, read_cohort_list
    from .._inputs import covariate_columns, load_for
    from .._next_commands import say_next_commands
    from .._outputs import Output, write_result

    if cohorts is not None:
        signatures, rows = [Path(path) for path in source], read_cohort_list(cohorts, ctx)
    elif len(source) < 2:
        ctx.fail("Give the signature and then the cohort's EXPRESSION, or a list of cohorts with --cohorts.")
    elif target is None:
        ctx.fail("Missing option '--target'.")
    else:
        signatures, rows = [Path(path) for path in source[:-1]], [Row(_cohort_name(source[-1]), {"source": source[-1]})]
    if (out / "signature.json").exists():
        raise FileError(f"{out} holds an analysis, whose report and results would be lost. Choose another --out.")
    inputs: list[str | Path | None] = [*signatures, *(path / "data.h5ad" for path in signatures), cohorts]
    inputs += dict.fromkeys(path for row in rows for path in (*row.over(data).files, *row.over(preparation).files))
    output = Output("validate", out, ["report.html", "results.json", "predictions.csv", _RECALIBRATED], inputs, force)
    signature = read_signatures(signatures)[0].signature
    scoring = {"covariates": covariates, "at": at, "harmonize": harmonize, "keep_overlap": keep_overlap, "rng": rng}

    def load(row: Row) -> "tuple[AnnData, dict[str, Any]]":
        """The cohort, and its keywords for `tl.validate`."""
        own, values = row.over(replace(outcome, target=target or "")), row.over(preparation)
        design = row.over(o.Folds(groups=groups, batch=batch, biology=biology))
        keywords = {key: row.options.get(key, value) for key, value in scoring.items()}
        names = o.comma_separated(keywords["covariates"])
        columns = [*own.columns, *design.columns, *names]
        columns += covariate_columns(signature, signature.provenance.get("covariates", []))
        adata, mapping = load_for(signature, probes=values.probes, obs_columns=columns, **row.over(data).keywords())
        keywords |= values.keywords() | own.keywords() | design.keywords("protocol")
        return adata, keywords | {"covariates": names or None, "probes": mapping}

    if cohorts is None:
        (lacking,) = rows
        adata, keywords = load(lacking)
        tl.validate(adata, training=signatures, cohort_name=lacking.name, **keywords)
        recalibrated = get.result(adata, "validate").recalibrated
    else:
        parts, settings = {}, {}
        for row in rows:
            with in_cohort(row.name):
                parts[row.name], settings[row.name] = load(row)
        adata = cast("AnnData", tl.validate(parts, target or "", signatures, per_cohort=settings))
        pooled = cast("PooledValidation", get.result(adata, "validate"))
        lacking, recalibrated = rows[pooled.cohorts["weight_lost"].argmax()], None
    write_result(adata, "validate", "predictions", output, recalibrated)
    say_next_commands(
        get.result(adata, "validate"),
        signature,
        signatures[0],
        source=lacking.options["source"],
        probes=lacking.over(preparation).probes,
        recalibrated=None if recalibrated is None else out / _RECALIBRATED,
    )
