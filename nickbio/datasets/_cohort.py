"""The cohorts of the NICK paper, each with its outcome under one name."""

from pathlib import Path

import pandas as pd
from anndata import AnnData

from .. import get, io
from .._errors import ArgumentError, DataError, TargetError
from ..notes._reading import COHORT
from ._download import cache_dir
from ._geo import cached_series, geo
from ._manifests import Manifest, manifest


def _cohort_manifest(name: str) -> Manifest:
    entry = manifest(name)
    if entry.kind != "cohort":
        raise ArgumentError(f"{name} is a network, not a cohort. Load it with nickbio.datasets.{entry.name}().")
    return entry


def _folder(entry: Manifest, folder: str | Path | None) -> Path:
    return cache_dir() / "cohorts" / entry.name if folder is None else Path(folder)


def _own_file(folder: Path, stem: str) -> Path | None:
    return next(iter(sorted(folder.glob(f"{stem}.*"))), None)


def _lacking(entry: Manifest, folder: Path, samples: object) -> list[str]:
    needed = [] if entry.accession else ["expression"]
    needed += [] if samples is not None or entry.obtain is None else ["samples"]
    return [stem for stem in needed if _own_file(folder, stem) is None]


def is_cached(name: str, *, folder: str | Path | None = None) -> bool:
    """Tell whether the files of a cohort are on this machine.

    Parameters
    ----------
    name, folder
        As for :func:`cohort`.

    Examples
    --------
    >>> nb.datasets.is_cached("chin", folder="empty")
    False
    """
    entry = _cohort_manifest(name)
    folder = _folder(entry, folder)
    downloaded = entry.accession is not None and cached_series(entry.accession, entry.platform) is not None
    return not _lacking(entry, folder, None) and (downloaded or _own_file(folder, "expression") is not None)


def _outcome(adata: AnnData, entry: Manifest) -> pd.Series:
    rule = entry.outcome
    column = "outcome" if "outcome" in adata.obs or rule is None else rule.column
    if column not in adata.obs:
        raise TargetError(
            f"The samples of {entry.name} have no column {column!r}, only {', '.join(adata.obs.columns)}. "
            "Give a sample table whose column `outcome` is 1 for poor prognosis and 0 for good."
        )
    values = adata.obs[column]
    if len(others := values.dropna()[~values.dropna().isin([0, 1])]):
        raise TargetError(f"The column {column!r} of {entry.name} holds {others.iloc[0]!r}. It must be 0 or 1.")
    return values.astype(float if values.isna().any() else int)


def _check_counts(adata: AnnData, entry: Manifest, *, own_outcome: bool) -> None:
    found = {"samples": adata.n_obs, "features": adata.n_vars}
    if not own_outcome:
        found |= {
            "positive": (adata.obs["outcome"] == 1).sum(),
            "negative": (adata.obs["outcome"] == 0).sum(),
        }
    expected = entry.expected.model_dump()
    if faults := [
        f"{n:,} {what} (expected {expected[what]:,})" for what, n in found.items() if expected[what] not in {None, n}
    ]:
        raise DataError(
            f"{entry.name} differs from its manifest: it has {', '.join(faults)}. The source may have been "
            "revised. To use it as it is, pass check=False, or give the accession or the file itself."
        )


def cohort(
    name: str,
    *,
    samples: str | Path | pd.DataFrame | None = None,
    folder: str | Path | None = None,
    check: bool = True,
) -> AnnData:
    """Load one of the nine cohorts of the NICK paper, with its outcome in `.obs["outcome"]`.

    The outcome is 1 for poor prognosis, 0 for good, and missing if unknown. The paper does not state its
    own label rules, so these come from the :func:`manifest`. If the data or the outcome are not in GEO,
    the error says where to get them and where to put them.

    Parameters
    ----------
    name
        One of :func:`manifests`.
    samples
        A sample table to join. Its column `outcome`, if it has one, replaces the manifest's rule.
    folder
        Where your own `expression.*`, `samples.*` and `probes.*` files are; by default `cohorts/NAME`
        in :func:`cache_dir`.
    check
        Whether counts that differ from the manifest's are an error.

    Returns
    -------
    Samples x probes, with the values as stored and the genes in `.var`.

    Examples
    --------
    >>> adata = nb.datasets.cohort("wang")  # doctest: +SKIP
    >>> nb.datasets.cohort("chin", folder="empty")
    Traceback (most recent call last):
    FileNotFoundError: nickbio cannot download the expression or samples table of chin. ...
    """
    entry = _cohort_manifest(name)
    folder = _folder(entry, folder)
    if lacking := _lacking(entry, folder, samples):
        raise FileNotFoundError(
            f"nickbio cannot download the {' or '.join(lacking)} table of {entry.name}. {entry.obtain} "
            f"Save {' and '.join(stem + '.tsv' for stem in lacking)} (or .csv, .xlsx) in {folder}. In the "
            "sample table, a column `outcome` is 1 for poor prognosis and 0 for good."
        )
    samples = _own_file(folder, "samples") if samples is None else samples
    if expression := _own_file(folder, "expression"):
        adata = io.read_expression(expression, samples)
    else:
        adata = geo(str(entry.accession), entry.platform)
        if samples is not None:
            io.join_samples(adata, samples)
    if probes := _own_file(folder, "probes"):
        table = io.read_platform(probes)[["symbol", "entrez"]]
        for kind, genes in table[~table.index.duplicated()].items():
            adata.var[kind] = genes.reindex(adata.var_names, fill_value="").to_numpy()
    own_outcome = "outcome" in adata.obs
    adata.obs["outcome"] = _outcome(adata, entry)
    if check:
        _check_counts(adata, entry, own_outcome=own_outcome)
    meaning = "from your sample table" if own_outcome or entry.outcome is None else entry.outcome.meaning
    get.record_step(adata, "cohort", COHORT(title=entry.title, outcome=meaning), params={"name": entry.name})
    return adata
