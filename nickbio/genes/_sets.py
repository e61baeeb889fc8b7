"""The shipped gene sets. See data/README.md."""

import gzip
from functools import cache
from importlib.resources import files

PATHWAYS_VERSION = "MSigDB 7.5.1"
_COLLECTIONS = {"HALLMARK": "hallmark", "REACTOME": "reactome"}


@cache
def _lines() -> dict[str, list[str]]:
    """Give each set's title and its tab-separated genes."""
    text = gzip.decompress((files(__package__) / "data/gene_sets.gmt.gz").read_bytes()).decode()
    return {name: rest for name, *rest in (line.split("\t", 2) for line in text.splitlines())}


def built_in_gene_sets() -> dict[str, dict[str, list[str]]]:
    """Give the human gene symbols of MSigDB's hallmarks and Reactome's pathways, by collection and MSigDB's name.

    Examples
    --------
    >>> len(built_in_gene_sets()["hallmark"]["HALLMARK_E2F_TARGETS"])
    200
    """
    collections: dict[str, dict[str, list[str]]] = {collection: {} for collection in _COLLECTIONS.values()}
    for name, (_, genes) in _lines().items():
        collections[_COLLECTIONS[name.partition("_")[0]]][name] = genes.split("\t")
    return collections


def readable(name: str) -> str:
    """Give the title of a built-in gene set. Any other name stays as it is.

    Examples
    --------
    >>> readable("HALLMARK_E2F_TARGETS")
    'E2F targets'
    """
    if name.partition("_")[0] in _COLLECTIONS and name in _lines():
        return _lines()[name][0]
    return name
