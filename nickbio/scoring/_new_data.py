"""Applying a signature's `Preparation` to the AnnData of new samples."""

import os
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse

from ..genes import match_ids
from ..get._matrices import dense, matrix
from ..get._steps import declared_scale, pseudobulk_columns, step_params
from ..models._preparation import Preparation
from ..models._signature import MAX_LOST_WEIGHT, Signature
from ..pp._collapse import merge_features
from ..pp._prepared import earlier_logs, kept_counts, possible
from ..pp._to_genes import to_genes
from ..pp._translate import plain_ids
from ..stats._missing import standardised
from ..stats._outcome import samples
from ..stats._scale import SCALE_WORDS, detect_scale

_MIN_LIBRARY_SHARE = 0.9
_MIN_COHORT = 20


def as_signature(signature: Any) -> Signature:
    if isinstance(signature, str | os.PathLike):
        return Signature.load(signature)
    signature = getattr(signature, "signature", signature)
    if not isinstance(signature, Signature):
        raise ValueError(
            f"signature is a {type(signature).__name__}. Give the result of `tl.analyze`, its `.signature`, "
            "or the path of a signature.json."
        )
    return signature


def _needed_genes(signature: Signature) -> list[str]:
    return list(dict.fromkeys([*signature.genes, *signature.preparation.reference]))


def _training_probes(names: pd.Index, signature: Signature) -> pd.Series | None:
    """The gene of each feature, by position, if the features are the probes that the model was trained on."""
    if not (probes := signature.preparation.probes):
        return None
    needed = _needed_genes(signature)
    known = pd.Series([probes.get(gene, gene) for gene in needed], index=needed).str.split("///").explode()
    # Each release of an annotation gives some Ensembl ids a new version.
    known = plain_ids(known).reset_index().drop_duplicates().set_axis(["gene", "probe"], axis=1)
    ours = pd.DataFrame({"probe": plain_ids(pd.Series(names))})
    genes = ours.reset_index().merge(known, on="probe").set_index("index")["gene"]
    # Ids that are mere numbers may match by chance.
    fewest = max(pd.Index(needed).isin(names).sum(), len(needed) / 2 * names.str.isdigit().all())
    return genes if genes.nunique() > fewest else None


def _to_genes(features: AnnData, signature: Signature, trained: pd.Series | None, probes: Any) -> AnnData:
    preparation = signature.preparation
    # A probe that was chosen for its mean or variance in training must not be chosen anew.
    chosen = preparation.collapse.startswith("max_")
    method: Any = "mean" if chosen else preparation.collapse
    # Counts per million of merged genes need the whole library, of which the signature may name only a part.
    whole_library = not preparation.log_before_collapse and preparation.n_counted > len(signature.genes)
    # Ids that are mere numbers may come from another platform, so there the data's own annotation goes first.
    same_platform = probes is None and not features.var_names.str.isdigit().all() and not whole_library
    if trained is None or 2 * trained.nunique() <= len(_needed_genes(signature)) or not (chosen or same_platform):
        genes = to_genes(features, probes, wanted=_needed_genes(signature), method=method)
        if genes is not features:
            return genes
    own = pd.Series(features.var_names)
    if trained is not None:
        return merge_features(
            features, pd.concat([trained, own.drop(trained.index)]) if whole_library else trained, method
        )
    return features if own.is_unique else merge_features(features, own, method)


def _starting_values(adata: AnnData, trained: Preparation, layer: str | None, scale: str | None) -> tuple[Any, Any]:
    """The values to prepare and their scale, if known: the raw counts again, if logs were taken another way."""
    if (record := earlier_logs(adata, layer, scale)) is None:
        return matrix(adata, layer), scale
    again = trained.needs_counts or (trained.scale == "counts" and record["normalized"])
    if (again or trained.scale == "ranks") and (counts := kept_counts(adata, layer, record)) is not None:
        return counts, "counts"
    return matrix(adata, layer), "log"


def _are_cells(adata: AnnData, columns: list[str]) -> bool:
    """Whether rows share a donor or, if the donors' column has another name here, are as empty as cells are."""
    if set(columns) <= set(adata.obs):
        return bool(adata.obs.duplicated(columns).any())
    return (sparse.issparse(adata.X) and adata.X.nnz < adata.n_obs * adata.n_vars / 3) or bool(
        adata.obs_names.str.contains("[ACGT]{14}").all()
    )


