"""Arguments as an R user writes them, turned into those of the Python verbs."""

import re
from collections.abc import Mapping, Sequence
from inspect import Parameter
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData

from .._errors import ArgumentError, DataError

Parameters = Mapping[str, Parameter]
_TRANSPOSED = "The matrix looks transposed: it must be genes x samples, so use t(x)."


def attach_columns(adata: AnnData, arguments: dict[str, Any]) -> None:
    """Move the arguments that R has matched to the samples into `.obs`, and leave the names of their columns."""
    for name, values in dict(arguments.pop(".columns", {})).items():
        arguments[name] = _attach(adata, name, values)
    if isinstance(covariates := arguments.get("covariates"), pd.DataFrame):
        arguments["covariates"] = [_attach(adata, name, values) for name, values in covariates.items()]
    if isinstance(design := arguments.get("design"), dict):
        arguments["design"] = design["matrix"]
        arguments["design"].attrs = {"formula": design["formula"], "codings": dict(design["codings"])}
    if isinstance(weights := arguments.get("weights"), dict):
        adata.layers["weights"] = weights["values"].T
        arguments["weights"] = "weights"


def refuse_transposed(adata: AnnData, genes: Sequence[str] | pd.Index) -> None:
    """Refuse data whose sample names, rather than its gene names, are these genes."""
    if (n_found := adata.obs_names.isin(genes).sum()) > adata.var_names.isin(genes).sum():
        raise DataError(f"{n_found} of the column names are gene ids. {_TRANSPOSED}")


def as_python_types(arguments: dict[str, Any], parameters: Parameters) -> dict[str, Any]:
    """Check the names of the arguments, and give each the type that its parameter expects."""
    offered = [name for name in parameters if name not in ("adata", "copy", "ax")]
    if unknown := [name for name in arguments if name not in (*offered, "adata")]:
        raise ArgumentError(f"There is no argument {unknown[0]!r}. Choose from: {', '.join(offered)}.")
    for name, parameter in parameters.items():
        if parameter.default is Parameter.empty and name not in arguments:
            raise ArgumentError(f"The argument {'x' if name == 'adata' else name!r} is missing.")
    return with_python_types(arguments, parameters)


def with_python_types(arguments: dict[str, Any], parameters: Parameters) -> dict[str, Any]:
    return {
        name: _typed(value, str(parameters[name].annotation)) if name in parameters else value
        for name, value in arguments.items()
    }


def _typed(value: Any, annotation: str) -> object:
    # R has neither whole numbers by default nor scalars: 199 is a double, and "svm" is a vector of one.
    accepted = set(re.findall(r"\w+", re.sub(r"\[(?:[^\[\]]|\[[^\]]*\])*\]", "", annotation)))
    if isinstance(value, float) and value.is_integer() and (accepted & {"int", "str"} or "float" not in annotation):
        value = int(value)
    if isinstance(value, dict) and "Iterable" in annotation:
        return {name: np.ravel(items).tolist() for name, items in value.items()}
    if isinstance(value, pd.Series) and "Series" not in accepted:
        if "Mapping" in accepted:
            return value.to_dict()
        value = value.to_numpy()
    if np.isscalar(value) and accepted & {"Sequence", "Iterable"} and not accepted & {"str", "int", "float"}:
        return [value]
    if isinstance(value, np.ndarray | pd.Categorical) and value.dtype != bool:
        return [_typed(item, "float" if "float" in annotation else "") for item in value.tolist()]
    return value


def _attach(adata: AnnData, name: str, values: object) -> str:
    column = pd.Series(values).set_axis(adata.obs_names)
    # Another argument may name a column that the data already has.
    while name in adata.obs and not adata.obs[name].equals(column):
        name += "_"
    adata.obs[name] = column
    return name
