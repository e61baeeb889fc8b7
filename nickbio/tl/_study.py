"""Making a `Study` from an AnnData. No value is changed by the outcome, so each step runs once on the cohort."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, asdict, dataclass, fields
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse

from .._errors import InputError
from .._formats import software_versions
from ..evaluation._engine._protocols import protocol_named
from ..evaluation._engine._study import Study, as_seed
from ..get._matrices import dense, gene_mask, matrix, network
from ..get._steps import steps
from ..models._nick._cohort import MAX_KERNEL_SAMPLES
from ..network import Network
from ..network._checks import gene_index
from ..pp._prepared import prepared
from ..samples._covariates import factor
from ..samples._design._design import Column, find_design
from ..samples._target import Target
from ..stats._outcomes._association import column_moments, top_columns
from ..stats._values._missing import MAX_MISSING, filled, missing_share, standardised, unmeasured
from ..stats._values._scale import SCALE_WORDS, detect_scale


@dataclass(frozen=True)
class Request:
    """What every verb on an outcome is told. `analyze` documents the fields."""

    adata: AnnData
    target: str
    _: KW_ONLY
    protocol: str = "default"
    positive: Any = None
    negative: Any = None
    time: str | None = None
    horizon: float | None = None
    time_unit: str | None = None
    continuous: bool = False
    groups: Column = None
    batch: Column = None
    biology: Sequence[str] | None = None
    scale: str | None = None
    layer: str | None = None
    mask_var: Any = None
    network_key: str | Sequence[str] = "network"
    n_jobs: int = -1
    rng: Any = 0


def _within_cohorts(adata: AnnData, name: str, values: Any, layer: str | None) -> tuple[np.ndarray, ...]:
    """The values standardised within each cohort; each gene's largest missing share in any; and its former variance."""
    cohorts = factor(adata, name, adata.obs_names)
    members = {cohort: cohorts == cohort for cohort in dict.fromkeys(cohorts)}
    scales = {cohort: SCALE_WORDS[detect_scale(matrix(adata, layer)[rows])] for cohort, rows in members.items()}
    if SCALE_WORDS["log"] in scales.values() and len(set(scales.values())) > 1:
        raise InputError(
            f"The cohorts are on different scales: {scales}. Run `pp.log_transform` on each, then join them."
        )
    values = dense(values).copy()
    missing = np.max([missing_share(values[rows]) for rows in members.values()], axis=0)
    variances = np.zeros(values.shape[1])
    for rows in members.values():
        table = pd.DataFrame(values[rows])
        # Platforms differ in spread, so each cohort has the same say in which genes vary most.
        own = table.var(ddof=0).fillna(0).to_numpy()
        variances += own / (own.mean() or 1.0)
        values[rows] = standardised(table)
    return values, missing, variances


def _networks(request: Request, genes: pd.Index) -> dict[str, Network]:
    keys, adata = request.network_key, request.adata
    # A model may need no network, but each of several was asked for by name.
    keys = [keys] * (keys in adata.varp) if isinstance(keys, str) else list(dict.fromkeys(keys))
    return {key: network(adata, key=key).subgraph(genes) for key in keys}


def make_study(request: Request, *, cohort: str | None = None, covariates: Sequence[str] | None = None) -> Study:
    """Prepare the values, keep the labelled samples and the protocol's genes, and fill in missing values."""
    adata, rules, seed = request.adata, protocol_named(request.protocol), as_seed(request.rng)
    target = Target(**{item.name: getattr(request, item.name) for item in fields(Target)})
    values, preparation, details = prepared(adata, layer=request.layer, scale=request.scale)
    empty = unmeasured(values)
    rows, outcome, outcome_notes = target.read(adata, unmeasured=empty)
    notes = [*dict.fromkeys([*steps(adata)["detail"], *details]), *outcome_notes]
    if cohort is None:
        values = values if len(rows) == adata.n_obs else values[rows]
        missing = missing_share(values)
    else:
        values, missing, variances = _within_cohorts(adata, cohort, values, request.layer)
        values = values[rows]

    wanted = gene_mask(adata, request.mask_var)
    kept = np.flatnonzero(wanted & (missing <= MAX_MISSING))
    if not len(kept):
        raise InputError(
            f"None of the {wanted.sum():,} genes is measured in at least {1 - MAX_MISSING:.0%} of the labelled "
            "samples. Leave out the samples with many missing values, or check `mask_var`."
        )
    if n_patchy := wanted.sum() - len(kept):
        notes.append(
            f"{n_patchy:,} genes were left out because more than {MAX_MISSING:.0%} of their values are missing."
        )
    if n_filled := round(missing_share(values)[kept].sum() * len(rows)):
        notes.append(f"{n_filled:,} missing values were filled in with the gene's mean.")
    # Repeats are sought among all genes: the few of a mask would hide them.
    measured = np.flatnonzero(missing <= MAX_MISSING)
    values = filled(values if len(measured) == adata.n_vars else values[:, measured])
    design = find_design(
        adata,
        rows,
        values,
        outcome,
        groups=request.groups,
        batch=request.batch,
        biology=request.biology,
        ignored=[request.target, request.time, cohort],
        covariates=covariates,
        cohorts=None if cohort is None else factor(adata, cohort, adata.obs_names)[rows],
    )
    notes += design.notes()
    values = values if len(kept) == len(measured) else values[:, wanted[measured]]
    rules = rules.for_size(*values.shape)
    n_variable = rules.most_variable
    if n_variable is not None and len(kept) > n_variable:
        spread = column_moments(values)[1] if cohort is None else variances[kept]
        variable = top_columns(spread, n_variable, adata.var_names[kept])
        notes.append(f"The {len(variable):,} most variable of {len(kept):,} genes were kept.")
        values, kept = values[:, variable], kept[variable]

    genes = gene_index(adata.var_names[kept])
    networks = _networks(request, genes)
    for key, induced in networks.items():
        which, n_linked = f" of {key!r}" * (len(networks) > 1), int((induced.degrees > 0).sum())
        notes.append(f"Of the {len(genes):,} genes used, {n_linked:,} are linked, by {induced.n_edges:,} edges{which}.")
    settings: dict[str, Any] = {"groups": request.groups, "layer": request.layer, "protocol": rules.name, "rng": seed}
    settings |= design.params | {"n_samples_read": adata.n_obs}
    settings |= {"max_missing": MAX_MISSING, "n_variable_genes": n_variable}
    return Study(
        values=values if sparse.issparse(values) or len(rows) > MAX_KERNEL_SAMPLES else np.asfortranarray(values),
        samples=adata.obs_names[rows],
        # The network's own index, which it recognises without comparing names.
        genes=next((induced.genes for induced in networks.values()), genes),
        outcome=design.outcome,
        groups=design.groups,
        networks=networks,
        protocol=rules,
        seed=seed,
        notes=notes,
        preparation=preparation,
        params=asdict(target) | settings | {"versions": software_versions()},
    )
