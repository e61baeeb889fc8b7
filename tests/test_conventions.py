"""What a user who knows one public function may assume of the others."""

import ast
import inspect
import re
from pathlib import Path
from typing import get_args, get_overloads, get_type_hints

import pytest

import nickbio as nb
from nickbio.tl._study import Request

PUBLIC = {
    f"{package}.{name}": member
    for package in ("datasets", "evaluation", "get", "io", "models", "pl", "pp", "r", "report", "stats", "tl")
    for name in getattr(nb, package).__all__
    if inspect.isfunction(member := getattr(getattr(nb, package), name)) or inspect.isclass(member)
} | {"Network": nb.Network}
FUNCTIONS = {name: member for name, member in PUBLIC.items() if inspect.isfunction(member)}
SHARED_DEFAULTS = {"copy": False, "layer": None, "mask_var": None, "network_key": None, "rng": 0, "ax": None}
SYNONYMS = {"seed", "random_state", "inplace", "net", "use_layer", "label", "key_out", "show", "save"}


@pytest.mark.parametrize("name", PUBLIC)
def test_has_a_docstring_with_an_example(name):
    assert ">>> " in (PUBLIC[name].__doc__ or "")


@pytest.mark.parametrize("name", FUNCTIONS)
def test_follows_the_argument_conventions(name):
    package, _, verb = name.partition(".")
    signature = inspect.signature(FUNCTIONS[name])
    parameters = signature.parameters
    kinds = [parameter.kind for parameter in parameters.values()]
    assert kinds.count(inspect.Parameter.POSITIONAL_OR_KEYWORD) <= 3
    assert not {inspect.Parameter.VAR_KEYWORD, inspect.Parameter.VAR_POSITIONAL} & set(kinds)
    assert inspect.Signature.empty not in [signature.return_annotation, *(p.annotation for p in parameters.values())]
    assert not SYNONYMS & set(parameters) - ({"random_state"} if package == "models" else set())
    for word in SHARED_DEFAULTS.keys() & parameters.keys():
        assert (parameters[word].default, parameters[word].kind) == (
            SHARED_DEFAULTS[word],
            inspect.Parameter.KEYWORD_ONLY,
        )
    if package in ("pp", "tl"):
        assert next(iter(parameters)) == "adata"
    if package == "tl":
        assert "copy" in parameters
        assert parameters["key_added"].default in (verb, f"X_{verb}")
    if package == "pl":
        assert "ax" in parameters


def test_only_the_command_line_names_its_flags():
    root = Path(nb.__file__).parent
    texts = [
        (path.name, node.value)
        for path in root.rglob("*.py")
        if not path.is_relative_to(root / "cli")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
    ]
    assert len(texts) > 1000
    assert [(name, text) for name, text in texts if re.search(r"(^|[\s`(])--[a-z]", text) and "pip " not in text] == []


def test_the_verbs_on_an_outcome_take_all_of_a_request_with_its_types_and_defaults():
    # A verb across cohorts takes several data sets in place of one.
    shared = {name: one for name, one in inspect.signature(Request).parameters.items() if name != "adata"}
    verbs = [inspect.signature(FUNCTIONS[f"tl.{name}"]).parameters for name in nb.tl.__all__]
    on_outcome = [parameters for parameters in verbs if "protocol" in parameters]
    assert len(on_outcome) >= 9
    for parameters in on_outcome:
        assert {name: parameters.get(name) for name in shared} == dict(shared)


def test_a_type_checker_knows_the_result_of_each_verb():
    keys = [get_args(get_type_hints(overload)["key"]) for overload in get_overloads(nb.get.result)]
    assert set().union(*keys) == set(nb.tl.__all__) - {"nick"}
