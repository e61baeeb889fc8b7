"""The manifests: what is known of each public cohort and network, and how well it is known."""

import tomllib
from pathlib import Path
from typing import Literal, Self

import pandas as pd
from pydantic import BaseModel, ConfigDict, Field, HttpUrl, PositiveInt, model_validator

from .._errors import ArgumentError, FileError

# A wheel carries them inside the package; a checkout keeps them at its top.
_FOLDERS = (Path(__file__).parent / "manifests", Path(__file__).parents[2] / "data_manifests")


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class OutcomeRule(_Strict):
    """The column whose 1 marks poor prognosis and whose 0 marks good, and the column of follow-up time."""

    column: str
    meaning: str
    time: str | None = None


class Expected(_Strict):
    """Counts that loading checks; those not known are absent."""

    samples: PositiveInt | None = None
    features: PositiveInt | None = None
    positive: PositiveInt | None = None
    negative: PositiveInt | None = None
    proteins: dict[str, PositiveInt] = {}


class Manifest(_Strict):
    """The description of a public cohort, network or prior.

    `unchecked` maps each field that was not checked against the real file to where it comes from.
    `obtain` says where to get what nickbio cannot download. `sha256` has the checksums of files that are pinned.

    Examples
    --------
    >>> nb.datasets.manifest("wang").expected.samples
    286
    """

    name: str = Field(pattern=r"^[a-z][a-z0-9_]*$")
    kind: Literal["cohort", "network", "prior"]
    title: str
    address: HttpUrl
    citation: str
    terms: str
    accession: str | None = Field(default=None, pattern=r"^GSE\d+$")
    platform: str | None = None
    version: str | None = None
    paper_samples: PositiveInt | None = None
    outcome: OutcomeRule | None = None
    obtain: str | None = None
    expected: Expected = Expected()
    sha256: dict[str, str] = {}
    notes: str = ""
    unchecked: dict[str, str]

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        if self.kind == "cohort" and not (self.accession and self.outcome) and not self.obtain:
            raise FileError("a cohort that GEO does not wholly hold must say where to `obtain` it")
        if unknown := set(self.unchecked) - self.model_fields_set:
            raise FileError(f"`unchecked` names fields that are not set: {sorted(unknown)}")
        return self


def _all() -> dict[str, Manifest]:
    folder = next(folder for folder in _FOLDERS if folder.is_dir())
    found = (Manifest(**tomllib.loads(path.read_text("utf-8"))) for path in sorted(folder.glob("*.toml")))
    return {entry.name: entry for entry in found}


def manifest(name: str) -> Manifest:
    """Give the manifest of a cohort or network.

    Examples
    --------
    >>> nb.datasets.manifest("wang").accession
    'GSE2034'
    """
    known = _all()
    if name.lower() not in known:
        raise ArgumentError(f"There is no manifest called {name!r}. The names are {', '.join(known)}.")
    return known[name.lower()]


def manifests(kind: Literal["cohort", "network", "prior"] | None = None) -> pd.DataFrame:
    """List the manifests, indexed by name.

    `automatic` is true where nickbio can download both the data and, for a cohort, its outcome.

    Examples
    --------
    >>> nb.datasets.manifests("cohort").query("automatic").index.tolist()
    ['ivshina', 'nevins', 'pawitan', 'wang']
    """
    rows = {
        name: entry.model_dump(include={"kind", "title", "accession", "platform", "paper_samples"})
        | {"automatic": entry.obtain is None}
        for name, entry in _all().items()
        if kind in {None, entry.kind}
    }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("name")
