"""Preparing the values of an AnnData in place."""

from typing import Literal

import numpy as np
import pandas as pd
from anndata import AnnData

from .. import get
from .._errors import DataError
from .._typing import Matrix
from ..get._matrices import ON_PLATFORM, dense, matrix, set_matrix
from ..get._steps import recorded_logs, step_notes
from ..network import Network
from ..notes._values import IDS_REPEAT, LENGTH_SCALED, LOG_CPM, LOGGED_COUNTS, RESTRICTED
from ..preparation._history import move_history
from ..preparation._platform_genes import GeneList, on_platform
from ..preparation._probes import ProbeMapping, merge_features
from ..preparation._to_genes import to_genes
from ..preparation._values import earlier_logs, kept_counts, prepared, raw_values
from ..stats._values._counts import LENGTHS
from ..stats._values._scale import Scale
from ._network import add_network


def _write(adata: AnnData, layer: str | None, values: Matrix) -> None:
    if adata.isbacked:
        raise DataError(f"The data is backed by {adata.filename}, which must not change. Use .to_memory() first.")
    if adata.is_view:
        adata.uns["nickbio_steps"] = get.steps(adata)  # makes it an AnnData of its own
    set_matrix(adata, layer, values)


def _take_logs(adata: AnnData, layer: str | None, scale: str | None, *, final: bool) -> None:
    scale = None if scale == "auto" else scale
    if (record := earlier_logs(adata, layer, scale)) and (record["scale"], scale) != ("log", "ranks"):
        return
    values, preparation, notes = raw_values(adata, layer, scale)
    found = preparation.scale
    params: dict[str, object] = {
        "scale": found,
        "stated": bool(scale),
        "looks_like": preparation.looks_like,
        "layer": layer,
    }
    if preparation.floor:
        params["floor"] = preparation.floor
    if found != "log" or len(notes) > 1:
        _write(adata, layer, preparation.logs(values))
    if found == "counts":
        if notes[0] == LOGGED_COUNTS():  # a step of its own, since it holds for tests of the counts too
            get.record_step(adata, "recover_counts", notes.pop(0))
        taken = "counts" in adata.layers and (matrix(adata, "counts") != values).sum()
        name = f"{layer or 'X'}_counts" if taken else "counts"
        params["counts"] = name
        set_matrix(adata, name, values)
        if final:
            notes.insert(1, LOG_CPM(layer=name))
    get.record_step(adata, "log_transform", notes, params=params)
    if found not in ("log", "ranks") and (layer is None or "log1p" not in adata.uns):
        adata.uns["log1p"] = {"base": 2}  # scanpy undoes the logarithm for its fold changes


def log_transform(
    adata: AnnData, *, scale: Scale | Literal["auto"] = "auto", layer: str | None = None, copy: bool = False
) -> AnnData | None:
    """Take log2 of linear intensities and log2(CPM + 1) of counts; leave log values alone.

    A second call changes nothing. The analyses in `tl` take logs of their own copy of the values,
    so call this to overrule them, or before `collapse_probes` to average on the log scale. Low counts per
    million betray a sample's depth, so the counts are kept in `.layers["counts"]`, and the analyses start from
    those unless you have changed the log values.

    Parameters
    ----------
    scale
        The scale of the values now; `"auto"` asks `nickbio.stats.detect_scale`.

    Returns
    -------
    `None`, or the modified copy if `copy=True`. Replaces `.X` or the layer, sets `.uns["log1p"]` for scanpy, and
    records the step.

    Examples
    --------
    >>> from anndata import AnnData
    >>> adata = AnnData(np.array([[0.5, 1024.0], [0.25, 0.125]]))
    >>> nb.pp.log_transform(adata)
    >>> adata.X
    array([[-1., 10.],
           [-2., -3.]])
    """
    adata = adata.copy() if copy else adata
    _take_logs(adata, layer, scale, final=True)
    return adata if copy else None


