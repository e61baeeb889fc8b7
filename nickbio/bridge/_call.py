"""The one entry point of the R package: call any public verb on plain values.

In a request or an answer, a list with the entry `.kind` stands for an AnnData, a network, a result or a
signature.
"""

import inspect
import json
import logging
import multiprocessing
import os
import pkgutil
import sys
import sysconfig
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from logging.handlers import BufferingHandler
from typing import Any

import numpy as np
from anndata import AnnData
from joblib.externals.loky import get_reusable_executor

from .. import get, io
from .._errors import ArgumentError, DownloadError, InputError
from ..evaluation import Result
from ..models import Signature
from ..network import Network
from ..r._convert import read_rds_network
from ..r._parts import assemble_data, assemble_network, data_parts, network_parts
from ..r._session import hosted_by
from ..r._wire import Node, decode, encode
from ._arguments import Parameters, as_python_types, attach_columns, refuse_transposed, with_python_types
from ._figures import draw
from ._spelling import in_r, in_r_terms, notes_in_r, word_steps_in_r
from ._training import check_training


def _kind(error: Exception) -> str:
    """One of those that `?nick_conditions` lists. Errors of Python and its libraries carry none of their own."""
    if isinstance(error, InputError | DownloadError):
        return error.kind
    built_in = {ImportError: "setup", MemoryError: "memory", OSError: "file", ValueError: "input"}
    return next((kind for base, kind in built_in.items() if isinstance(error, base)), "internal")


def call(verb: str, arguments: Node, serve: Callable[[str, Node], Node]) -> Node:
    """Run a verb such as `"tl.analyze"`. Errors and warnings are returned, for R to raise as its own."""
    with warnings.catch_warnings(record=True) as caught, _logged() as notes, hosted_by(serve), _usable_workers():
        reply: Node
        try:
            reply = {"value": encode(_flatten(_run(verb, dict(_revive(decode(arguments))))))}
        except Exception as error:
            kind = _kind(error)
            reply = {
                "error": encode(f"{type(error).__name__}: {error}" if kind == "internal" else in_r_terms(str(error)))
            }
            reply["kind"] = kind
    shown = [str(each.message) for each in caught if issubclass(each.category, UserWarning | RuntimeWarning)]
    reply["warnings"] = encode([in_r_terms(text) for text in dict.fromkeys(shown)])
    reply["notes"] = encode([in_r_terms(note.getMessage()) for note in notes])
    return reply


@contextmanager
def _logged() -> Iterator[list[logging.LogRecord]]:
    logger, handler = logging.getLogger("nickbio"), BufferingHandler(sys.maxsize)
    handler.setLevel(logging.WARNING)
    logger.addHandler(handler)
    try:
        yield handler.buffer
    finally:
        logger.removeHandler(handler)


def _resolve(name: str) -> Callable[..., object]:
    return pkgutil.resolve_name(f"nickbio:{name}")


def _run(verb: str, arguments: dict[str, Any]) -> object:
    if verb.startswith("pl."):
        return draw(verb.removeprefix("pl."), arguments)
    function = _resolve(verb)
    parameters = inspect.signature(function).parameters
    adata = arguments.pop("x", None)
    if verb.startswith("tl.") and "key_added" in arguments:
        raise ArgumentError("`key_added` has no use in R, where the result is returned. Leave it out.")
    if arguments.get("network") is False:
        del arguments["network"]
        if "network_key" in parameters:
            arguments["network_key"] = False
    if isinstance(adata, dict):
        _place_cohorts(adata, arguments, parameters)
    elif adata is not None:
        attach_columns(adata, arguments)
        if "network" in arguments:
            _place_networks(adata, arguments, as_argument="network" in parameters)
        if "signature" in arguments:
            refuse_transposed(adata, arguments["signature"].genes)
        if "analysis" in arguments:
            if "training" in arguments:
                check_training(arguments["training"], arguments["analysis"])
            get.store(arguments.get("training", adata), "analyze", arguments.pop("analysis"))
        if "results" in arguments:
            arguments["keys"] = list(arguments["results"])
            for key, result in dict(arguments.pop("results")).items():
                get.store(adata, key, result)
        # R knows the main assay by its name.
        if "layer" in arguments and arguments["layer"] == adata.uns.get("X_name"):
            del arguments["layer"]
        arguments["adata"] = adata

    value = function(**as_python_types(arguments, parameters))
    if isinstance(adata, dict):
        adata, value = value, None
    if value is not None or adata is None or verb.startswith("report."):
        return value
    if verb.startswith("tl."):
        key = parameters["key_added"].default
        return get.result(adata, key) if key in adata.uns else adata
    return adata


