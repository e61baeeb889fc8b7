"""The version check of everything that nickbio stores."""

from numbers import Integral
from typing import Any


def check_format_version(found: Any, supported: int, what: str) -> None:
    """Refuse what has no version, or was written by a newer release."""
    if not isinstance(found, Integral):
        raise ValueError(f"{what} has no format_version, so nickbio did not write it. Check the path or key.")
    if int(found) > supported:
        raise ValueError(
            f"{what} has format version {found}, and this nickbio reads versions up to {supported}. "
            "Upgrade nickbio to open it."
        )
