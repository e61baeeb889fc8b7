"""`nickbio analyze`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from ..._errors import ArgumentError
from .. import _options as o


def _count_or_names(text: str | None) -> int | list[str] | None:
    if text is None:
        return None
    return int(text) if text.strip().removeprefix("-").isdecimal() else o.comma_separated([text])


def _set_files(given: list[str] | None) -> list[str] | Literal[False] | None:
    if "none" not in (words := {name.strip().lower() for name in given or []}):
        return given or None
    if len(words) > 1:
        raise ArgumentError("--gene-sets is given as none, and as a file too. Keep one.")
    return False


def analyze(
    data: o.Source,
    outcome: o.Outcome,
    networks: o.Networks,
    preparation: o.Preparation,
    folds: o.Folds,
    run: o.Run,
    *,
    out: o.Folder,
    force: o.Force = False,
    model: Annotated[str | None, Option(help=f"The model to fit and save, {o.MODEL_NAMES}")] = None,
    borrow: Annotated[
        list[Path] | None,
        Option(help="A cohort's folder or signature.json, a table of gene and weight, or tcga[:BRCA]. Repeatable."),
    ] = None,
    gene_sets: Annotated[
        list[str] | None, Option(help="A GMT file to test in place of the built-in pathways, or none. Repeatable.")
    ] = None,
    covariates: Annotated[list[str] | None, Option(help="Columns, as A,B: what does expression add to them?")] = None,
    at: o.At = None,
    risk_groups: Annotated[int, Option(min=2, max=3, help="With --time: how many risk groups to freeze.")] = 2,
    sensitivity: Annotated[
        float | None, Option(help="Set the threshold to find this share of the positive class, such as 0.9.")
    ] = None,
    controls: Annotated[
        bool, Option("--controls", help="Add shuffled outcomes, random gene sets and stability.")
    ] = False,
    signature_size: Annotated[int | None, Option(min=1, help="Also fit a signature of this many genes.")] = None,
    reference_genes: Annotated[
        str | None, Option(metavar="N|A,B", help="Make its score relative to N steady genes, or to these.")
    ] = None,
    n_permutations: o.Permutations = None,
    null: Annotated[
        Literal["shuffle", "degree", "rewire"] | None,
        Option(help="The kind of random network; degree, or the paper's shuffle."),
    ] = None,
    early_stop: Annotated[bool, Option(help="Stop once 20 random networks have done as well as the real one.")] = True,
) -> None:
    """Fit and validate a model, and test whether the network helps.

    Repeat --network to test several; the verdicts are corrected for their number.
    """
    from ... import pp, tl
    from ...io._write._h5ad import check_writable
    from .._cluster import running
    from .._inputs import prepare
    from .._networks import chosen_key, load_networks
    from .._outputs import analysis_output, write_analysis
    from .._sources import load_expression

    inputs, covariates = data.files + preparation.files + networks.files, o.comma_separated(covariates)
    inputs += [path / "signature.json" if path.is_dir() else path for path in borrow or []]
    set_files = _set_files(gene_sets)
    inputs += set_files or []
    output = analysis_output(out, inputs, force, short_signature=signature_size is not None)
    adata = load_expression(**data.keywords(), obs_columns=[*outcome.columns, *folds.columns, *covariates])
    graphs = load_networks(networks)
    first, *others = list(graphs) or ["network"]
    adata = prepare(adata, graphs.get(first), key_added=first, **preparation.keywords())
    for key in others:
        pp.add_network(adata, graphs[key], key_added=key)
    check_writable(adata)
    with running(run) as keywords:
        tl.analyze(
            adata,
            model=model,
            borrow=borrow,
            gene_sets=set_files,
            n_permutations=n_permutations,
            network_key=chosen_key(networks, list(graphs)),
            null=null,
            early_stop=early_stop,
            covariates=covariates,
            at=at,
            risk_groups=risk_groups,
            sensitivity=sensitivity,
            controls=controls,
            signature_size=signature_size,
            reference_genes=_count_or_names(reference_genes),
            **outcome.keywords(),
            **folds.keywords(),
            **keywords,
        )
    write_analysis(adata, output)
