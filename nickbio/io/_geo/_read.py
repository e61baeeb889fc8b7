"""GEO series and DataSets as AnnData."""

import re
import warnings
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from anndata import AnnData

from ... import get
from ..._errors import ArgumentError, FileError
from ...notes._reading import READ_GEO
from .._annotation._platform import annotate, id_kind, read_platform
from .._annotation._samples import require_unique
from .._expression._read import read_expression
from .._expression._reading import new_anndata
from .._text._bytes import StrPath
from .._text._cells import some, warn_of_dates
from ._samples import describe_samples, find_columns
from ._series import SampleColumns, Series, dataset_series, read_matrix, read_soft, require_one_platform
from ._soft import Entity, geo_format

if TYPE_CHECKING:
    import GEOparse

_LONGEST_ANNOTATION = 40


def _feature_table(features: list[str], platform: pd.DataFrame | None, source: object) -> pd.DataFrame:
    if platform is None or not features:
        return pd.DataFrame(index=pd.Index(features, dtype=object))
    # Free text such as GO terms would outweigh the expression; `read_platform` still gives it.
    short = platform.iloc[:: 1 + len(platform) // 500].map(len).mean() <= _LONGEST_ANNOTATION
    platform = platform.loc[~platform.index.duplicated(), short | platform.columns.isin(["symbol", "entrez"])]
    rows = platform.index.get_indexer(features)
    if (lower := platform.index.str.lower()).is_unique:
        rows = np.where(rows >= 0, rows, lower.get_indexer([name.lower() for name in features]))
    if (rows < 0).all():
        raise FileError(
            f"The platform table lists none of the probes of {source}. The data have {some(features)}; the "
            f"table has {some(platform.index)}. Is it the right platform?"
        )
    return platform.reset_index(drop=True).reindex(rows, fill_value="").set_axis(features)


def _take_counts(series: Series, counts: StrPath) -> None:
    table = read_expression(counts, orientation="genes")
    rows = find_columns(series.samples, table.obs_names.tolist())
    if (rows < 0).all():
        raise FileError(
            f"{counts} has none of the samples of {series.study.name}: it has {some(table.obs_names)}, and "
            f"the series has {some([sample.name for sample in series.samples])}. Use this series' counts, with each "
            "column headed by a sample's accession, title or description."
        )
    if absent := [sample.name for sample, row in zip(series.samples, rows, strict=True) if row < 0]:
        verb = "has no counts in {}, and is" if len(absent) == 1 else "have no counts in {}, and are"
        warnings.warn(f"{some(absent)} {verb.format(counts)} left out.", stacklevel=3)
    series.samples = [sample for sample, row in zip(series.samples, rows, strict=True) if row >= 0]
    series.features, series.values = table.var_names.tolist(), table.to_df().to_numpy()[rows[rows >= 0]]
    var = table.var.assign(entrez=table.var_names) if id_kind(table.var_names) == "entrez" else table.var
    series.platform_table = var.astype(str).reset_index() if var.shape[1] else None


def _to_anndata(series: Series, annotation: pd.DataFrame | None, source: object) -> AnnData:
    study, first = series.study, series.samples[0]
    require_unique([sample.name for sample in series.samples], source)
    if annotation is None and series.platform_table is not None:
        annotation = annotate(series.platform_table)
    var = _feature_table(series.features, annotation, source)
    adata = new_anndata(series.values, describe_samples(series.samples, study.tables), var)
    adata.uns["geo"] = {
        "accession": study.name,
        "title": study.first("title"),
        "platform": first.first("platform_id"),
        "organism": first.first("organism_ch1"),
        "last_update_date": study.first("last_update_date") or study.first("update_date"),
        "value_type": study.first("value_type"),
        "relations": "; ".join(study.attributes["relation"]),
    }
    if study.tables:
        adata.uns["geo"]["series_tables"] = [table.name for table in study.tables]
    if var.index.has_duplicates:
        repeated = var.index[var.index.duplicated()].unique()
        warnings.warn(f"{source} has the duplicate ID {some(repeated)}. Every row is kept.", stacklevel=3)
    warn_of_dates(var.get("symbol", ()), source)
    size = {"n_samples": adata.n_obs, "n_features": adata.n_vars}
    get.record_step(
        adata, "read_geo", READ_GEO(study=study.name or source, platform=first.first("platform_id"), **size)
    )
    return adata


def is_geo(path: StrPath) -> bool:
    """Tell by its content whether a file is a GEO series matrix or SOFT file.

    Examples
    --------
    >>> pd.DataFrame({"s1": [1.0]}, index=["TP53"]).to_csv("GSE1_series_matrix.txt")
    >>> nb.io.is_geo("GSE1_series_matrix.txt")
    False
    """
    return geo_format(path) is not None


def read_geo(
    path: StrPath,
    platform: StrPath | None = None,
    *,
    counts: StrPath | None = None,
    annotation: StrPath | None = None,
) -> AnnData:
    """Read a GEO series matrix, family SOFT file or DataSet (GDS), with the values as stored.

    A damaged or truncated file is an error. A sequencing series has no values in these files, so without
    `counts` it gives its samples and no features.

    Parameters
    ----------
    path
        The file, compressed or not. Its content tells the format.
    platform
        An accession such as `"GPL96"`, which a series on several platforms needs; or a platform file,
        which also annotates the probes.
    counts
        For a sequencing series, NCBI's counts table, or another with a column for each sample.
    annotation
        A file for :func:`read_platform`, such as NCBI's gene table, when `platform` is an accession.

    Returns
    -------
    Samples x features. `.obs` has a typed column for each key among the characteristics (those of the
    second channel end in `_ch2`) and for each column of a series table that lists sample accessions.
    `.var` has `symbol` and `entrez` if a platform table is at hand. `.uns["geo"]` describes the study.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("GSE1_series_matrix.txt").write_text(
    ...     '!Series_geo_accession\\t"GSE1"\\n'
    ...     '!Sample_geo_accession\\t"GSM1"\\t"GSM2"\\n'
    ...     '!Sample_characteristics_ch1\\t"age: 61"\\t"age: 47"\\n'
    ...     '!series_matrix_table_begin\\n"ID_REF"\\t"GSM1"\\t"GSM2"\\n"p1"\\t7.5\\t8.1\\n'
    ...     "!series_matrix_table_end\\n"
    ... )
    >>> nb.io.read_geo("GSE1_series_matrix.txt").obs["age"].to_dict()
    {'GSM1': 61, 'GSM2': 47}
    """
    layout = geo_format(path)
    if layout is None:
        raise FileError(
            f"{path} is not a GEO series matrix or SOFT file: it starts with neither !Series_ nor ^. "
            "Read a plain table with nickbio.io.read_expression."
        )
    accession = None
    if isinstance(platform, str) and re.fullmatch(r"GPL\d+", platform.strip(), re.I):
        accession = platform.strip().upper()
    elif platform is not None:
        if annotation is not None:
            raise ArgumentError("Both platform and annotation are files. Give the platform as an accession.")
        annotation = platform
    table = None if annotation is None else read_platform(annotation)
    preferred = "" if table is None else table.attrs["accession"]
    series = read_matrix(path, accession) if layout == "matrix" else read_soft(path, accession, preferred)
    if counts is not None:
        _take_counts(series, counts)
    return _to_anndata(series, table, path)


def _entity(record: "GEOparse.BaseGEO", kind: str) -> Entity:
    entity = Entity(kind, record.name)
    entity.attributes.update({key.lower(): list(values) for key, values in record.metadata.items()})
    return entity


def _text(column: pd.Series) -> list[str]:
    """Undo GEOparse's guess at types, which makes 7157.0 of an id."""
    whole = pd.api.types.is_float_dtype(column) and (column.dropna() % 1 == 0).all()
    return ["" if pd.isna(cell) else str(int(cell) if whole else cell) for cell in column]


def from_geoparse(record: "GEOparse.GSE | GEOparse.GDS", platform: str | None = None) -> AnnData:
    """Convert a GEOparse series (`GSE`) or DataSet (`GDS`) to what :func:`read_geo` returns.

    GEOparse drops series tables and accepts some damaged files, so prefer :func:`read_geo` when the file
    is at hand.

    Parameters
    ----------
    record
        What `GEOparse.get_GEO` returned.
    platform
        The accession to take from a series on several platforms.

    Examples
    --------
    >>> import GEOparse
    >>> table = pd.DataFrame({"ID_REF": ["p1"], "VALUE": [7.5]})
    >>> columns = pd.DataFrame({"description": ["", ""]}, index=table.columns)
    >>> sample = GEOparse.GSM("GSM1", {"platform_id": ["GPL1"]}, table, columns)
    >>> nb.io.from_geoparse(GEOparse.GSE("GSE1", {}, gsms={"GSM1": sample})).to_df()
           p1
    GSM1  7.5
    """
    if not getattr(record, "gsms", None) and not getattr(record, "subsets", None):
        raise FileError(
            f"This {type(record).__name__} holds no samples. GEOparse returns an empty object for a series "
            "matrix or a damaged file; read the file with nickbio.io.read_geo."
        )
    study = _entity(record, "series")
    if hasattr(record, "subsets"):
        names = [name for name in record.table.columns if re.fullmatch(r"GSM\d+", name)]
        text = pd.DataFrame({name: _text(record.table[name]) for name in record.table.columns.drop(names)})
        subsets = [_entity(subset, "subset") for subset in record.subsets.values()]
        values = record.table[names].to_numpy(dtype=float).T
        series = dataset_series(study, subsets, names=names, values=values, annotation=text, path=record.name)
        require_one_platform(series.samples, platform, record.name)
        return _to_anndata(series, None, record.name)

    samples = [_entity(sample, "sample") for sample in record.gsms.values()]
    chosen = require_one_platform(samples, platform, record.name)
    samples = [sample for sample in samples if sample.first("platform_id") == chosen]
    columns = SampleColumns()
    for sample in samples:
        table = record.gsms[sample.name].table.reindex(columns=["ID_REF", "VALUE"])
        columns.add([name.encode() for name in _text(table["ID_REF"])], table["VALUE"].to_numpy(dtype=float))
    annotation = None
    if chosen in record.gpls and not record.gpls[chosen].table.empty:
        annotation = pd.DataFrame({name: _text(cells) for name, cells in record.gpls[chosen].table.items()})
    return _to_anndata(Series(study, samples, *columns.matrix(), annotation), None, record.name)
