"""The samples that a model made elsewhere was trained on."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
from anndata import AnnData
from anndata.io import read_elem

from .._errors import GeneError, SignatureError
from ..evaluation._analysis import Analysis
from ..evaluation._performance._cross_validation import CrossValidation
from ..evaluation._results._result import Result
from ..evaluation._results._samples import Duplicates
from ..evaluation._saved_model import ShortSignature
from ..genes import match_ids
from ..get._matrices import dense
from ..io._annotation._outside import Outside
from ..models._signature._signature import Signature
from ..network._checks import examples, gene_index
from ..preparation._values import log_values
from ..stats._patients._duplicates import matching_samples
from ..stats._values._missing import MAX_MISSING, filled, missing_share

SAVED_NAMES = ("signature.json", "short_signature.json", "recalibrated_signature.json")


def stored_analysis(data: Path) -> Analysis | None:
    try:
        with h5py.File(data) as file:
            result = Result.from_dict(read_elem(file["uns/analyze"]))
    except (OSError, KeyError):
        return None
    return result if isinstance(result, Analysis) else None


def own_result(analysis: Analysis | None, signature: Signature) -> CrossValidation | ShortSignature | None:
    """The part of an analysis that scores this very signature, if any."""
    if analysis is None:
        return None
    if analysis.signature and np.array_equal(analysis.signature.weights, signature.weights):
        return analysis.cross_validation
    short = analysis.short_signature
    return short if short and np.array_equal(short.signature.weights, signature.weights) else None


def with_data_beside(source: Outside, given: object) -> Outside:
    """With the data of its own analysis, if it was `given` as a file that still lies in that folder."""
    if source.training is not None or not isinstance(given, str | os.PathLike):
        return source
    path = Path(given).resolve()
    data = path.with_name("data.h5ad")
    if path.name in SAVED_NAMES and own_result(stored_analysis(data), source.signature):
        return replace(source, training=data)
    return source


def _stored_expression(path: Path) -> tuple[pd.DataFrame, Iterable[str]]:
    """The prepared values and the analysed samples. The rest of the file takes far longer to read."""
    try:
        with h5py.File(path) as file:
            samples, genes = (read_elem(file[axis][file[axis].attrs["_index"]]) for axis in ("obs", "var"))
            trained_on = read_elem(file["uns/analyze/cross_validation/predictions/sample"])
            return pd.DataFrame(dense(read_elem(file["X"])), samples, genes), trained_on
    except (OSError, KeyError) as error:
        raise SignatureError(
            f"{path} is not the data of an analysis ({error}). Copy it again, or give the signature.json alone."
        ) from error


def _analysed_expression(adata: AnnData, source: Outside) -> tuple[pd.DataFrame, Iterable[str]]:
    scale = "ranks" if source.signature.preparation.normalization == "ranks" else "auto"
    values = log_values(adata, layer=source.signature.provenance.get("layer"), scale=scale)[0]
    return values, adata.uns[source.analysis_key]["cross_validation"]["predictions"]["sample"]


def under_names(theirs: pd.DataFrame, genes: pd.Index) -> pd.DataFrame:
    """Another cohort's expression, under our names for the `genes`."""
    # A few genes more, under other names, would change nothing.
    if 2 * theirs.columns.isin(genes).sum() >= min(theirs.shape[1], len(genes)):
        return theirs
    matches = match_ids(theirs.columns.tolist(), genes.tolist())
    return theirs[list(matches)].set_axis(list(matches.values()), axis="columns")


def _training_expression(genes: pd.Index, source: Outside) -> tuple[pd.DataFrame, list[str]]:
    """Under our names for the genes, and the samples that were analysed."""
    if isinstance(source.training, Path):
        theirs, trained_on = _stored_expression(source.training)
    else:
        theirs, trained_on = _analysed_expression(source.training, source)
    return under_names(source.signature.levelled(theirs), genes), list(trained_on)


def training_patients(expression: pd.DataFrame, source: Outside) -> pd.DataFrame:
    """The pairs that are one patient: `sample`, `training_sample`, `correlation`. The source must have its data."""
    theirs, trained_on = _training_expression(expression.columns, source)
    pairs = shared_patients(expression, theirs).table
    return pairs[pairs["match"].isin(trained_on)].rename(columns={"match": "training_sample"})


def is_among_training(profile: pd.DataFrame, source: Outside) -> bool:
    """For one sample of the training platform, which has no cohort of its own to be standardised in."""
    theirs, trained_on = _training_expression(profile.columns, source)
    measured = profile.dropna(axis="columns")
    joined = pd.concat([measured, theirs[theirs.index.isin(trained_on)]], join="inner", ignore_index=True)
    return bool((shared_patients(joined, None).table["sample"] == 0).any())


def shared_patients(expression: pd.DataFrame, reference: pd.DataFrame | None) -> Duplicates:
    cohorts = [expression] if reference is None else [expression, reference]
    measured = [gene_index(frame.columns)[missing_share(frame.to_numpy()) <= MAX_MISSING] for frame in cohorts]
    genes = measured[0].intersection(measured[-1]).sort_values()
    if genes.empty:
        raise GeneError(
            f"No gene is measured throughout. The data has {examples(expression.columns)}; the reference has "
            f"{examples(cohorts[-1].columns)}. Collapse both to the same kind of gene id."
        )
    pairs = matching_samples(*(filled(frame[genes].to_numpy()) for frame in cohorts))
    names = {"sample": expression.index[pairs["row"]], "match": cohorts[-1].index[pairs["match"]]}
    return Duplicates(table=pd.DataFrame(names | {"correlation": pairs["correlation"]}), n_genes=len(genes))
