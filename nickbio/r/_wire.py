"""Values as nested lists of bytes: the one form in which data cross between Python and R.

The array converters of rpy2 and reticulate each work with only some versions of numpy and pandas, and they
disagree about missing values. Bytes cross both unchanged. `shared-wire.R` is the other half.
"""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from .._errors import InputError
from .._lineage import LINEAGE, mark

Node = dict[str, Any]

_NA_INTEGER = np.iinfo(np.int32).min
_NA_REAL_BITS = 0x7FF80000000007A2


def encode(value: Any) -> Node:
    """Describe a Python value for R's `decode`."""
    if value is None:
        return {"type": "null"}
    if isinstance(value, pd.DataFrame):
        return _encode_table(value)
    if isinstance(value, pd.Series):
        return {"type": "named", "values": _encode_vector(value), "names": _encode_text(value.index)}
    if sparse.issparse(value):
        return _encode_sparse(value)
    if isinstance(value, Mapping):
        return {"type": "list", "items": [encode(v) for v in value.values()], "names": _encode_text(value)}
    if isinstance(value, np.ndarray) and value.dtype.names:
        return _encode_table(pd.DataFrame(value))
    if isinstance(value, np.ndarray) and value.ndim > 1:
        values = _encode_vector(pd.Series(np.asarray(value).ravel(order="F"), copy=False))
        return {"type": "array", "values": values, "shape": _integers(value.shape)}
    if isinstance(value, list | tuple) and not all(np.isscalar(item) for item in value):
        return {"type": "list", "items": [encode(item) for item in value]}
    if pd.api.types.is_list_like(value):
        return _encode_vector(pd.Series(value))
    if pd.api.types.is_scalar(value) or isinstance(value, Path | np.ndarray):
        return _encode_vector(pd.Series(np.ravel(value))) | {"scalar": True}
    raise InputError(f"R has no counterpart of {type(value).__name__} objects. Remove {value!r:.80}.")


def decode(node: Node) -> Any:
    """Rebuild a value that R's `encode` described."""
    match node["type"]:
        case "null":
            return None
        case "list":
            items = [decode(item) for item in node["items"]]
            return dict(zip(decode(node["names"]), items, strict=True)) if "names" in node else items
        case "table":
            table = pd.DataFrame(dict(enumerate(map(decode, node["columns"]))), index=range(node["n_rows"]))
            table.columns = pd.Index(decode(node["names"]))
            mark(table, node.get(LINEAGE))
            return table.set_axis(decode(node["rows"])) if "rows" in node else table
        case "named":
            return pd.Series(decode(node["values"]), index=decode(node["names"]))
        case "array":
            values = decode(node["values"])
            if not isinstance(values, np.ndarray):
                values = values.to_numpy(dtype=float, na_value=np.nan)
            return values.reshape(np.frombuffer(node["shape"], np.int32), order="F")
        case "sparse":
            rows, starts, shape = (np.frombuffer(node[key], np.int32) for key in ("i", "p", "shape"))
            matrix = sparse.csc_matrix((decode(node["x"]), rows, starts), shape=tuple(shape))
            # Compiled code trusts these indices, and R does not check them when it reads a file.
            matrix.check_format()
            return matrix
    values = _decode_vector(node)
    if not node.get("scalar"):
        return values
    return None if pd.isna(values[0]) and node["type"] != "double" else values.tolist()[0]


def _integers(values: ArrayLike) -> bytearray:
    return bytearray(np.ascontiguousarray(values, dtype=np.int32))


def _encode_text(values: Iterable[object]) -> Node:
    texts = pd.Series(list(values), dtype=object)
    missing = texts.isna().to_numpy()
    data = "".join(f"{text}\0" for text in texts).encode(errors="replace")
    if data.count(0) != len(texts):
        raise InputError("R's text cannot hold the NUL character. Remove it from the names and labels.")
    return {"type": "character", "data": bytearray(data), "missing": _integers(missing)}


def _encode_vector(values: pd.Series) -> Node:
    if isinstance(values.dtype, pd.CategoricalDtype):
        codes = values.cat.codes.to_numpy(dtype=np.int32)
        return {
            "type": "factor",
            "data": _integers(np.where(codes < 0, _NA_INTEGER, codes + 1)),
            "levels": _encode_text(values.cat.categories),
            "ordered": bool(values.cat.ordered),
        }
    if values.dtype == object and pd.api.types.infer_dtype(values) != "string":
        values = values.convert_dtypes()
    kind = values.dtype.kind
    if kind == "b" or (kind in "iu" and values.dropna().between(_NA_INTEGER + 1, -_NA_INTEGER - 1).all()):
        data = _integers(values.astype("Int32").fillna(_NA_INTEGER) if values.hasnans else values)
        return {"type": "logical" if kind == "b" else "integer", "data": data}
    if kind not in "iuf":
        return _encode_text(values)
    data = bytearray(np.ascontiguousarray(values.astype(float)))
    np.frombuffer(data, np.uint64)[np.isnan(np.frombuffer(data))] = _NA_REAL_BITS
    return {"type": "double", "data": data}


def _decode_vector(node: Node) -> Any:
    if node["type"] == "character":
        texts = np.array(node["data"].decode(errors="replace").split("\0")[:-1], dtype=object)
        texts[np.frombuffer(node["missing"], np.int32) == 1] = None
        return texts
    if node["type"] == "double":
        numbers = np.frombuffer(node["data"])
        # R's NA is a signalling NaN, at which all arithmetic in numpy warns.
        numbers[np.isnan(numbers)] = np.nan
        return numbers
    integers = np.frombuffer(node["data"], np.int32).astype(np.int64)
    missing = integers == _NA_INTEGER
    if node["type"] == "factor":
        codes = np.where(missing, -1, integers - 1)
        return pd.Categorical.from_codes(codes, decode(node["levels"]), ordered=node["ordered"])
    if node["type"] == "logical":
        return pd.arrays.BooleanArray(integers == 1, missing) if missing.any() else integers == 1
    return np.where(missing, np.nan, integers) if missing.any() else integers


def _encode_table(table: pd.DataFrame) -> Node:
    index = table.index
    unnamed = index.name is None and index.dtype.kind == "i"
    # R's row names must be unique and present; any other index becomes a column.
    as_rows = not unnamed and index.nlevels == 1 and index.is_unique and not index.hasnans
    if not (as_rows or unnamed):
        table = table.reset_index(allow_duplicates=True)
    node = {
        "type": "table",
        "columns": [_encode_vector(column) for _, column in table.items()],
        "names": _encode_text(table.columns),
        "n_rows": len(table),
    }
    if LINEAGE in table.attrs:
        node[LINEAGE] = table.attrs[LINEAGE]
    if as_rows:
        node["rows"] = _encode_text(index)
    return node


def _encode_sparse(matrix: sparse.sparray | sparse.spmatrix) -> Node:
    matrix = sparse.csc_matrix(matrix, dtype=float, copy=True)
    matrix.sum_duplicates()
    return {
        "type": "sparse",
        "x": encode(matrix.data),
        "i": _integers(matrix.indices),
        "p": _integers(matrix.indptr),
        "shape": _integers(matrix.shape),
    }
