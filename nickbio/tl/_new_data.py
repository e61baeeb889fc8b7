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
from ..stats._scale import SCALE_WORDS, detect_scale, to_log

# New samples of the training kind lie about 1 spread from the training mean.
_MAX_DISTANCE = 4.0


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


def _scale(adata: AnnData, signature: Signature, layer: str | None, scale: str | None) -> str:
    """The scale of the values as they stand: the one stated, or else the training data's."""
    if scale is not None:
        return scale
    found = detect_scale(matrix(adata, layer))
    earlier = recorded_scale(adata, layer)
    if earlier == "log" or (earlier is not None and found == "log"):
        return "log"
    if (found == "log") != (signature.scale == "log"):
        raise ValueError(
            f"The data is on another scale: it looks like {SCALE_WORDS[found]}, and the model was trained on "
            f"{SCALE_WORDS[signature.scale]}. Give values on that scale, or confirm theirs with --scale {found}."
        )
    return signature.scale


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
    if trained is not None and chosen:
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
    scale = _scale(adata, signature, layer, scale)
    if scale != "log" and signature.probes and signature.log_before_collapse and "probes" in adata.var:
        raise ValueError(
            "These probes were collapsed before logs were taken, and the model's were collapsed after. "
            "Pass the probes as they are, or run `pp.log_transform` before `pp.collapse_probes`."
        )
    values = logged(adata, layer=layer, scale="log")[0]
    early = signature.log_before_collapse
    features = AnnData(to_log(values, scale) if early else values, obs=adata.obs[[]])
    features.var = adata.var.copy()
    genes = _to_genes(features, signature, probes)
    values = matrix(genes, None) if early else to_log(matrix(genes, None), scale)
    return pd.DataFrame(dense(values), index=adata.obs_names, columns=genes.var_names)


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
    squares = (expression[signature.genes] - signature.center) ** 2
    usual = squares.notna().to_numpy() @ signature.spread**2
    distance = np.sqrt(np.median(squares.sum(axis=1) / np.maximum(usual, 1e-300)))
    if distance > _MAX_DISTANCE:
        raise ValueError(
            f"The data is on another scale or platform: its log values average "
            f"{np.nanmean(expression[signature.genes]):.3g} against {signature.center.mean():.3g} in training, and "
            f"lie {distance:.1f} times as far from the training means as the training samples do. {remedy}"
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
    signature.deviations(expression)
    check_levels(expression, signature, "Normalise it as the training data was, or use `validate`, which harmonises.")
    return expression
