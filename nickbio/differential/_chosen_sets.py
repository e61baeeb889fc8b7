"""Which gene sets an analysis tests: the user's, the built-in ones, or none."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TypeAlias

from .. import io
from .._errors import GeneError
from .._params import Params
from ..evaluation._engine._study import Study
from ..evaluation._pathways import Sets, built_in_sets, matched_sets
from ..genes import PATHWAYS_VERSION
from ..notes._verbs import NO_PATHWAYS
from ..stats._enrichment import as_lists

Collections: TypeAlias = Mapping[str, Iterable[str]] | Sequence[str | PathLike[str]] | str | PathLike[str] | bool


def _collections(given: Mapping[str, Iterable[str]] | Sequence[str | PathLike[str]]) -> dict[str, dict[str, list[str]]]:
    if isinstance(given, Mapping):
        return {"gene sets": as_lists(given)}
    found: dict[str, dict[str, list[str]]] = {}
    for path in map(Path, given):
        name = f"{path.stem} ({len(found) + 1})" if path.stem in found else path.stem
        taken = {title for sets in found.values() for title in sets}
        sets = io.read_gene_sets(path)
        found[name] = {f"{title} ({name})" if title in taken else title: genes for title, genes in sets.items()}
    return found


def chosen_sets(study: Study, given: Collections | None) -> tuple[Study, Sets | None]:
    """The sets among the study's genes, and the study with a record of them."""
    if given is False or (isinstance(given, str) and given.lower() == "none"):
        return study, None
    params: Params = {}
    if given is None or given is True:
        if (sets := built_in_sets(study.genes)) is None:
            return replace(study, notes=[*study.notes, NO_PATHWAYS(examples=list(study.genes[:3]))]), None
        params["pathways"] = PATHWAYS_VERSION
    else:
        collections = _collections([given] if isinstance(given, str | PathLike) else given)
        sets = matched_sets(collections, study.genes, 2)
        for name in collections or ["gene_sets"]:
            if name not in sets.table["collection"].to_numpy():
                listed = [gene for genes in collections.get(name, {}).values() for gene in genes[:3]]
                raise GeneError(
                    f"No set of {name!r} has two measured genes: its genes look like {listed[:3]} and the measured "
                    f"ones like {list(study.genes[:3])}. Give `gene_sets` with the data's kind of id."
                )
    params["gene_sets"] = list(dict.fromkeys(sets.table["collection"]))
    return replace(study, params=study.params | params), sets
