"""GEO series and DataSets by accession."""

import re
import tempfile
import warnings
from pathlib import Path
from typing import Literal

from anndata import AnnData

from .. import io
from .._errors import ArgumentError, DownloadError, FileError
from ._download import NotServedError, address, cache_dir, fetch, provenance, transfer

_GENE_TABLE = "Human.GRCh38.p13.annot.tsv.gz"


def _folder(accession: str) -> str:
    kind = {"GSE": "series", "GDS": "datasets", "GPL": "platforms"}[accession[:3]]
    return f"{kind}/{accession[:3]}{accession[3:-3]}nnn/{accession}"


def _is_geo_file(path: Path) -> None:
    io.verify(path)
    if not io.is_geo(path):
        raise FileError(f"{path} is not a GEO file. The record may be private or withdrawn.")


def _fetch_geo(accession: str, subfolder: str, name: str) -> Path:
    return fetch(address("GEO", f"{_folder(accession)}/{subfolder}/{name}"), f"geo/{name}", check=_is_geo_file)


def _matrix_names(accession: str, platform: str | None) -> list[str]:
    stems = [f"{accession}-{platform}", accession] if platform else [accession]
    return [f"{stem}_series_matrix.txt.gz" for stem in stems]


def _soft_name(accession: str) -> str:
    return f"{accession}.soft.gz" if accession.startswith("GDS") else f"{accession}_family.soft.gz"


def cached_series(accession: str, platform: str | None, layout: str | None = None) -> Path | None:
    names = [] if layout == "matrix" else [_soft_name(accession)]
    names += [] if layout == "soft" else _matrix_names(accession, platform)
    return next((path for name in names if (path := cache_dir() / "geo" / name).exists()), None)


def _fetch_matrix(accession: str, platform: str | None) -> Path:
    for name in _matrix_names(accession, platform):
        try:
            return _fetch_geo(accession, "matrix", name)
        except NotServedError as error:
            fault = error
    with tempfile.TemporaryDirectory() as folder:
        listing = Path(folder) / "listing"
        try:
            transfer(address("GEO", f"{_folder(accession)}/matrix/"), listing, accession)
        except NotServedError:
            raise fault from None
        found = sorted(set(re.findall(rb"GSE\d+-(GPL\d+)_series_matrix", listing.read_bytes())))
    if not found:
        raise fault
    raise ArgumentError(f"{accession} is on the platforms {b' and '.join(found).decode()}. Choose one with `platform`.")


def _fetch_series(accession: str, platform: str | None, layout: str | None) -> Path:
    faults = []
    if layout != "matrix":
        try:
            return _fetch_geo(accession, "soft", _soft_name(accession))
        except NotServedError as error:
            faults.append(error)
    if layout != "soft" and accession.startswith("GSE"):
        try:
            path = _fetch_matrix(accession, platform)
        except NotServedError as error:
            faults.append(error)
        else:
            if faults:
                warnings.warn(f"{faults[0]} The series matrix is used; it lacks any series tables.", stacklevel=3)
            return path
    raise DownloadError(
        f"GEO did not give {accession}: {faults[0]} Check the accession, and that the record is public."
    )


def platform_file(accession: str) -> Path:
    """Download the table of a GEO platform, and give the path of the cached file.

    NCBI's `.annot` file is preferred, since its gene names are newer than the submitter's.

    Parameters
    ----------
    accession
        Such as `"GPL96"`.

    Examples
    --------
    >>> probes = nb.io.read_platform(nb.datasets.platform_file("GPL96"))  # doctest: +SKIP
    >>> nb.datasets.platform_file("HG-U133A")
    Traceback (most recent call last):
    nickbio._errors.ArgumentError: 'HG-U133A' is not a GEO accession of the form GPL1234.
    """
    accession = _checked(accession, "GPL")
    submitted = f"geo/{accession}.txt"
    if (cache_dir() / submitted).exists():
        return cache_dir() / submitted
    try:
        return _fetch_geo(accession, "annot", f"{accession}.annot.gz")
    except NotServedError:
        url = address("GEO_WEB", f"query/acc.cgi?targ=self&acc={accession}&form=text&view=full")
        return fetch(url, submitted, check=io.read_platform)