def prepare(
    adata: AnnData,
    network: Network | None = None,
    *,
    probes: ProbeMapping | None = None,
    collapse: Literal["mean", "median", "max_mean", "max_variance"] = "mean",
    scale: Scale | Literal["auto"] | None = None,
    genes: GeneList | None = None,
    layer: str | None = None,
    key_added: str = "network",
    copy: bool = False,
) -> AnnData | None:
    """Do what the command line does to values: take logs, turn probes into genes, and free counts of their depth.

    Impossible values become missing. Nothing sees an outcome, and a second call changes nothing. A signature that
    is trained on the result repeats these steps on the raw values of new samples.

    Parameters
    ----------
    network, key_added
        A network to add, as by `add_network`.
    probes, collapse
        The `mapping` and `method` of `collapse_probes`. By default the annotation in `.var` is used, if it
        names genes. Ids that repeat are merged. Counts are summed in place of `"mean"`.
    scale
        The scale of the values, if it should not be told from them. `"ranks"` keeps only their order within each
        sample, so that a signature can score one sample from another platform.
    genes
        The genes that another platform measures: ids of any kind, a file that lists them, or a cohort's AnnData.
        They are marked in `.var["on_platform"]`, which analyses then take as their `mask_var`. Depth and ranks rest
        on them alone, so that the signature can score that platform.
    layer
        The layer to start from. The result replaces `.X` all the same.

    Returns
    -------
    `None`, or the modified copy if `copy=True`. Replaces `.X`, and `.var` if features are merged. Counts are
    kept in `.layers["counts"]`, scaled by length if they came with lengths. `nickbio.get.steps` says what was done.

    Examples
    --------
    >>> from anndata import AnnData
    >>> adata = AnnData(pd.DataFrame({"p1": [0.5], "p2": [2048.0], "p3": [0.25]}, index=["s1"]))
    >>> nb.pp.prepare(adata, probes={"p1": "TP53", "p2": "TP53", "p3": "MYC"})
    >>> adata.to_df()
        MYC  TP53
    s1 -2.0   5.0
    """
    # The work is done on a copy, so that a refusal leaves the data as it was.
    data = adata.to_memory(copy=True)
    if layer is not None:
        set_matrix(data, None, matrix(data, layer).copy())
        move_history(data, layer)
    _take_logs(data, None, scale, final=False)
    record = recorded_logs(data, None) or {}
    method = "sum" if collapse == "mean" and kept_counts(data, None, record) is not None else collapse
    if network is not None:
        data.varp.pop(key_added, None)
    if probes is not None or key_added not in data.varp:
        data = to_genes(data, probes, wanted=() if network is None else network.genes, method=method)
    if not data.var_names.is_unique:
        n_features, data = data.n_vars, merge_features(data, pd.Series(data.var_names), method)
        merged = IDS_REPEAT(n_features=n_features, n_genes=data.n_vars, method=method)
        get.record_step(data, "collapse_probes", merged, params={"method": method})
    if genes is not None:
        data.var[ON_PLATFORM] = on_platform(data, genes)
        get.record_step(data, "choose_genes", RESTRICTED(n=data.var[ON_PLATFORM].sum(), n_genes=data.n_vars))
    values, preparation, notes = prepared(data, layer=None, scale=scale)
    set_matrix(data, None, values)
    if preparation.lengths:
        # The kept counts now stand for the mean lengths, so they are not scaled twice.
        lengths, kept = dense(matrix(data, LENGTHS)), record["counts"]
        set_matrix(data, kept, preparation.length_scaled(matrix(data, kept), lengths, data.var_names))
        set_matrix(
            data, LENGTHS, np.where(lengths > 0, data.var_names.map(preparation.lengths.get).astype(float), np.nan)
        )
        if LENGTH_SCALED() not in step_notes(data):
            get.record_step(data, "scale_by_length", LENGTH_SCALED())
    if preparation.normalization == "ranks":
        data.uns.pop("log1p", None)
    for note in notes:
        # Formats 1 and 2 stored the sentence alone.
        if str(note) not in map(str, step_notes(data)):
            get.record_step(data, "normalize", note, params={"normalization": preparation.normalization})
    if network is not None:
        add_network(data, network, key_added=key_added)
    if copy:
        return data
    AnnData.__init__(adata, data)  # the only public way to change the features in place
    return None