def gene_expression(
    adata: AnnData, signature: Signature, *, probes: Any, scale: str | None, layer: str | None, exact: bool = False
) -> tuple[pd.DataFrame, list[str]]:
    """Prepared values of the genes in `adata`, under the signature's names for them, and notes on what was done.

    Each sample is prepared without regard to the others. Unless `exact`, other values may stand in for counts,
    and the caller must harmonise them.
    """
    steps, trained = signature.preparation, _training_probes(adata.var_names, signature)
    ranks = steps.normalization == "ranks"
    if (by := steps.pseudobulk) and not pseudobulk_columns(adata) and _are_cells(adata, by):
        raise ValueError(
            f"The model was trained on cells summed by {', '.join(by)}, and the data holds single cells. "
            "Sum them first, with `pseudobulk`."
        )
    mixed = {name for record in step_params(adata, "pseudobulk") for name in record.get("mixed", [])}
    if kinds := [name for name in by[1:] if name in mixed]:
        raise ValueError(
            f"The model was trained on sums within one {kinds[0]}, and these sums mix several. Sum them as in "
            f"training: by {kinds[0]} too, or from the cells of one level."
        )
    if scale == "ranks" and not ranks:
        raise ValueError("`scale` is 'ranks', but the model was not trained on ranks. Leave it out, or train anew.")
    values, scale = _starting_values(adata, steps, layer, None if scale == "auto" else scale)
    if ranks:
        # Only an average of the training platform's probes depends on more than the order of the values.
        scale = scale or steps.scale if trained is not None and steps.scale != "ranks" else "ranks"
    elif steps.needs_counts and scale not in (None, "counts"):
        if exact:
            raise ValueError(
                f"The data is on another scale: it holds {SCALE_WORDS.get(scale, scale)}, and the model needs the "
                "raw counts. Give those, naming their `layer` if need be, or use `validate`, which harmonises."
            )
        steps = replace(steps, normalization="none")
    steps, early = replace(steps, scale=scale or steps.scale), steps.log_before_collapse
    notes: list[str] = []
    if early:
        if scale is None:
            steps.check_scale(values, declared=declared_scale(adata, layer))
        if steps.probes and "probes" in adata.var and steps.scale != "log" and steps.normalization == "none":
            raise ValueError(
                "These probes were collapsed before logs were taken, and the model's were collapsed after. "
                "Pass the probes as they are, or run `pp.log_transform` before `pp.collapse_probes`."
            )
        values, notes = possible(adata, values, steps.scale)
        values = steps.logs(values)
    features = AnnData(values, obs=adata.obs[[]])
    features.var = adata.var.copy()
    genes = _to_genes(features, signature, trained, probes)
    merged = matrix(genes, None)
    if not early:
        if scale is None:
            steps.check_scale(merged, values, declared=declared_scale(adata, layer))
        merged, notes = possible(genes, merged, steps.scale)
        merged = steps.logs(merged)
    if genes is not features:
        how = (
            "the probe chosen in training, or else its probes' mean"
            if steps.collapse.startswith("max_")
            else f"the {steps.collapse} of its probes"
        )
        notes.append(f"{features.n_vars:,} probes or other ids gave {genes.n_vars:,} genes, each {how}.")

    named = signature.weight_shares[pd.Index(signature.genes).isin(genes.var_names)].sum() >= 1 - MAX_LOST_WEIGHT
    matches = {} if steps.exact_ids and named else match_ids(_needed_genes(signature), genes.var_names)
    renamed = {theirs: ours for ours, theirs in matches.items()}
    names = pd.Index([renamed.get(name, name) for name in genes.var_names])
    if n_translated := (names.isin(signature.genes) & (names != genes.var_names)).sum():
        notes.append(f"{n_translated:,} of the signature's genes were found under another kind of id or name.")
    expression = pd.DataFrame(dense(steps.normalized(merged, names)), index=adata.obs_names, columns=names)
    return expression, notes


def _check_library(adata: AnnData, expression: pd.DataFrame, steps: Preparation, *, logged: bool) -> None:
    n_found, n_needed = adata.n_vars, 0 if logged else steps.n_counted
    if steps.needs_counts:
        n_found, n_needed = expression.columns.isin(list(steps.reference)).sum(), len(steps.reference)
    if n_found < _MIN_LIBRARY_SHARE * n_needed:
        raise ValueError(
            f"The model's library sizes were summed over {n_needed:,} features, and the counts have {n_found:,} "
            "of them. Give the whole table, or accept the difference with `allow_missing`."
        )


def signature_columns(expression: pd.DataFrame, signature: Signature) -> pd.DataFrame:
    """The signature's genes, missing where absent."""
    # Copied into one block: pandas gives each absent column a block of its own, which is very slow to work on.
    values = expression.reindex(columns=signature.genes).to_numpy()
    return pd.DataFrame(values, index=expression.index, columns=signature.genes)


