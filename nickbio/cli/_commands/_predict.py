"""`nickbio predict`."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from .. import _options as o
from .._command import Without


def predict(
    signature: Annotated[Path, Argument(help="A signature.json, or the folder that holds it.")],
    data: o.Source,
    preparation: Annotated[o.Preparation, Without({"collapse", "genes", "genes_probes"})],
    *,
    out: Annotated[Path, Option(help="The CSV file to write.")],
    force: o.Force = False,
    at: Annotated[float | None, Option(help="For survival: also give the risk of an event by this time.")] = None,
    expression_only: Annotated[
        bool, Option("--expression-only", help="Do not use the covariates that the model was trained with.")
    ] = False,
    allow_missing: Annotated[
        bool, Option("--allow-missing", help="Score although some genes or covariate values are absent.")
    ] = False,
    explain: Annotated[str | None, Option(help="A sample: write each gene's and pathway's part in its score.")] = None,
) -> None:
    """Score new samples with a saved signature."""
    from ... import get, io, tl
    from ...models import Signature
    from ...notes import notes_of
    from ...notes._scoring import OWN_PLATFORM_ONLY
    from ...stats._outcomes._outcome import samples
    from .._console import as_flag, say
    from .._inputs import covariate_columns, load_for
    from .._next_commands import say_how_to_recalibrate
    from .._outputs import Output, file_output

    inputs = [signature, signature / "signature.json", *data.files, *preparation.files]
    output = file_output("predict", out, ".csv", inputs, force)
    by_pathway = out.with_name(f"{out.stem}_pathways.csv")
    if explain is not None:
        output = Output("predict", out.parent, [out.name, by_pathway.name], inputs, force)
    model = Signature.load(signature)
    columns = [] if model.joint is None or expression_only else covariate_columns(model, model.joint.names)
    adata, mapping = load_for(model, probes=preparation.probes, obs_columns=columns, **data.keywords())
    if (short := signature / "short_signature.json").is_file() and 2 * adata.n_vars < len(model.genes):
        say(f"{signature} stands for its full model. For the short signature, give {short} in its place.", err=True)
    keywords: dict[str, Any] = preparation.keywords() | {"probes": mapping, "allow_missing": allow_missing}
    if explain is not None:
        tl.contributions(adata, signature, explain, **keywords)
        parts = get.result(adata, "contributions")
        writers = {out.name: partial(io.write_table, parts.table)}
        if parts.pathways is not None:
            writers[by_pathway.name] = partial(io.write_table, parts.pathways)
        output.write(writers, outdated={by_pathway.name} - set(writers))
        say(f"{explain} scores {parts.score:.3f}. A positive contribution speaks for {parts.towards!r}. Wrote {out}")
        if parts.pathways is not None:
            say(f"{by_pathway} sums these by pathway. Pathways overlap, so the sums do not add up to the score.")
        if model.reference_genes:
            say("Each gene is taken relative to the reference genes. Another platform still needs recalibration.")
        if parts.in_sample:
            say(f"{explain} trained this signature, so its score is in-sample: a fit, and no prediction.")
        return
    # With a sample table at hand, a covariate that it lacks is a mistake.
    is_settled = expression_only or data.samples is not None
    tl.predict(adata, model, at=at, expression_only=expression_only if is_settled else None, **keywords)
    result = get.result(adata, "predict")
    output.write({out.name: partial(io.write_table, result.table)})
    for note in notes_of(result.notes):
        say(note.words(as_flag))
        if note.kind == OWN_PLATFORM_ONLY.name:
            say_how_to_recalibrate(model, signature, preparation.scale)
    say(f"Scored {samples(result.table['score'].count())} on {len(model.genes) - result.n_missing_genes:,} genes.")
    if result.n_missing_genes:
        say(f"{result.n_missing_genes:,} genes were missing, with {result.weight_lost:.0%} of the signature's weight.")
    if len(model.classes) == 2 and "probability" in result.table:
        say(f"The probability is that of {model.classes[1]!r}, against {model.classes[0]!r}.")
        used = model.joint if model.joint and result.params["covariates"] else model
        if used.threshold is not None:
            say(f"The prediction is {model.classes[1]!r} where it is above {used.threshold:.3g}.")
    say(f"Wrote {out}")
