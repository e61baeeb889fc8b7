"""Making a `Study` from an AnnData. No step here sees the outcome, so each runs once on the cohort."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse

from .._formats import software_versions
from ..evaluation._protocols import MAX_MISSING, protocol_named
from ..evaluation._study import Study, as_seed
from ..get._covariates import factor
from ..get._design import Groups, sample_groups
from ..get._matrices import dense, gene_mask, matrix, network
from ..get._steps import steps
from ..get._target import Target
from ..network._checks import gene_index
from ..pp._prepared import prepared
from ..stats._association import column_moments, top_columns
from ..stats._missing import filled, missing_share, standardised, unmeasured
from ..stats._scale import SCALE_WORDS, detect_scale


@dataclass(frozen=True)
class Source:
    """The arguments of a `tl` function that say where the data is."""

    groups: Groups = None
    layer: str | None = None
    mask_var: Any = None
    network_key: str = "network"
    scale: str | None = None


def _within_cohorts(adata: AnnData, name: str, values: Any, layer: str | None) -> tuple[np.ndarray, np.ndarray]:
    """The values standardised within each cohort, and each gene's largest missing share in any."""
    cohorts = factor(adata, name, adata.obs_names)
    members = {cohort: cohorts == cohort for cohort in dict.fromkeys(cohorts)}
    scales = {cohort: SCALE_WORDS[detect_scale(matrix(adata, layer)[rows])] for cohort, rows in members.items()}
    if SCALE_WORDS["log"] in scales.values() and len(set(scales.values())) > 1:
        raise ValueError(
            f"The cohorts are on different scales: {scales}. Run `pp.log_transform` on each, then join them."
        )
    values = dense(values).copy()
    missing = np.max([missing_share(values[rows]) for rows in members.values()], axis=0)
    for rows in members.values():
        values[rows] = standardised(pd.DataFrame(values[rows]))
    return values, missing


def make_study(
    adata: AnnData, target: Target, source: Source, *, protocol: str, rng: Any, cohort: str | None = None
) -> Study:
    """Prepare the values, keep the labelled samples and the protocol's genes, and fill in missing values."""
    rules, seed = protocol_named(protocol), as_seed(rng)
    values, preparation, details = prepared(adata, layer=source.layer, scale=source.scale)
    empty = unmeasured(values)
    rows, outcome, outcome_notes = target.read(adata, unmeasured=empty)
    notes = [*dict.fromkeys([*steps(adata)["detail"], *details]), *outcome_notes]
    if cohort is None:
        values = values if len(rows) == adata.n_obs else values[rows]
        missing = missing_share(values)
    else:
        values, missing = _within_cohorts(adata, cohort, values, source.layer)
        values = values[rows]
        notes.append("Each gene was standardised within each cohort, without the outcomes.")

    wanted = gene_mask(adata, source.mask_var)
    kept = np.flatnonzero(wanted & (missing <= MAX_MISSING))
    if not len(kept):
        raise ValueError(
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
    groups = sample_groups(adata, source.groups, rows, values, notes)
    values = values if len(kept) == len(measured) else values[:, wanted[measured]]
    if rules.n_variable_genes is not None and len(kept) > rules.n_variable_genes:
        variable = top_columns(column_moments(values)[1], rules.n_variable_genes, adata.var_names[kept])
        notes.append(f"The {len(variable):,} most variable of {len(kept):,} genes were kept.")
        values, kept = values[:, variable], kept[variable]

    genes = gene_index(adata.var_names[kept])
    induced = network(adata, key=source.network_key).subgraph(genes) if source.network_key in adata.varp else None
    if induced is not None:
        genes = induced.genes
        n_linked = int((induced.degrees > 0).sum())
        notes.append(f"Of the {len(genes):,} genes used, {n_linked:,} are linked, by {induced.n_edges:,} edges.")
    settings = {"groups": source.groups, "layer": source.layer, "protocol": protocol, "rng": seed}
    return Study(
        values=values if sparse.issparse(values) else np.asfortranarray(values),
        samples=adata.obs_names[rows],
        genes=genes,
        outcome=outcome,
        groups=groups,
        network=induced,
        protocol=rules,
        seed=seed,
        notes=notes,
        preparation=preparation,
        params=asdict(target) | settings | {"versions": software_versions()},
    )