def _place_cohorts(cohorts: dict[str, AnnData], arguments: dict[str, Any], parameters: Parameters) -> None:
    if "network" in arguments:
        given = arguments["network"]
        for cohort in cohorts.values():
            arguments["network"] = given
            _place_networks(cohort, arguments, as_argument=False)
    if "analysis" in arguments:
        check_training(arguments["training"], arguments["analysis"])
        get.store(arguments["training"], "analyze", arguments.pop("analysis"))
    for name, own in (arguments.get("per_cohort") or {}).items():
        if isinstance(own, dict):
            arguments["per_cohort"][name] = with_python_types(own, parameters)
    arguments["adata"] = cohorts


def _place_networks(adata: AnnData, arguments: dict[str, Any], *, as_argument: bool) -> None:
    given = arguments["network"]
    networks = given if isinstance(given, dict) else {arguments.get("network_key", "network"): given}
    for network in networks.values():
        refuse_transposed(adata, network.genes)
    if not as_argument:
        del arguments["network"]
        for key, network in networks.items():
            _resolve("pp.add_network")(adata, network, key_added=key)
        arguments["network_key"] = list(networks) if len(networks) > 1 else next(iter(networks))


def _revive(value: Any) -> Any:
    if isinstance(value, list):
        return [_revive(item) for item in value]
    if not isinstance(value, dict):
        return value
    match value.get(".kind"):
        case "data":
            return assemble_data(value)
        case "network" if "path" in value:
            path = value["path"]
            return read_rds_network(path) if path.lower().endswith(".rds") else io.read_network(path)
        case "network":
            return assemble_network(value)
        case "result":
            return Result.from_dict(_from_r(value["fields"]))
        case "signature":
            return Signature.from_json(value["json"])
    return {name: _revive(item) for name, item in value.items()}


def _from_r(fields: dict[str, Any]) -> dict[str, object]:
    """Results store their settings as JSON text, and R shows them as a list."""
    stored: dict[str, object] = {}
    for name, item in fields.items():
        if name == "params":
            stored[name] = json.dumps(item or {}, default=np.ndarray.tolist)
        else:
            stored[name] = _from_r(item) if isinstance(item, dict) else item
    return stored


def _for_r(stored: dict[str, Any]) -> dict[str, object]:
    fields = {name: _for_r(item) if isinstance(item, dict) else item for name, item in stored.items()}
    if "params" in stored:
        fields["params"] = json.loads(stored["params"])
    if "notes" in stored:
        fields["notes"] = notes = notes_in_r(stored["notes"])
        if "preparation" in stored:
            fields["preparation"] = " ".join(notes["note"])
    return fields


def _flatten(value: object) -> object:
    if isinstance(value, AnnData):
        word_steps_in_r(value)
        return {".kind": "data", **data_parts(value)}
    if isinstance(value, Network):
        return {".kind": "network", **network_parts(value)}
    if isinstance(value, Result):
        words = in_r_terms(value.summary(in_r)) if hasattr(value, "summary") else None
        return {".kind": "result", "fields": _for_r(value.to_dict()), "words": words}
    return value


@contextmanager
def _usable_workers() -> Iterator[None]:
    # R puts the system's library folder on this path, from which a worker would load another libpython.
    library_path = os.environ.get("LD_LIBRARY_PATH")
    if library_path:
        os.environ["LD_LIBRARY_PATH"] = os.pathsep.join([sysconfig.get_config_var("LIBDIR"), library_path])
    try:
        yield
    finally:
        if library_path:
            os.environ["LD_LIBRARY_PATH"] = library_path
        # R never shuts Python down, so idle workers would outlive it and keep its output open.
        if multiprocessing.active_children():
            pool = get_reusable_executor(reuse=True)
            getattr(pool, "terminate", pool.shutdown)(kill_workers=True)
