"""Every public verb has an R counterpart. This needs no R, so it also fails for those who have none."""

import inspect
import re
from pathlib import Path

import pytest

import nickbio as nb
from nickbio._errors import InputError

PACKAGE = Path(__file__).parents[2] / "r_wrappers"
MODULES = ["pp", "tl", "io", "datasets", "pl", "report"]
NOT_IN_R = {
    "io.atomic_path": "a context manager, which R has no syntax for",
    "io.check_output": "a step of every writer",
    "io.from_geoparse": "takes a Python object; GEOquery gives R an ExpressionSet, which every verb takes",
    "io.is_geo": "tells the command line which reader to call",
    "io.is_string_names": "tells the readers which parser to call",
    "io.probe_genes": "a step of collapse_probes and read_platform",
    "io.taxon": "a step of the network readers, which take names of organisms",
    "io.verify": "a step of every download",
    "datasets.is_cached": "tells the command line whether to announce a download",
    "datasets.manifest": "returns a Python object; nick_manifests() gives the table",
}


def test_every_public_verb_has_an_exported_wrapper_or_a_reason():
    verbs = {
        f"{module}.{name}"
        for module in MODULES
        for name in getattr(nb, module).__all__
        if inspect.isfunction(getattr(getattr(nb, module), name))
    }
    source = "\n".join(path.read_text() for path in (PACKAGE / "R").glob("*.R"))
    exported = set(re.findall(r"export\((\w+)\)", (PACKAGE / "NAMESPACE").read_text()))
    wrapped = set()
    for name, body in re.findall(r"^(nick_\w+) <- (.*?)(?=^\w|^#'|\Z)", source, re.MULTILINE | re.DOTALL):
        if name in exported:
            wrapped.update(re.findall(r'forward\("([\w.]+)"', body))

    # `plot(result, "name")` reaches any figure.
    unwrapped = {verb for verb in verbs - wrapped if not verb.startswith("pl.")}
    assert unwrapped == set(NOT_IN_R), "Add a nick_* wrapper in r_wrappers/R, then run `make r-docs`."
    assert wrapped <= verbs


@pytest.mark.parametrize("error", InputError.__subclasses__())
def test_r_documents_each_kind_of_error(error):
    assert f"nick_{error.kind}_error" in (PACKAGE / "man/nick_conditions.Rd").read_text()
