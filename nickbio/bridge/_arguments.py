"""Arguments as an R user writes them, turned into those of the Python verbs."""

import re
from collections.abc import Mapping
from inspect import Parameter
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData

# In Python these name a column of `.obs`. In R they may also hold its values.
_COLUMN_ARGUMENTS = (
    "target",
    "time",
    "groups",
    "batch",
    "cohort",
    "block",
    "library_size",
    "series",
    "color",
)
_TRANSPOSED = "The matrix looks transposed: it must be genes x samples, so use t(x)."


def attach_columns(adata: AnnData, arguments: dict[str, Any]) -> None:
    """Move each argument that has a value for each sample into `.obs`, and leave its column's name."""
    for name in _COLUMN_ARGUMENTS:
        if not isinstance(arguments.get(name), str | bool | None):
            arguments[name] = _attach(adata, name, arguments[name])
    if isinstance(covariates := arguments.get("covariates"), pd.DataFrame | dict):
        arguments["covariates"] = [_attach(adata, name, values) for name, values in covariates.items()]
    if isinstance(design := arguments.get("design"), dict):
        for name, values in dict(design["columns"]).items():
            adata.obs[name] = _aligned(adata, name, values)
        arguments["design"] = design["formula"]


def refuse_transposed(adata: AnnData, genes: Any) -> None:
    """Refuse data whose sample names, rather than its gene names, are these genes."""
    if (n_found := adata.obs_names.isin(genes).sum()) > adata.var_names.isin(genes).sum():
        raise ValueError(f"{n_found} of the column names are gene ids. {_TRANSPOSED}")


def as_python_types(arguments: dict[str, Any], parameters: Mapping[str, Parameter]) -> dict[str, Any]:
    """Check the names of the arguments, and give each the type that its parameter expects."""
    offered = [name for name in parameters if name not in ("adata", "copy", "ax")]
    if unknown := [name for name in arguments if name not in (*offered, "adata")]:
        raise ValueError(f"There is no argument {unknown[0]!r}. Choose from: {', '.join(offered)}.")
    for name, parameter in parameters.items():
        if parameter.default is Parameter.empty and name not in arguments:
            raise ValueError(f"The argument {'x' if name == 'adata' else name!r} is missing.")
    return {name: _typed(value, str(parameters[name].annotation)) for name, value in arguments.items()}


def _typed(value: Any, annotation: str) -> Any:
    # R has neither whole numbers by default nor scalars: 199 is a double, and "svm" is a vector of one.
    outer = re.sub(r"\[(?:[^\[\]]|\[[^\]]*\])*\]", "", annotation)
    if isinstance(value, float) and value.is_integer() and ("int" in outer or "float" not in annotation):
        value = int(value)
    if isinstance(value, dict) and "Iterable" in annotation:
        return {name: np.ravel(items).tolist() for name, items in value.items()}
    if isinstance(value, pd.Series) and "Mapping" in outer and "Series" not in outer:
        return value.to_dict()
    if isinstance(value, pd.Series) and "Series" not in outer:
        value = value.to_numpy()
    if re.search("Sequence|Iterable", outer) and not re.search(r"\b(str|int|float)\b", outer) and np.isscalar(value):
        return [value]
    if isinstance(value, np.ndarray | pd.Categorical) and value.dtype != bool:
        return [_typed(item, "float" if "float" in annotation else "") for item in value.tolist()]
    return value


def _attach(adata: AnnData, name: str, values: Any) -> str:
    aligned = _aligned(adata, name, values)
    # Another argument may name a column that the data already has.
    while name in adata.obs and not adata.obs[name].equals(aligned):
        name += "_"
    adata.obs[name] = aligned
    return name


def _aligned(adata: AnnData, name: str, values: Any) -> pd.Series:
    if isinstance(values, pd.DataFrame) and values.shape[1] == 1:
        values = values.iloc[:, 0]
    if np.ndim(values) > 1:
        raise ValueError(f"`{name}` must be a vector or the name of a column, not a table.")
    values = pd.Series(values)
    if not isinstance(values.index, pd.RangeIndex) and values.index.isin(adata.obs_names).any():
        if len(absent := adata.obs_names.difference(values.index)) or not values.index.is_unique:
            raise ValueError(
                f"`{name}` is named by sample, so it must name each sample once. It lacks {list(absent[:5])} "
                f"and repeats {list(values.index[values.index.duplicated()][:5])}."
            )
        return values.loc[adata.obs_names]
    if len(values) != adata.n_obs:
        hint = _TRANSPOSED if len(values) == adata.n_vars else "Give one for each."
        raise ValueError(f"`{name}` has {len(values)} values for {adata.n_obs} samples (columns). {hint}")
    return values.set_axis(adata.obs_names)
