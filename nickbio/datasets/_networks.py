"""The public interaction databases."""

import re
import warnings
from typing import Literal

from .. import io
from .._errors import ArgumentError
from ..network import Network
from ._download import address, fetch
from ._manifests import manifest


def _version(name: str, version: str | None) -> str:
    version = str(version or manifest(name).version)
    if not re.fullmatch(r"[0-9]+(\.[0-9]+)+", version):
        raise ArgumentError(f"version is {version!r}. Give a release number, such as {manifest(name).version!r}.")
    return version


def string(
    organism: str | int = "human",
    *,
    min_score: float | None = None,
    weighted: bool = False,
    physical: bool = False,
    ids: Literal["symbol", "entrez", "ensembl", "uniprot"] = "symbol",
    version: str | None = None,
) -> Network:
    """Download STRING's network of an organism, once, and read it. STRING is licensed under CC BY 4.0.

    Parameters
    ----------
    organism
        A name or an NCBI taxon id.
    min_score, weighted, ids
        As for :func:`nickbio.io.read_network`. The default score is 700.
    physical
        Whether to take only physical interactions, and not every functional association.
    version
        By default that of the :func:`manifest`.

    Examples
    --------
    >>> network = nb.datasets.string("mouse", min_score=900)  # doctest: +SKIP
    >>> nb.datasets.manifest("string").version
    '12.0'
    """
    taxon, version, entry = io.taxon(organism), _version("string", version), manifest("string")
    links, names = (
        fetch(address("STRING", f"{kind}.v{version}/{name}"), f"string/{name}")
        for kind in (
            "protein.physical.links" if physical else "protein.links",
            "protein.info" if ids == "symbol" else "protein.aliases",
        )
        for name in [f"{taxon}.{kind}.v{version}.txt.gz"]
    )
    expected = entry.expected.proteins.get(taxon) if version == entry.version and ids == "symbol" else None
    if expected and (found := len(io.read_string_names(names))) != expected:
        warnings.warn(f"{names} lists {found:,} proteins, but the manifest expects {expected:,}.", stacklevel=2)
    return io.read_network(links, min_score, weighted, names=names, ids=ids)


def biogrid(
    organism: str | int = "human",
    *,
    evidence: str = "physical",
    ids: Literal["symbol", "entrez", "uniprot"] = "symbol",
    version: str | None = None,
) -> Network:
    """Download a release of BioGRID, once, and read the interactions within one organism.

    Parameters
    ----------
    organism
        A name or an NCBI taxon id.
    evidence, ids
        As for :func:`nickbio.io.read_network`.
    version
        By default that of the :func:`manifest`.

    Examples
    --------
    >>> network = nb.datasets.biogrid("yeast", evidence="genetic")  # doctest: +SKIP
    >>> nb.datasets.manifest("biogrid").version
    '4.4.232'
    """
    taxon, version = io.taxon(organism), _version("biogrid", version)
    name = f"BIOGRID-ALL-{version}.tab3.zip"
    path = fetch(address("BIOGRID", f"Release-Archive/BIOGRID-{version}/{name}"), f"biogrid/{name}")
    return io.read_network(path, organism=taxon, evidence=evidence, ids=ids)


def intact(
    organism: str | int = "human",
    *,
    min_score: float | None = None,
    weighted: bool = False,
    evidence: str = "physical",
    ids: Literal["symbol", "ensembl", "uniprot"] = "symbol",
) -> Network:
    """Download IntAct's current release for an organism, once, and read the interactions within it.

    Parameters
    ----------
    organism
        Human, mouse, rat or yeast. For another, read IntAct's file with :func:`nickbio.io.read_network`.
    min_score, weighted, evidence, ids
        As for :func:`nickbio.io.read_network`. The score is IntAct's MI score, from 0 to 1.

    Examples
    --------
    >>> network = nb.datasets.intact(min_score=0.45)  # doctest: +SKIP
    >>> nb.datasets.manifest("intact").version
    'current'
    """
    taxon = io.taxon(organism)
    species = {"9606": "human", "10090": "mouse", "10116": "rat", "4932": "yeast"}
    if taxon not in species:
        raise ArgumentError(
            f"nickbio knows IntAct's address for {', '.join(species.values())}, not for {organism}. "
            "Download its MITAB file and give the path."
        )
    name = f"{species[taxon]}.zip"
    path = fetch(address("INTACT", f"current/psimitab/species/{name}"), f"intact/{name}")
    return io.read_network(path, min_score, weighted, organism=taxon, evidence=evidence, ids=ids)
