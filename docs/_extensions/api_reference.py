"""Fits autodoc to nickbio's docstrings."""

import re
from typing import Any

from docutils import nodes
from sphinx.addnodes import pending_xref
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

_MARKUP = re.compile(r"``.+?``|:\w+:`.+?`|`(?P<code>.+?)`|(?P<absolute>\|\w+\|)")


def _protected(match: re.Match[str]) -> str:
    if match["absolute"]:  # |w| would be a substitution.
        return f"\\{match[0]}"
    # Only a name may become a link; as a link, `.obs` would lose its dot.
    if match["code"] and not all(part.isidentifier() for part in match["code"].split(".")):
        return f"`{match[0]}`"
    return match[0]


def _as_rst(_app: Sphinx, what: str, _name: str, _member: Any, _options: Any, lines: list[str]) -> None:
    """Protect the plain text of a docstring, which is written for `help()`, from reStructuredText."""
    if what == "data":  # A constant has only the docstring of its type.
        lines.clear()
    lines[:] = [_MARKUP.sub(_protected, line) for line in lines]
    if what in ("attribute", "property") and lines and ": " in lines[0]:
        # Napoleon takes all before the first colon for a type.
        lines[0] = f": {lines[0]}"


def _skip_borrowed(_app: Sphinx, _what: str, name: str, member: Any, *_: Any) -> bool | None:
    """Leave out the members that scikit-learn and pydantic add to a class."""
    library = (getattr(member, "__module__", None) or "").partition(".")[0]
    return True if library in ("sklearn", "pydantic") or name.startswith("model_") else None


def _link_short_name(
    app: Sphinx, env: BuildEnvironment, node: pending_xref, content: nodes.Element
) -> nodes.reference | None:
    """Link `tl.analyze` as if it were written `nickbio.tl.analyze`."""
    if node["refdomain"] != "py" or "." not in node["reftarget"]:
        return None
    target = f"nickbio.{node['reftarget']}"
    return env.domains["py"].resolve_xref(env, node["refdoc"], app.builder, "obj", target, node, content)


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("autodoc-process-docstring", _as_rst, priority=400)
    app.connect("autodoc-skip-member", _skip_borrowed)
    app.connect("missing-reference", _link_short_name)
    return {"parallel_read_safe": True}
