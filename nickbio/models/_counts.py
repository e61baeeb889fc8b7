"""The check of an estimator's whole-number parameters."""

import numpy as np

from .._errors import InputError


def check_count(name: str, value: object, least: int = 1) -> None:
    """Refuse a parameter that is not a whole number of at least `least`."""
    if not isinstance(value, int | np.integer) or value < least:
        raise InputError(f"{name} is {value!r}. Give a whole number of at least {least}.")