def _fetch_counts(accession: str) -> tuple[Path, Path]:
    name = f"{accession}_raw_counts_GRCh38.p13_NCBI.tsv.gz"
    try:
        url = address("GEO_WEB", f"download/?type=rnaseq_counts&acc={accession}&format=file&file={name}")
        counts = fetch(url, f"geo/{name}")
    except NotServedError as error:
        raise DownloadError(
            f"{accession} has no expression table, and NCBI gave no human RNA-seq counts for it: {error} "
            f"Look among its supplementary files, {address('GEO', _folder(accession))}/suppl/, and give one "
            "as `counts`."
        ) from error
    url = address("GEO_WEB", f"download/?format=file&type=rnaseq_counts&file={_GENE_TABLE}")
    return counts, fetch(url, f"geo/{_GENE_TABLE}")


def _checked(accession: str, *prefixes: str) -> str:
    if not re.fullmatch(rf"({'|'.join(prefixes)})[0-9]+", accession.strip(), re.I):
        forms = " or ".join(f"{prefix}1234" for prefix in prefixes)
        raise ArgumentError(f"{accession!r} is not a GEO accession of the form {forms}.")
    return accession.strip().upper()


def geo(
    accession: str,
    platform: str | Path | None = None,
    *,
    counts: str | Path | None = None,
    layout: Literal["soft", "matrix"] | None = None,
    complete: bool = True,
) -> AnnData:
    """Download a GEO series or DataSet, once, and read it with :func:`nickbio.io.read_geo`.

    Parameters
    ----------
    accession
        Such as `"GSE2034"` or `"GDS507"`.
    platform
        The platform's accession, which a series on several platforms needs; or a platform file.
    counts
        A table of values for a sequencing series, in place of NCBI's counts.
    layout
        By default the SOFT file, which alone has the series tables where some studies keep their outcomes.
        `"matrix"` is a smaller download.
    complete
        Whether also to download what that file lacks: the platform's genes, or a sequencing series' counts.

    Returns
    -------
    Samples x features, with the values as stored. `.uns["geo"]` also has the file's address and checksum.

    Examples
    --------
    >>> adata = nb.datasets.geo("GSE2034")  # doctest: +SKIP
    >>> nb.datasets.geo("GSM36777")
    Traceback (most recent call last):
    nickbio._errors.ArgumentError: 'GSM36777' is not a GEO accession of the form GSE1234 or GDS1234.
    """
    accession = _checked(accession, "GSE", "GDS")
    if layout not in {None, "soft", "matrix"} or (layout == "matrix" and accession.startswith("GDS")):
        raise ArgumentError(f"layout is {layout!r}. Use 'soft' or, for a series, 'matrix'.")
    chosen = str(platform).upper() if re.fullmatch(r"GPL[0-9]+", str(platform), re.I) else None
    path = cached_series(accession, chosen, layout) or _fetch_series(accession, chosen, layout)
    adata = io.read_geo(path, platform, counts=counts)
    found = adata.uns["geo"]["platform"]
    if complete and not adata.n_vars:
        counts, genes = _fetch_counts(accession)
        adata = io.read_geo(path, found, counts=counts, annotation=genes)
    elif complete and counts is None and all(io.probe_genes(adata.var, ids) is None for ids in ("symbol", "entrez")):
        try:
            adata = io.read_geo(path, found, annotation=platform_file(found))
        except NotServedError as error:
            warnings.warn(f"The probes of {accession} have no genes; give a probe table. {error}", stacklevel=2)
    adata.uns["geo"].update(provenance(path))
    return adata
