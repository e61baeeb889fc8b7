"""Undoing what R's `make.names` does to ids that head columns: `HLA.A` for `HLA-A`, and `X7157` for `7157`."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from functools import cache

from ._table import column

_NOT_ALLOWED = re.compile(r"[^\w.]")
_PREFIXED = re.compile(r"X\d")


def _r_name(name: str) -> str:
    dotted = name if name.isalnum() else _NOT_ALLOWED.sub(".", name)
    return f"X{dotted}" if name[:1].isdigit() else dotted


def _by_r_name(names: Iterable[str]) -> dict[str, str]:
    """Give the names that R would change by their new spelling, unless several would share it."""
    changed = {name: spelt for name in names if (spelt := _r_name(name)) != name}
    counts = Counter(changed.values())
    return {spelt: name for name, spelt in changed.items() if counts[spelt] == 1}


@cache
def _symbols() -> dict[str, str]:
    previous = " ".join(column("previous")).split()
    return _by_r_name(previous) | _by_r_name(column("mouse_symbol")) | _by_r_name(column("symbol"))


def _suspects(ids: Collection[str]) -> list[str]:
    """Give the ids that R may have changed. Beside `SNORD116`, `SNORD116.1` is R's name for a repeat of it."""
    present = set(ids)
    marked = (name for name in ids if "." in name or (name[:1] == "X" and _PREFIXED.match(name)))
    return [name for name in marked if not (name[-1].isdigit() and name.rpartition(".")[0] in present)]


def restored_ids(ids: Collection[str]) -> dict[str, str]:
    """Give the symbol or number that each id was before R changed it."""
    suspects, present = _suspects(ids), set(ids)
    numbers = {name: name[1:] for name in suspects if name[0] == "X" and name[1:].isdecimal()}
    if 2 * len(numbers) > len(ids):
        return numbers
    # A version, as in ENSG00000141510.18, is no reason to read the symbols.
    symbols = {name: _symbols().get(name) for name in suspects if not name.startswith(("ENSG0", "ENSMUSG0"))}
    return {name: symbol for name, symbol in symbols.items() if symbol and symbol not in present}


def match_r_names(ours: Collection[str], theirs: Collection[str], taken: Collection[str]) -> dict[str, str]:
    """Pair the ids of any kind, apart from those `taken`, that R has changed in one of two lists."""

    def pairs(changed: Collection[str], kept: Collection[str]) -> dict[str, str]:
        suspects = [name for name in _suspects(changed) if name not in taken]
        originals = _by_r_name(name for name in kept if name not in taken) if suspects else {}
        return {name: originals[name] for name in suspects if name in originals}

    return pairs(ours, theirs) | {our: their for their, our in pairs(theirs, ours).items()}
