"""The names of samples that are known only by the paths of their files."""

import re
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from ..._errors import FileError
from .._annotation._samples import SampleTable

# What aligners, counters and compressors add to a sample's name.
_ENDING = re.compile(
    r"([._-]?(ReadsPerGene|Aligned)|(^|[._-])(?i:out|tab|tsv|txt|csv|gz|bz2|xz|zip|[bs]am|cram|sorted|sort"
    r"|sortedByCoord|dedup|markdups?|counts?|htseq|featurecounts|star|salmon|kallisto|rsem|quant|sf|genes?|isoforms"
    r"|results|abundance|[fr]pkm(_tracking)?|uq|[tc]pm"
    r"|rna_seq|augmented|outs|h5|(filtered|raw)_(feature|gene)_bc_matri(x|ces)))$"
)
_ALIGNMENT = re.compile(r"(?i)\.([bs]am|cram)$")
_ILLUMINA = re.compile(r"_S\d+(_L\d{3})?(_R[12])?(_001)?$|_R[12](_001)?$")


def _stem(name: str) -> str:
    while (shorter := _ENDING.sub("", name)) != name:
        name = shorter
    return name.strip("._-")


def _without_shared_ending(names: list[str]) -> list[str]:
    endings = (names[0][mark.start() :] for mark in re.finditer(r"[._-]", names[0]))
    shared = next((ending for ending in endings if all(name.endswith(ending) for name in names)), "")
    return [name.removesuffix(shared) for name in names]


def require_one_each(paths: Sequence[Path]) -> None:
    """Refuse two files of one sample, such as its counts and its TPM, which would pass for two samples."""
    seen: dict[object, Path] = {}
    for path in paths:
        other = seen.setdefault(_stem(path.name) or path.parent, path)
        if other.name.removesuffix(".gz") != path.name.removesuffix(".gz") or (
            other != path and other.parent == path.parent
        ):
            raise FileError(f"{other} and {path} are files of the same sample. Keep one kind in the folder.")


def best_spelling(spellings: Sequence[list[str]], samples: SampleTable | None) -> list[str]:
    """Of several ways to name the samples, take the one that the sample table knows best, or else the first."""
    usable = [names for names in spellings if all(names) and len(set(names)) == len(names)] or [spellings[-1]]
    return usable[0] if samples is None else max(usable, key=lambda names: samples.best_column(names)[1])


def name_files(paths: Sequence[str], samples: SampleTable | None = None) -> list[str]:
    """Name each sample by its file or, where that says nothing (quant.sf), by the nearest folder that does."""
    parts = [PurePosixPath(path.replace("\\", "/")).parts[::-1] for path in paths]
    stems = [list(filter(None, map(_stem, each))) for each in parts]
    spellings = []
    for level in range(min(map(len, stems))):
        names = [each[level] for each in stems]
        spellings += [names, _without_shared_ending(names), [_ILLUMINA.sub("", name) for name in names]]
        spellings.append([re.sub(r"^GSM\d+[._-]", "", name) for name in _without_shared_ending(names)])
        spellings += [[re.split(mark, name)[0] for name in names] for mark in (r"\.", "[._]")]
    for level in range(min(map(len, parts))):
        names = [each[level] for each in parts]
        spellings += [names, [PurePosixPath(name).stem for name in names], [name.split(".")[0] for name in names]]
    # Where names repeat across folders, as much of the path as tells them apart.
    for depth in range(2, max(map(len, stems)) + 1):
        spellings.append(["_".join(each[:depth][::-1]) for each in stems])
    return best_spelling([*spellings, list(paths)], samples)


def name_alignments(names: list[str], samples: SampleTable | None) -> list[str]:
    """Shorten the names that are paths of alignments, as featureCounts writes them."""
    paths = [name for name in names if _ALIGNMENT.search(name)]
    short = dict(zip(paths, name_files(paths, samples), strict=True)) if paths else {}
    return [short.get(name, name) for name in names] if not set(short.values()) & set(names) else names
