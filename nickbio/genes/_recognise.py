"""Telling which gene an id names. The list that it stands in decides how a number or a name is read."""

import re
from collections.abc import Iterator
from functools import lru_cache

from ._r_names import restored_ids
from ._table import column, rows

_ENSEMBL = re.compile(r"ENS[A-Z]*\d{11}")
_NUMBER = re.compile(r"(\d{1,12})(?:\.0)?")
# TCGA's TP53|7157 and DepMap's TP53 (7157).
_SYMBOL_AND_ENTREZ = re.compile(r"([^|\s]*)\s*[|(](\d+)\)?")
_UNIPROT = re.compile(r"(?:(?:sp|tr)\|)?([A-Z]\d[A-Z0-9]{3}\d(?:[A-Z0-9]{4})?)(?:-\d+)?(?:\|\w+)?")
_CURRENT, _VARIANT, _PREVIOUS, _ALIAS = range(4)
# The table has the Entrez ids of only those mouse genes that have a human orthologue.
_KNOWN_OF_SMALL = {"entrez": 0.88, "mouse_entrez": 0.75}

# A plain tuple: 60,000 named ones cost a tenth of a second in garbage collection.
Gene = tuple[int | str, str, int]
"""A key, a kind and a rank. The key is the table's row or, for an id that the table lacks, the bare id. The kind is
the column that holds such ids. Of several ids of one gene, that of the lowest rank has the best claim."""


def _are_entrez(numbers: list[str], kind: str) -> bool:
    """Tell Entrez ids from probe and row numbers, most of which are some gene's Entrez id too if they are small."""
    known, values = rows(kind), set(map(int, numbers))
    if len(values) > 2 and max(values) - min(values) < len(values):
        return False
    small = [value for value in values if value < 100_000]
    n_known, n_small_known = (sum(str(value) in known for value in group) for group in (values, small))
    return n_known >= 0.4 * len(values) and n_small_known >= _KNOWN_OF_SMALL[kind] * len(small)


def _by_number(numbers: dict[str, str]) -> Iterator[tuple[str, Gene]]:
    kind = next((kind for kind in _KNOWN_OF_SMALL if _are_entrez(list(numbers.values()), kind)), None)
    known = rows(kind) if kind else {}
    for name, number in numbers.items():
        yield name, (known.get(number, number), kind or "number", _CURRENT)


@lru_cache(maxsize=2**17)
def _by_symbol(name: str) -> Gene | None:
    upper = name.upper()
    if name.replace("orf", "ORF") != upper and (row := rows("mouse_symbol").get(name)) is not None:
        return (row, "mouse_symbol", _VARIANT)
    if (row := rows("symbol").get(upper)) is not None:
        return (row, "symbol", _CURRENT if name == column("symbol")[row] else _VARIANT)
    if (row := rows("previous").get(upper)) is not None:
        return (row, "symbol", _PREVIOUS)
    if (accession := _UNIPROT.fullmatch(name)) and (row := rows("uniprot").get(accession[1])) is not None:
        return (row, "uniprot", _VARIANT if "-" in name else _CURRENT)
    if name.startswith("LOC") and (row := rows("entrez").get(name[3:])) is not None:
        return (row, "symbol", _PREVIOUS)
    if (row := rows("alias").get(upper)) is not None:
        return (row, "symbol", _ALIAS)
    return None


def _as_mouse(found: dict[str, Gene], names: dict[str, str]) -> dict[str, Gene]:
    """Give the genes of a mouse list, such as the retired Ctgf, that only their orthologue's names identified."""
    n_mouse = sum(kind == "mouse_symbol" for _, kind, _ in found.values())
    if not n_mouse:
        return {}
    others = {name: gene for name, gene in found.items() if gene[1] == "symbol"}
    capitals = {name for name in others if names[name].replace("orf", "ORF").isupper()}
    if n_mouse <= len(capitals):
        return {}
    # A xenograft has many human genes. Among a few capitals, only a current symbol is one, as of a transgene.
    is_mixed = 10 * len(capitals) > n_mouse
    human = {name for name in capitals if is_mixed or others[name][2] == _CURRENT}
    return {name: (key, "mouse_symbol", rank) for name, (key, _, rank) in others.items() if name not in human}


def _by_name(names: dict[str, str]) -> dict[str, Gene]:
    found = {name: gene for name, text in names.items() if (gene := _by_symbol(text))}
    # Some names of yeast, fly or made-up genes are human names by chance. In a human or mouse list, most are.
    if 3 * sum(rank < _ALIAS for _, _, rank in found.values()) >= len(names):
        return found | _as_mouse(found, names)
    return {name: gene for name, gene in found.items() if gene[2] == _CURRENT}


@lru_cache(maxsize=4)
def recognise(ids: tuple[str, ...]) -> dict[str, Gene]:
    """Give the gene of each id that names one."""
    found: dict[str, Gene] = {}
    numbers, names = {}, {}
    restored = restored_ids(ids)
    for name in ids:
        text = restored.get(name, name).strip()
        if "ENS" in text and len(stable := _ENSEMBL.findall(text)) == 1:
            kind = "mouse_ensembl" if stable[0].startswith("ENSMUS") else "ensembl"
            found[name] = (rows(kind).get(stable[0], stable[0]), kind, _VARIANT if "PAR_Y" in text else _CURRENT)
        elif text[:1].isdigit() and (number := _NUMBER.fullmatch(text)):
            numbers[name] = number[1]
        elif ("|" in text or "(" in text) and (both := _SYMBOL_AND_ENTREZ.fullmatch(text)):
            if (row := rows("entrez").get(both[2])) is not None:
                found[name] = (row, "entrez", _CURRENT)
            else:
                names[name] = both[1]
        else:
            names[name] = text
    if numbers:
        found.update(_by_number(numbers))
    return found | _by_name(names)
