"""The arguments that all verbs on an outcome share, and the steps from them to a `Study`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, asdict, dataclass, fields, replace
from typing import Any, cast

import numpy as np
from anndata import AnnData
from scipy import sparse

from .._formats import software_versions
from .._params import Params
from .._typing import GeneMask, Level, Seed
from ..evaluation._engine._loop import Model, model_name
from ..evaluation._engine._protocols import protocol_named
from ..evaluation._engine._study import Study, as_seed
from ..evaluation._engine._study_genes import most_variable, usable_genes, within_cohorts
from ..get._matrices import dense, gene_mask, matrix
from ..get._steps import step_notes
from ..models._estimator_trainer import network_parameters
from ..models._nick._cohort import MAX_KERNEL_SAMPLES
from ..models._registry import entry_named
from ..network import Network
from ..network._checks import gene_index
from ..pp._chosen_network import NetworkKey, choose_networks, gene_annotation, given_keys
from ..pp._prepare import prepare
from ..preparation._values import prepared
from ..samples._covariates import factor
from ..samples._design._design import Column, find_design
from ..samples._joined_cohorts import check_same_scale
from ..samples._target import Target
from ..stats._values._missing import MAX_MISSING, filled, missing_share, unmeasured
from ..stats._values._scale import Scale


@dataclass(frozen=True)
class Request:
    """What every verb on an outcome is told. `analyze` documents the fields."""

    adata: AnnData
    target: str
    _: KW_ONLY
    protocol: str = "default"
    positive: Level = None
    negative: Level = None
    time: str | None = None
    horizon: float | None = None
    time_unit: str | None = None
    continuous: bool = False
    groups: Column = None
    batch: Column = None
    biology: Sequence[str] | None = None
    scale: str | None = None
    layer: str | None = None
    mask_var: GeneMask = None
    network_key: NetworkKey = None
    n_jobs: int = -1
    rng: Seed = 0

    @classmethod
    def of(cls, arguments: Mapping[str, Any]) -> "Request":
        """From a verb's `locals()`. Each verb spells these parameters out, so that editors and mypy see them."""
        return cls(**{item.name: arguments[item.name] for item in fields(cls)})


def network_needs(models: Iterable[Model]) -> tuple[bool, Network | None]:
    """Whether any of the models takes the data's network, and if none does, a network that one brings."""
    wanted, own = False, None
    for model in models:
        if isinstance(model, str):
            wanted |= entry_named(model_name(model)).network != "unused"
        elif not isinstance(model, type) and hasattr(model, "get_params"):
            for value in network_parameters(model).values():
                wanted |= isinstance(value, str)
                own = value if isinstance(value, Network) else own
    return wanted, None if wanted else own


def by_genes(request: Request) -> Request:
    """Annotated probes become genes, as on the command line, unless the data's own network names the probes."""
    adata = request.adata
    if given_keys(adata, request.network_key) or (genes := gene_annotation(adata)) is None:
        return request
    mask = gene_mask(adata, request.mask_var)
    chosen = adata if mask.all() else adata[:, mask]
    scale = cast(Scale | None, request.scale)
    adata = cast(AnnData, prepare(chosen, probes=genes, scale=scale, layer=request.layer, copy=True))
    return replace(request, adata=adata, layer=None, mask_var=None)


def make_study(
    request: Request,
    *,
    models: Iterable[Model] = ("default",),
    cohort: str | None = None,
    covariates: Sequence[str] | None = None,
) -> Study:
    """Prepare the values, keep the labelled samples and the protocol's genes, and choose the `models` a network."""
    (needs_network, own), layer = network_needs(models), request.layer
    if needs_network:
        request = by_genes(request)
    adata, rules, seed = request.adata, protocol_named(request.protocol), as_seed(request.rng)
    target = Target(**{item.name: getattr(request, item.name) for item in fields(Target)})
    values, preparation, preparation_notes = prepared(adata, layer=request.layer, scale=request.scale)
    rows, outcome, outcome_notes = target.read(adata, unmeasured=unmeasured(values))
    history = step_notes(adata, without=[] if given_keys(adata, request.network_key) else ["add_network"])
    notes = [*dict.fromkeys([*history, *preparation_notes]), *outcome_notes]
    cohorts, variances = None, None
    if cohort is None:
        values = values if len(rows) == adata.n_obs else values[rows]
        missing = missing_share(values)
    else:
        cohorts = factor(adata, cohort, adata.obs_names)
        check_same_scale(matrix(adata, request.layer), cohorts)
        values, missing, variances = within_cohorts(dense(values), cohorts)
        values, cohorts = values[rows], cohorts[rows]

    wanted, measured = gene_mask(adata, request.mask_var), missing <= MAX_MISSING
    kept = usable_genes(values, wanted, measured, notes)
    # Repeats are sought among all genes: the few of a mask would hide them.
    values = filled(values if measured.all() else values[:, measured])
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
        cohorts=cohorts,
    )
    notes += design.notes()
    values = values if len(kept) == measured.sum() else values[:, wanted[measured]]
    rules = rules.for_size(*values.shape)
    n_variable = rules.most_variable
    variances = None if variances is None else variances[kept]
    values, names = most_variable(values, adata.var_names[kept], n_variable, variances, notes)
    genes = gene_index(names)
    choice = choose_networks(adata, request.network_key, genes, wanted=needs_network, own=own)
    networks, notes = choice.networks, notes + choice.notes
    params: Params = {"groups": request.groups, "layer": layer, "protocol": rules.name, "rng": seed}
    params |= design.params | choice.params
    params |= {"n_samples_read": adata.n_obs, "max_missing": MAX_MISSING, "n_variable_genes": n_variable}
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
        params=cast(Params, asdict(target)) | params | {"versions": software_versions()},
    )
