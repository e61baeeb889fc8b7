"""The organisms that can be named in words."""

import zipfile
from collections import Counter
from pathlib import Path

from ..._errors import ArgumentError, FileError
from .._text._bytes import StrPath

# NCBI taxon: the everyday name, and the name in BioGRID's files.
_ORGANISMS = {
    "9606": ("human", "Homo_sapiens"),
    "10090": ("mouse", "Mus_musculus"),
    "10116": ("rat", "Rattus_norvegicus"),
    "7955": ("zebrafish", "Danio_rerio"),
    "7227": ("fly", "Drosophila_melanogaster"),
    "6239": ("worm", "Caenorhabditis_elegans"),
    "3702": ("arabidopsis", "Arabidopsis_thaliana"),
    "4932": ("yeast", "Saccharomyces_cerevisiae"),
}
# BioGRID and IntAct file yeast under its reference strain, STRING under the species.
STRAINS = {"559292": "4932"}


def taxon(organism: str | int) -> str:
    """Give the NCBI taxon id of an organism.

    Parameters
    ----------
    organism
        A taxon id, or the everyday or Latin name of a common model organism.

    Examples
    --------
    >>> nb.io.taxon("Mus musculus")
    '10090'
    """
    name = str(organism).strip().lower().replace(" ", "_")
    if name.isdecimal():
        return STRAINS.get(name, name)
    for number, names in _ORGANISMS.items():
        if name in map(str.lower, names):
            return number
    known = ", ".join(everyday for everyday, _ in _ORGANISMS.values())
    raise ArgumentError(f"The organism {organism!r} is not known by name. Give its NCBI taxon id, or one of {known}.")


def archive_member(path: StrPath, organism: str | int | None) -> str | None:
    """Give the name, or the part of it, that marks an organism's file in IntAct's or BioGRID's archive."""
    if zipfile.is_zipfile(path):
        # Beside human.txt, IntAct's human.zip holds the viruses that are named after their host.
        stems = [Path(path).stem, *(everyday for everyday, _ in _ORGANISMS.values())]
        if organism not in {None, "all"}:
            stems.insert(0, _ORGANISMS.get(taxon(organism or ""), stems)[0])
        with zipfile.ZipFile(path) as archive:
            members = {Path(name).name.lower(): name for name in archive.namelist()}
        if found := [members[name] for stem in stems if (name := f"{stem.lower()}.txt") in members]:
            return found[0]
    if organism == "all":
        return None
    return _ORGANISMS.get(taxon(organism or "human"), (None, None))[1]


def choose_taxon(rows: Counter[str], organism: str | int | None, path: object) -> str:
    """Check the organism that was asked for against a file's rows, or take the commonest."""
    found = [number for number, _ in rows.most_common()]
    if not found:
        raise FileError(f"{path} has no interaction within one organism. Set `organism` to 'all' to keep every row.")
    chosen = found[0] if organism is None else taxon(organism)
    if chosen not in rows:
        raise FileError(
            f"{path} has no interaction within the organism {organism}. Its taxa are {', '.join(found[:8])}."
        )
    return chosen