def lost_genes(expression: pd.DataFrame, signature: Signature) -> tuple[np.ndarray, float]:
    """Which of the signature's genes have no value at all, and their share of its weight."""
    lost = signature_columns(expression, signature).isna().all().to_numpy()
    share = float(signature.weight_shares[lost].sum())
    if share > MAX_LOST_WEIGHT:
        raise ValueError(
            f"The data has too few of the signature's genes: {lost.sum():,} of {len(lost):,} are missing, with "
            f"{share:.0%} of the weight, and the limit is {MAX_LOST_WEIGHT:.0%}. The signature has "
            f"{', '.join(signature.genes[:5])}; the data has {', '.join(expression.columns[:5])}. Give the "
            "probe table with `probes`, or train on the genes that both have."
        )
    return lost, share


def check_levels(expression: pd.DataFrame, signature: Signature, remedy: str) -> None:
    """Refuse values so far from the training data that their scores would mean nothing."""
    if signature.preparation.normalization == "ranks":
        return
    values = expression[signature.genes].to_numpy()
    distance = pd.Series(signature.distances(values), index=expression.index)
    # A typical gene lies 0.7 spreads from its mean. The median of few genes is noisier.
    too_far = distance > max(3 + 6 / np.sqrt((signature.spread > 1e-9).sum() or 1), 1.1 * signature.farthest)
    if too_far.any():
        raise ValueError(
            f"The data is on another scale or platform in {samples(too_far.sum())} of {len(distance):,}: in "
            f"{distance.idxmax()!r} the typical gene lies {distance.max():.1f} standard deviations from its "
            f"training mean. {remedy}"
        )
    # Log ratios lie around 0 in any base, so a wrong base shows only in their size.
    sizes = pd.Series(signature.amplitudes(values), index=expression.index)
    margin = 1.2 + 2 / np.sqrt(len(signature.genes))
    low, high = signature.amplitude or (0, np.inf)
    # Among several samples, a lone flat one is a weak array and no sign of another base.
    odd = sizes[sizes > high * margin]
    if len(sizes) < 5:
        # A lone sample has no others to speak for it, so it is held to what a batch's median is.
        ceiling = min(high * margin, max(1.001 * high, signature.typical_amplitude * (margin + 0.9)))
        odd = sizes[(sizes < low / margin) | (sizes > ceiling)]
    comparable = signature.amplitude is not None or (values == 0).mean() < 0.2
    if (
        comparable
        and len(sizes) >= 5
        and abs(np.log(sizes.median() / signature.typical_amplitude)) > np.log(margin + 0.9)
    ):
        odd = sizes
    if len(odd):
        raise ValueError(
            f"The data is on another scale in {samples(len(odd))} of {len(sizes):,}, such as {odd.index[0]!r}: the "
            f"values are {odd.median() / signature.typical_amplitude:.2g} times as large as in training. Logarithms to "
            f"base 2 are 3.3 times those to base 10, and 1.4 times natural ones. {remedy}"
        )


def _within_cohort(adata: AnnData, signature: Signature, **options: Any) -> tuple[pd.DataFrame, list[str]]:
    if adata.n_obs < _MIN_COHORT:
        raise ValueError(
            f"This signature needs genes standardised within a cohort of at least {_MIN_COHORT}, and the data has "
            f'{samples(adata.n_obs)}. For single patients, train it again with `scale="ranks"`.'
        )
    if options["scale"] in (None, "auto") and earlier_logs(adata, options["layer"], None) is None:
        options["scale"] = detect_scale(matrix(adata, options["layer"]))
    expression, notes = gene_expression(adata, signature, **options)
    lost_genes(expression, signature)
    note = (
        "Each gene was standardised within these samples, so a score only ranks a sample among them. No probability, "
        "call or risk is given, since none would hold for one patient."
    )
    return standardised(signature_columns(expression, signature)), [*notes, note]


def scorable(
    adata: AnnData,
    signature: Signature,
    *,
    probes: Any,
    scale: str | None,
    layer: str | None,
    allow_missing: bool,
) -> tuple[pd.DataFrame, list[str]]:
    """The signature's genes, ready for `Signature.scores`, and notes on what was done."""
    if signature.cohort_wide:
        return _within_cohort(adata, signature, probes=probes, scale=scale, layer=layer)
    expression, notes = gene_expression(adata, signature, probes=probes, scale=scale, layer=layer, exact=True)
    if allow_missing or signature.preparation.normalization == "ranks":
        lost_genes(expression, signature)
    else:
        signature.deviations(expression)
        logged = scale not in (None, "counts") or earlier_logs(adata, layer, scale) is not None
        _check_library(adata, expression, signature.preparation, logged=logged)
    expression = signature_columns(expression, signature)
    signature.deviations(expression)
    check_levels(expression, signature, "Leave out or renormalise such samples, or use `validate`, which harmonises.")
    return expression, notes
