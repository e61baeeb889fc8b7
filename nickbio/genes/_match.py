"""Matching and translating lists of gene ids."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal

from .._errors import ArgumentError
from ._r_names import match_r_names
from ._recognise import Gene, recognise
from ._table import column

_KIND_WORDS = {
    "symbol": "human symbols",
    "ensembl": "Ensembl ids",
    "entrez": "Entrez ids",
    "uniprot": "UniProt accessions",
    "mouse_symbol": "mouse symbols",
    "mouse_ensembl": "mouse Ensembl ids",
    "mouse_entrez": "mouse Entrez ids",
}


def _distinct(ids: Iterable[object]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(str, ids)))


def _best_ids(genes: dict[str, Gene]) -> dict[int | str, str]:
    """Give the id with the best claim to each gene, unless two have the same."""
    best: dict[int | str, tuple[int, str | None]] = {}
    for name, (key, _, rank) in genes.items():
        if key not in best or rank < best[key][0]:
            best[key] = rank, name
        elif rank == best[key][0]:
            best[key] = rank, None
    return {key: name for key, (_, name) in best.items() if name is not None}


def match_ids(ids: Iterable[object], onto: Iterable[object], *, merge: bool = False) -> dict[str, str]:
    """Find each gene of one list in another, whatever kinds of id the two use.

    Equal ids match first, then those that R has respelt (`HLA.A`). The others meet as symbols (current, previous,
    or an alias that only one gene has), Ensembl, Entrez or UniProt ids, or as orthologues between human and mouse.
    Pass whole lists: a list as a whole tells whether its numbers are Entrez ids.

    Parameters
    ----------
    merge
        Let several of `ids` match the same id, as the nodes of a network may. By default each id is used once.

    Returns
    -------
    For each of `ids` that has a match, in their order, its id in `onto`.

    Examples
    --------
    >>> match_ids(["MYC", "SEPT2", "TP53", "unknown"], ["MYC", "SEPTIN2", "ENSG00000141510.18"])
    {'MYC': 'MYC', 'SEPT2': 'SEPTIN2', 'TP53': 'ENSG00000141510.18'}
    """
    ours, theirs = _distinct(ids), _distinct(onto)
    equal = set(ours) & set(theirs)
    matches = {name: name for name in equal}
    if len(equal) < len(ours) and (merge or len(equal) < len(theirs)):
        matches |= match_r_names(ours, theirs, equal)
        sources, targets = recognise(ours), recognise(theirs)
        sources = {name: gene for name, gene in sources.items() if name not in matches}
        if not merge:
            sources = {name: sources[name] for name in _best_ids(sources).values()}
            used = set(matches.values())
            targets = {name: gene for name, gene in targets.items() if name not in used}
        wanted = {key for key, _, _ in sources.values()}
        best = _best_ids({name: gene for name, gene in targets.items() if gene[0] in wanted})
        matches |= {name: best[key] for name, (key, _, _) in sources.items() if key in best}
    return {name: matches[name] for name in ours if name in matches}


def translate_ids(
    ids: Iterable[object], to: Literal["symbol", "entrez", "ensembl", "uniprot"] = "symbol"
) -> dict[str, str]:
    """Give the current id of one kind for each id that has one. A mouse gene stays a mouse gene.

    Examples
    --------
    >>> translate_ids(["SEPT2", "7157", "ENSMUSG00000059552", "unknown"])
    {'SEPT2': 'SEPTIN2', '7157': 'TP53', 'ENSMUSG00000059552': 'Trp53'}
    """
    if to not in {"symbol", "entrez", "ensembl", "uniprot"}:
        raise ArgumentError(f"`to` is {to!r}. Use 'symbol', 'entrez', 'ensembl' or 'uniprot'.")
    names = _distinct(ids)
    genes = recognise(names)
    is_mouse = _commonest_kind(genes).startswith("mouse")
    translated = {}
    for name in names:
        row, source, _ = genes.get(name, (name, "", 0))
        if isinstance(row, int):
            # Mouse genes such as C3 are spelled as the human ones.
            mouse = source.startswith("mouse") or (is_mouse and column("mouse_symbol")[row] == name)
            kind = f"mouse_{to}" if mouse else to
            if kind in _KIND_WORDS and (cell := column(kind)[row]):
                translated[name] = cell.partition(" ")[0]
    return translated


def _commonest_kind(genes: dict[str, Gene]) -> str:
    counts = Counter(kind for _, kind, _ in genes.values())
    return max(counts, key=counts.__getitem__, default="")


def id_kind(ids: Iterable[object]) -> str | None:
    """Name the commonest kind of id in a list; `None` if under a third of the list are gene ids.

    Examples
    --------
    >>> id_kind(["Trp53", "Myc"]), id_kind(["1007_s_at", "1053_at"])
    ('mouse symbols', None)
    """
    names = _distinct(ids)
    genes = recognise(names)
    return _KIND_WORDS.get(_commonest_kind(genes)) if 3 * len(genes) >= len(names) else None
