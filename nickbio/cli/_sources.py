"""What the commands accept as expression and as a network: files, accessions and names."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal

import pandas as pd
from anndata import AnnData

from .. import datasets, get, io, pp, r
from .._errors import InputError
from ..io._annotation._samples import SampleTable
from ..io._expression._read import join_to_any
from ..io._networks._read import InapplicableOption
from ..network import Network
from ..samples._levels import levels

_ACCESSION = re.compile(r"(GSE|GDS)[0-9]+", re.I)


def _refuse_options(source: str, **options: object) -> None:
    for name, value in options.items():
        if value is not None and value is not False:
            raise InapplicableOption(f"`{name}` does not apply to {source}. Leave it out.", name)


def _load_named(source: str, platform: str | None, counts: str | Path | None, complete: bool) -> AnnData:
    """Load a source that is no table: GEO's files and accessions, .rds files and the example."""
    is_file = Path(source).is_file()
    if is_file and io.is_geo(source):
        return io.read_geo(source, platform, counts=counts)
    if not is_file and _ACCESSION.fullmatch(source):
        return datasets.geo(source, platform, counts=counts, complete=complete)
    _refuse_options(source, platform=platform, counts=counts)
    return r.read_rds(source) if is_file else datasets.example()


def _parts(request: str) -> list[str]:
    """Split at commas, up to the last COLUMN=: a level such as "CD4-positive, alpha-beta T cell" may have its own."""
    columns, equals, level = request.rpartition("=")
    *first, last = (columns if equals else level).split(",")
    return [*first, last + equals + level if equals else last]


def _sum_cells(adata: AnnData, request: str, needed: list[str]) -> AnnData:
    """Sum by the listed columns. One written as COLUMN=LEVEL chooses the cells instead."""
    by = []
    for part in [request] if request in adata.obs else _parts(request):
        name, is_choice, level = part.partition("=") if part not in adata.obs else (part, "", "")
        if not is_choice:
            by.append(name)
            continue
        labels = levels(get.column(adata, name))
        chosen = (labels.str.casefold() == level.strip().casefold()).to_numpy(dtype=bool, na_value=False)
        if not chosen.any():
            raise InputError(
                f"No cell has the {name} {level!r}. Choose among: {', '.join(labels.dropna().unique()[:30])}."
            )
        adata = adata[chosen].copy()
        detail = f"Only the {chosen.sum():,} cells whose {name} is {level!r} were kept."
        get.record_step(adata, "select_cells", detail, params={"column": labels.name})
    if not by:
        raise InputError(f"`pseudobulk` names no column to sum by. Put the donors' first, as in donor,{request}.")
    bulk = pp.pseudobulk(adata, by)
    lost = {name.lower() for name in adata.obs if name not in bulk.obs}
    if varying := [name for name in needed if name.lower() in lost]:
        raise InputError(
            f"The column {varying[0]!r} differs among the cells of one {by[0]}. If each has several samples, "
            f"sum by both: `pseudobulk={','.join([*by, varying[0]])}`."
        )
    return bulk


def load_source(
    source: str | Path,
    *,
    samples: str | Path | None = None,
    platform: str | None = None,
    counts: str | Path | None = None,
    orientation: Literal["genes", "samples"] | None = None,
    pseudobulk: str | None = None,
    features: Iterable[str] | None = None,
    obs_columns: Iterable[str | None] = (),
    complete: bool = True,
) -> AnnData:
    """Load a file, a folder, a GEO accession or a named cohort as it is stored, even if it has no values.

    `obs_columns` names the target and the like, for plain tables.
    """
    source, path = str(source), Path(source)
    needed = list(filter(None, obs_columns))
    named = [*needed, *(part.partition("=")[0] for part in _parts(pseudobulk or "") if part)]
    cohorts = [] if path.is_file() else datasets.manifests("cohort").index.tolist()
    # A name goes before a folder of that name, which may well hold its results. ./NAME is the folder.
    is_name = not path.is_file() and (source.lower() in [*cohorts, "example"] or _ACCESSION.fullmatch(source))
    if not is_name and not path.exists():
        raise FileNotFoundError(
            f"There is no file {source}. Give a file, a folder, a GEO accession (GSE2034, GDS507) or one of the "
            f"cohorts example, {', '.join(cohorts)}."
        )
    if source.lower() in cohorts:
        _refuse_options(source, platform=platform, counts=counts, orientation=orientation)
        adata = datasets.cohort(source, samples=samples)
    elif is_name or (path.is_file() and (source.lower().endswith(".rds") or io.is_geo(source))):
        _refuse_options(source, orientation=orientation)
        adata = _load_named(source, platform, counts, complete)
        if samples is not None:
            join_to_any(adata, SampleTable(samples), named)
    else:
        _refuse_options(source, platform=platform, counts=counts)
        adata = io.read_expression(source, samples, orientation=orientation, features=features, obs_columns=named)
    return adata if pseudobulk is None else _sum_cells(adata, pseudobulk, needed)


def load_expression(source: str | Path, **options: Any) -> AnnData:
    """Load, as `load_source` does, a source that must have values."""
    adata = load_source(source, **options)
    if not adata.n_vars:
        raise InputError(
            f"{source} describes {adata.n_obs} samples but holds no expression values. A sequencing series "
            "keeps them in its supplementary files or in NCBI's counts table: give that file with --counts."
        )
    return adata


def probe_table(probes: str | Path) -> pd.DataFrame:
    """Load what --probes names: a probe table, STRING's aliases or a GPL accession."""
    is_accession = re.fullmatch(r"GPL[0-9]+", str(probes), re.I) and not Path(probes).is_file()
    path = datasets.platform_file(str(probes)) if is_accession else probes
    return io.read_string_names(path) if io.is_string_names(path) else io.read_platform(path)


def load_network(
    source: str | Path,
    *,
    min_score: float | None = None,
    weighted: bool = False,
    organism: str | None = None,
    names: str | Path | None = None,
    evidence: str | None = None,
) -> Network:
    """Load a network file, or a database by name."""
    if Path(source).is_file() and str(source).lower().endswith(".rds"):
        options = {"min_score": min_score, "organism": organism, "names": names, "evidence": evidence}
        _refuse_options(str(source), weighted=weighted, **options)
        return r.read_rds_network(source)
    if Path(source).is_file():
        return io.read_network(source, min_score, weighted, organism=organism, names=names, evidence=evidence)
    name = str(source).lower()
    if name not in {"string", "biogrid", "intact", "example"}:
        raise FileNotFoundError(
            f"There is no file {source}. Give a network file, or one of string, biogrid, intact, example and none."
        )
    _refuse_options(name, names=names)
    if name == "string":
        _refuse_options(name, evidence=None if evidence == "physical" else evidence)
        physical = evidence == "physical"
        return datasets.string(organism or "human", min_score=min_score, weighted=weighted, physical=physical)
    if name == "intact":
        return datasets.intact(
            organism or "human", min_score=min_score, weighted=weighted, evidence=evidence or "physical"
        )
    _refuse_options(name, min_score=min_score, weighted=weighted)
    if name == "biogrid":
        return datasets.biogrid(organism or "human", evidence=evidence or "physical")
    _refuse_options(name, organism=organism, evidence=evidence)
    return datasets.example_network()
