"""What the commands accept as expression and as a network: files, accessions and names."""

import re
from collections.abc import Iterable
from pathlib import Path

import pandas as pd
from anndata import AnnData

from .. import datasets, io, r
from ..network import Network
from ..pp import _to_genes


def _refuse_options(source: str, **options: object) -> None:
    for name, value in options.items():
        if value is not None and value is not False:
            raise ValueError(f"--{name.replace('_', '-')} does not apply to {source}. Leave it out.")


def load_source(
    source: str | Path,
    *,
    samples: str | Path | None = None,
    platform: str | None = None,
    counts: str | Path | None = None,
    features: Iterable[str] | None = None,
    obs_columns: Iterable[str | None] = (),
    complete: bool = True,
) -> AnnData:
    """Load a file, a GEO accession or a named cohort as it is stored, even if it has no values."""
    source, is_file = str(source), Path(source).is_file()
    if is_file and io.is_geo(source):
        adata = io.read_geo(source, platform, counts=counts)
    elif not is_file and re.fullmatch(r"(GSE|GDS)[0-9]+", source, re.I):
        adata = datasets.geo(source, platform, counts=counts, complete=complete)
    else:
        cohorts = [] if is_file else datasets.manifests("cohort").index.tolist()
        if not is_file and source.lower() not in [*cohorts, "example"]:
            raise FileNotFoundError(
                f"There is no file {source}. Give a file, a GEO accession (GSE2034, GDS507) or one of the "
                f"cohorts example, {', '.join(cohorts)}."
            )
        _refuse_options(source, platform=platform, counts=counts)
        if source.lower() in cohorts:
            return datasets.cohort(source, samples=samples)
        if is_file and not source.lower().endswith(".rds"):
            return io.read_expression(source, samples, features=features, obs_columns=filter(None, obs_columns))
        adata = r.read_rds(source) if is_file else datasets.example()
    if samples is not None:
        io.join_samples(adata, samples)
    return adata


def load_expression(
    source: str | Path,
    *,
    samples: str | Path | None = None,
    platform: str | None = None,
    counts: str | Path | None = None,
    features: Iterable[str] | None = None,
    obs_columns: Iterable[str | None] = (),
) -> AnnData:
    """Load a source that must have values. `obs_columns` names the target and the like, for plain tables."""
    adata = load_source(
        source, samples=samples, platform=platform, counts=counts, features=features, obs_columns=obs_columns
    )
    if not adata.n_vars:
        raise ValueError(
            f"{source} describes {adata.n_obs} samples but holds no expression values. A sequencing series "
            "keeps them in its supplementary files or in NCBI's counts table: give that file with --counts."
        )
    return adata


def probe_table(probes: str | Path) -> pd.DataFrame:
    """Load what --probes names: a probe table, STRING's aliases or a GPL accession."""
    is_accession = re.fullmatch(r"GPL[0-9]+", str(probes), re.I) and not Path(probes).is_file()
    path = datasets.platform_file(str(probes)) if is_accession else probes
    return io.read_string_names(path) if io.is_string_names(path) else io.read_platform(path)


def to_genes(
    adata: AnnData, *, probes: str | Path | None = None, method: str = "mean", network: Network | None = None
) -> AnnData:
    """Turn probes into the kind of gene id that the network uses."""
    table = None if probes is None else probe_table(probes)
    return _to_genes.to_genes(adata, table, wanted=() if network is None else network.genes, method=method)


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
            f"There is no file {source}. Give a network file, or one of string, biogrid, intact and example."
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
