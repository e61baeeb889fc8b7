"""Versions: of what nickbio stores, and of the software that made it."""

from functools import cache
from importlib.metadata import version
from numbers import Integral
from platform import python_version

from ._errors import FileError

FORMAT_VERSION = 3
"""Of signatures and results alike."""
_PACKAGES = ("nickbio", "numpy", "scipy", "pandas", "scikit-learn", "anndata", "numba")


@cache
def software_versions() -> dict[str, str]:
    return {"python": python_version()} | {name: version(name) for name in _PACKAGES}


def check_format_version(found: object, what: str) -> None:
    """Refuse what has no version, or was written by a newer release."""
    if not isinstance(found, Integral):
        raise FileError(f"{what} has no format_version, so nickbio did not write it. Check the path or key.")
    if int(found) > FORMAT_VERSION:
        raise FileError(
            f"{what} has format version {found}, and this nickbio reads versions up to {FORMAT_VERSION}. "
            "Upgrade nickbio to open it."
        )
