"""Expression with its sample table, from any format."""

import hashlib
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

import pandas as pd
from anndata import AnnData
from scipy import sparse

from ... import get
from ..._errors import ArgumentError, FileError
from ...get._steps import step_notes
from ...notes._reading import JOINED_BY, JOINED_BY_POSITION, READ
from .._annotation._samples import SampleTable, add_columns
from .._text._bytes import StrPath
from .._text._cells import words
from .._text._headers import SAMPLE_WORDS
from ._feature_ids import tidy_feature_ids
from ._gct import is_cls, read_cls
from ._layouts import read_any
from ._reading import Rows, Source

_ORIENTATIONS: dict[str, Rows] = {
    "genes": "genes",
    "genes_in_rows": "genes",
    "samples": "samples",
    "samples_in_rows": "samples",
}


def join_to_any(adata: AnnData, samples: SampleTable, named: Iterable[str]) -> None:
    """Join by sample id or, if the table lists donors and the data their cells, by the column that names them."""
    obs, wanted = adata.obs, {name.strip().lower() for name in named}
    keys = [name for name in obs if name.lower() in wanted or {*SAMPLE_WORDS, "case"} & set(words(name))]
    levels = {name: obs[name].dropna().astype(str).unique().tolist() for name in keys}
    shares = {name: samples.best_column(ids)[1] / len(ids) for name, ids in levels.items() if ids}
    # Numbered cells match a few numbered donors by accident.
    n_named = samples.best_column(adata.obs_names.tolist())[1] if any(shares.values()) else adata.n_obs
    if n_named > adata.n_obs / 5 or (n_named and not adata.obs_names.str.isdecimal().all()):
        samples.join(adata)
        return
    key = max(shares, key=shares.__getitem__)
    donors = AnnData(obs=pd.DataFrame(index=levels[key]))
    samples.join(donors)
    # A patient's outcome is that of the tumour, and not of the normal tissue beside it.
    tissue = obs.filter(["Sample Type", "Tissue Type"]).astype(str).agg(" ".join, axis="columns")
    ids = obs[key].astype(str).where(obs[key].notna() & ~tissue.astype(str).str.contains("Normal"))
    add_columns(adata, donors.obs.drop(columns=key, errors="ignore").reindex(ids))
    get.record_step(adata, "join_samples", [JOINED_BY(column=key), *step_notes(donors)])


def _checksum(adata: AnnData) -> str:
    """The SHA-256 of ids and values. A folder's own would take in its logs and alignments."""
    digest = hashlib.sha256("\n".join([*adata.obs_names, *adata.var_names]).encode())
    values = adata.X
    for part in (values.indptr, values.indices, values.data) if sparse.issparse(values) else values:
        digest.update(part.tobytes())
    return digest.hexdigest()


def read_expression(
    path: StrPath,
    samples: StrPath | pd.DataFrame | None = None,
    *,
    orientation: Literal["genes", "samples", "genes_in_rows", "samples_in_rows"] | None = None,
    features: Iterable[str] | None = None,
    obs_columns: Iterable[str] = (),
) -> AnnData:
    """Read expression, and its sample table, as samples x features.

    Ids stay text and values are not transformed. Repeated feature ids are kept. Columns that describe
    genes go to `.var`, and those that describe samples to `.obs`. :func:`nickbio.get.steps` gives the
    layout that was found, and what was left out.

    Parameters
    ----------
    path
        A wide or long table (CSV, TSV or .xlsx, compressed or not), GCT, MaxQuant's protein groups, .h5ad,
        or 10x's folder or .h5. Or one file, or a folder of them, from STAR, HTSeq, featureCounts, Salmon,
        kallisto, RSEM or GDC.
    samples
        A sample table, joined as by :func:`join_samples`; GDC's sample sheet; or a CLS file. For single
        cells it may list the donors.
    orientation
        What the rows of a table are. By default the ids of `samples` settle it, then `features`, then the
        header and the ids' looks. Failing all those, genes are in rows.
    features
        Gene or probe ids that the table is expected to hold.
    obs_columns
        Columns of the table itself that describe the samples, such as a numeric outcome.

    Examples
    --------
    >>> pd.DataFrame({"01": [5.1, 7.2], "02": [5.3, 6.9]}, index=["TP53", "MYC"]).to_csv("expression.csv")
    >>> nb.io.read_expression("expression.csv").to_df()
        TP53  MYC
    01   5.1  7.2
    02   5.3  6.9
    """
    if orientation is not None and orientation not in _ORIENTATIONS:
        raise ArgumentError(f"`orientation` is {orientation!r}. Say what the rows are: 'genes' or 'samples'.")
    cls = None if samples is None or isinstance(samples, pd.DataFrame) or not is_cls(samples) else samples
    source = Source(
        Path(path),
        None if samples is None or cls is not None else SampleTable(samples),
        _ORIENTATIONS.get(orientation or ""),
        set(() if features is None else features),
        set(obs_columns),
    )
    reading = read_any(source)
    if source.orientation not in {None, reading.rows}:
        raise FileError(f"{path} is read as {reading.layout}, whose rows are {reading.rows}. Leave `orientation` out.")
    tidy_feature_ids(reading, path, source.features)
    adata = reading.adata
    # An .h5ad file that has a history keeps it as it is.
    if reading.notes or get.steps(adata).empty:
        read = READ(n_samples=adata.n_obs, n_features=adata.n_vars, layout=reading.layout)
        checksums = {f"{Path(path).resolve().name}/, as read": _checksum(adata)} if Path(path).is_dir() else {}
        params = {"rows": reading.rows, "scale": reading.scale, "checksums": checksums}
        get.record_step(adata, "read_expression", [read, *reading.notes], params=params)
    if cls is not None:
        for name, values in read_cls(cls, adata.obs_names).items():
            adata.obs[name] = values
        get.record_step(adata, "join_samples", JOINED_BY_POSITION())
    elif source.samples is not None and not reading.has_sample_table:
        join_to_any(adata, source.samples, source.obs_columns)
    return adata
