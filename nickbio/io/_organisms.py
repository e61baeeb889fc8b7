"""The organisms that can be named in words."""

from collections import Counter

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
    raise ValueError(f"The organism {organism!r} is not known by name. Give its NCBI taxon id, or one of {known}.")


def archive_member(organism: str | int | None) -> str | None:
    """Give the part of a file name that marks an organism in BioGRID's archive."""
    if organism == "all":
        return None
    return _ORGANISMS.get(taxon(organism or "human"), (None, None))[1]


def choose_taxon(rows: Counter[str], organism: str | int | None, path: object) -> str:
    """Check the organism that was asked for against a file's rows, or take the commonest."""
    found = [number for number, _ in rows.most_common()]
    if not found:
        raise ValueError(f"{path} has no interaction within one organism. Use organism='all' to keep every row.")
    chosen = found[0] if organism is None else taxon(organism)
    if chosen not in rows:
        raise ValueError(
            f"{path} has no interaction within the organism {organism}. Its taxa are {', '.join(found[:8])}."
        )
    return chosen
