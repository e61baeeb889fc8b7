"""Analyses without an outcome: principal components, clusters and Boolean rules."""

from typing import Literal

import numpy as np
import pandas as pd

from .. import stats
from .._errors import ArgumentError, DataError, GeneError
from .._typing import Seed
from ..network import Network
from ..stats._components import find_clusters, fit_components
from ..stats._reveal import binarize
from ..stats._values._missing import MAX_MISSING
from ._results._exploration import BooleanRules, Clustering, PrincipalComponents


def _centred(expression: pd.DataFrame) -> pd.DataFrame:
    """The genes that are mostly present, centred, with 0 in their gaps."""
    if expression.columns.has_duplicates:
        raise GeneError(
            f"The gene {expression.columns[expression.columns.duplicated()][0]!r} occurs more than once. "
            "Use `pp.collapse_probes` or `var_names_make_unique`."
        )
    kept = expression.loc[:, expression.isna().mean() <= MAX_MISSING]
    varies = kept.max() > kept.min()
    if not varies.any():
        raise DataError(
            f"None of the {expression.shape[1]} genes both varies over the {len(expression)} samples and has "
            "80% of its values. Check `layer` and `mask_var`."
        )
    return (kept - kept.mean()).fillna(0.0).mul(varies.astype(float))


def principal_components(
    expression: pd.DataFrame, n_comps: int | None, network: Network | None, beta: float
) -> tuple[PrincipalComponents, pd.DataFrame]:
    """The result, and the loadings as components x genes."""
    features = _centred(expression)
    most = min(len(features) - 1, features.shape[1])
    n_comps = min(50, most) if n_comps is None else n_comps
    if not isinstance(n_comps, int | np.integer) or not 1 <= n_comps <= most:
        raise ArgumentError(f"n_comps is {n_comps!r}. These data allow a whole number from 1 to {most}.")
    if network is not None:
        features = network.transform(features, beta)
    fitted = fit_components(features.to_numpy(), n_comps)
    scores = fitted.transform(features.to_numpy())
    loadings = pd.DataFrame(fitted.components_, columns=features.columns)
    if network is not None:
        loadings = network.transform(loadings, beta)

    names = [f"PC{k + 1}" for k in range(n_comps)]
    variance, ratio = fitted.explained_variance_, fitted.explained_variance_ratio_
    result = PrincipalComponents(
        table=pd.DataFrame(
            {"component": names, "variance": variance, "variance_ratio": ratio, "cumulative_ratio": ratio.cumsum()}
        ),
        scores=pd.DataFrame(scores, expression.index, names).reset_index(names="sample"),
        beta=float(beta),
        n_genes=features.shape[1],
        variance=variance,
        variance_ratio=ratio,
    )
    return result, loadings


def clustering(
    expression: pd.DataFrame,
    n_clusters: int,
    network: Network | None,
    beta: float,
    *,
    axis: Literal["samples", "genes"],
    rng: Seed,
) -> Clustering:
    rows = _centred(expression)
    varies = (rows.max() > rows.min()).to_numpy()
    if network is not None:
        rows = network.transform(rows, beta)
    if axis == "genes":
        rows = (rows.loc[:, varies] / rows.loc[:, varies].std()).T
    if not isinstance(n_clusters, int | np.integer) or not 2 <= n_clusters <= len(rows):
        raise ArgumentError(f"n_clusters is {n_clusters!r}. With {len(rows)} {axis}, give from 2 to that many.")

    labels, silhouette = find_clusters(rows.to_numpy(), n_clusters, np.random.default_rng(rng))
    plane = np.zeros((len(rows), 2))
    plane[:, : rows.shape[1]] = fit_components(rows.to_numpy(), min(2, rows.shape[1])).transform(rows.to_numpy())
    return Clustering(
        table=pd.DataFrame({"name": rows.index, "cluster": labels.astype(str), "PC1": plane[:, 0], "PC2": plane[:, 1]}),
        axis=axis,
        n_clusters=n_clusters,
        beta=float(beta),
        silhouette=silhouette,
    )


def boolean_rules(
    values: pd.DataFrame, first: np.ndarray, second: np.ndarray, threshold: str | float, max_inputs: int
) -> BooleanRules:
    """Each transition goes from a row of `first` to one of `second`."""
    complete = values.notna().all(axis=1).to_numpy()
    usable = complete[first] & complete[second]
    if usable.sum() < 2 <= len(usable):
        raise DataError(
            f"Only {usable.sum()} of {len(usable)} transitions have no missing value. Leave out the genes "
            f"that lack most, such as {values.isna().sum().idxmax()!r}, with mask_var."
        )
    if len(usable) < 2:
        raise DataError(f"The samples give {len(usable)} transitions. REVEAL needs at least 2.")
    states = pd.DataFrame(binarize(values.to_numpy(), threshold), columns=values.columns)
    rules = stats.reveal(states.iloc[first[usable]], states.iloc[second[usable]], max_inputs=max_inputs)

    edges = rules.loc[rules["n_inputs"] > 0, ["gene", "candidate", "inputs", "signs"]].explode(
        ["inputs", "signs"], ignore_index=True
    )
    return BooleanRules(
        table=rules.drop(columns=["inputs", "signs"]),
        edges=edges.rename(columns={"inputs": "input", "signs": "sign"}).astype({"sign": int}),
        n_transitions=int(usable.sum()),
        n_incomplete=int((~usable).sum()),
        max_inputs=max_inputs,
    )
