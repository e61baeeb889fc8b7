"""Preparing new data as a signature's training data was prepared."""

import os
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData

from .. import io
from ..get._matrices import dense, matrix
from ..get._scale import logged, recorded_scale
from ..models._signature import MAX_LOST_WEIGHT, Signature
from ..pp._collapse import collapse_probes, merge_features
from ..pp._to_genes import to_genes
from ..stats._outcome import samples
from ..stats._scale import SCALE_WORDS, detect_scale, to_log

_MIN_LIBRARY_SHARE = 0.9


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


def _scale(values: Any, signature: Signature) -> str:
    """The training data's scale, if these values look as if they were on it."""
    found = detect_scale(values)
    # A few zeros, or none, do not tell intensities from abundances.
    few_zeros = (values != 0).sum() > 0.95 * np.prod(values.shape, dtype=float)
    if found == signature.scale or ({found, signature.scale} == {"linear", "abundance"} and few_zeros):
        return signature.scale
    raise ValueError(
        f"The data is on another scale: it looks like {SCALE_WORDS[found]}, and the model was trained on "
        f"{SCALE_WORDS[signature.scale]}. Give values on that scale, or state theirs, as in --scale {found}."
    )


def _training_probes(names: pd.Index, signature: Signature) -> pd.Series | None:
    """The gene of each feature, by position, if the features are the probes that the model was trained on."""
    known = pd.Series(signature.probes or signature.genes, index=signature.genes).str.split("///").explode()
    known = known.reset_index().drop_duplicates().set_axis(["gene", "probe"], axis=1)
    genes = pd.DataFrame({"probe": names}).reset_index().merge(known, on="probe").set_index("index")["gene"]
    n_as_named = pd.Index(signature.genes).isin(names).sum()
    return genes if genes.nunique() > max(n_as_named, len(signature.genes) / 2) else None


def _to_genes(features: AnnData, signature: Signature, probes: Any) -> AnnData:
    trained = _training_probes(features.var_names, signature)
    # A probe that was chosen for its mean or variance in training must not be chosen anew.
    chosen = signature.collapse.startswith("max_")
    method: Any = "mean" if chosen else signature.collapse
    # Ids that are mere numbers may come from another platform, so there the data's own annotation goes first.
    same_platform = probes is None and not features.var_names.str.isdigit().all()
    if trained is not None and (chosen or same_platform):
        return merge_features(features, trained, method)
    if isinstance(probes, pd.Series | Mapping):
        return collapse_probes(features, probes, method=method)
    table = io.read_platform(probes) if isinstance(probes, str | os.PathLike) else probes
    genes = to_genes(features, table, wanted=signature.genes, method=method)
    if genes is not features:
        return genes
    if trained is not None:
        return merge_features(features, trained, method)
    return genes if genes.var_names.is_unique else merge_features(genes, pd.Series(genes.var_names), method)


def gene_expression(
    adata: AnnData, signature: Signature, *, probes: Any, scale: str | None, layer: str | None
) -> pd.DataFrame:
    """Log values of all genes in `adata`. Each sample is prepared without regard to the others."""
    earlier = recorded_scale(adata, layer)
    if earlier is not None and (earlier != "log" or scale is None):
        scale = "log"
    values, early = logged(adata, layer=layer, scale="log")[0], signature.log_before_collapse
    if early:
        scale = scale or _scale(values, signature)
        if scale != "log" and signature.probes and "probes" in adata.var:
            raise ValueError(
                "These probes were collapsed before logs were taken, and the model's were collapsed after. "
                "Pass the probes as they are, or run `pp.log_transform` before `pp.collapse_probes`."
            )
        values = to_log(values, scale)
    features = AnnData(values, obs=adata.obs[[]])
    features.var = adata.var.copy()
    genes = _to_genes(features, signature, probes)
    values = matrix(genes, None)
    values = values if early else to_log(values, scale or _scale(values, signature))
    return pd.DataFrame(dense(values), index=adata.obs_names, columns=genes.var_names)


def _check_library(adata: AnnData, signature: Signature, layer: str | None, scale: str | None) -> None:
    are_counts = (scale or signature.scale) == "counts" and recorded_scale(adata, layer) is None
    if are_counts and adata.n_vars < _MIN_LIBRARY_SHARE * signature.n_counted:
        raise ValueError(
            f"The counts have {adata.n_vars:,} features, and the model's library sizes were summed over "
            f"{signature.n_counted:,}. Give the whole table, or accept the difference with --allow-missing."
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
            "probe table (--probes), or train on the genes that both have."
        )
    return lost, share


def check_levels(expression: pd.DataFrame, signature: Signature, remedy: str) -> None:
    """Refuse values so far from the training data that their scores would mean nothing."""
    varies = signature.spread > 1e-9
    deviations = (expression[signature.genes] - signature.center).loc[:, varies]
    distance = (deviations.abs() / signature.spread[varies]).median(axis=1)
    # A typical gene lies 0.7 spreads from its mean. The median of few genes is noisier.
    too_far = distance > 3 + 6 / np.sqrt(varies.sum() or 1)
    if too_far.any():
        raise ValueError(
            f"The data is on another scale or platform in {samples(too_far.sum())} of {len(distance):,}: in "
            f"{distance.idxmax()!r} the typical gene lies {distance.max():.1f} standard deviations from its "
            f"training mean. {remedy}"
        )


def scorable(
    adata: AnnData,
    signature: Signature,
    *,
    probes: Any,
    scale: str | None,
    layer: str | None,
    allow_missing: bool,
) -> pd.DataFrame:
    """The signature's genes, ready for `Signature.scores`."""
    expression = gene_expression(adata, signature, probes=probes, scale=scale, layer=layer)
    if allow_missing:
        lost_genes(expression, signature)
        expression = signature_columns(expression, signature)
    else:
        signature.deviations(expression)
        _check_library(adata, signature, layer, scale)
    check_levels(expression, signature, "Leave out or renormalise such samples, or use `validate`, which harmonises.")
    return expression
