"""Cohorts by name, each with settings of its own."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeAlias

from anndata import AnnData

from .._errors import ArgumentError, InputError

PerCohort: TypeAlias = Mapping[str, Mapping[str, Any]]
"""For a cohort's name, the keywords in which it differs from the others."""


@contextmanager
def in_cohort(name: str) -> Iterator[None]:
    """Say which cohort a fault is in."""
    try:
        yield
    except (ValueError, OSError) as error:
        kind = OSError if isinstance(error, OSError) else InputError
        is_own = type(error).__module__ == InputError.__module__
        raise (type(error) if is_own else kind)(f"Cohort {name!r}: {error}") from error


def own_settings(
    cohorts: AnnData | Mapping[str, AnnData], per_cohort: PerCohort | None, offered: Collection[str]
) -> dict[str, Mapping[str, Any]]:
    """Each cohort's own keywords, once the cohorts and the keywords are checked. A single data set has none."""
    if isinstance(cohorts, AnnData):
        if per_cohort:
            raise ArgumentError("`per_cohort` needs several data sets, each with a name. Give those, or leave it out.")
        return {}
    if not isinstance(cohorts, Mapping) or not all(isinstance(name, str) and name.strip() for name in cohorts):
        raise ArgumentError("Several cohorts need a name each. Give a dictionary from names to AnnData objects.")
    if len(cohorts) < 2:
        raise ArgumentError(f"The cohorts are {list(cohorts)}. Give two or more, or the one data set by itself.")
    if unknown := [name for name in per_cohort or {} if name not in cohorts]:
        raise ArgumentError(f"`per_cohort` names {unknown[0]!r}, but the cohorts are {list(cohorts)}. Correct it.")
    settings = {name: (per_cohort or {}).get(name, {}) for name in cohorts}
    for name, own in settings.items():
        with in_cohort(name):
            if not isinstance(cohorts[name], AnnData):
                raise ArgumentError(f"It is a {type(cohorts[name]).__name__}. Give an AnnData.")
            if not isinstance(own, Mapping):
                raise ArgumentError(f"`per_cohort` has {own!r} for it. Give its settings by their names.")
            if unknown := [key for key in own if key not in offered]:
                raise ArgumentError(f"It cannot have its own {unknown[0]!r}. Choose from: {', '.join(offered)}.")
    return settings
