"""`nickbio inspect`."""

from typing import TYPE_CHECKING

from .. import _options as o
from .._console import as_flag, say

if TYPE_CHECKING:
    import pandas as pd
    from anndata import AnnData

_MOST_LEVELS = 10
_SET_ASIDE = {"describing", "totals", "columns_unused"}


def _describe_column(values: "pd.Series") -> tuple[str, str]:
    """Give the heading under which a column belongs, and its counts or range."""
    counts = values.value_counts()
    counts = counts[counts > 0]
    missing = f"; {values.isna().sum()} missing" if values.isna().any() else ""
    if 2 <= len(counts) <= _MOST_LEVELS and 2 * len(counts) <= counts.sum() + 1:
        levels = (f"{level:g}" if isinstance(level, float) else str(level)[:50] for level in counts.index)
        listed = ", ".join(f"{level} ({count})" for level, count in zip(levels, counts, strict=True))
        return "Candidate outcomes (--target)", listed + missing
    if len(counts) > 1 and values.dtype.kind in "iuf":
        return "Numbers (--time, --covariates)", f"{values.min():g} to {values.max():g}{missing}"
    if 1 < len(counts) < counts.sum():
        return "Many levels, some repeated (--groups)", f"{len(counts)} levels{missing}"
    return "Constant, or different for every sample", ""


def _step_words(adata: "AnnData", step: str, *, set_aside: bool = False) -> str:
    from ...get._steps import step_notes, steps

    others = [name for name in steps(adata)["step"] if name != step]
    notes = step_notes(adata, without=others)
    return " ".join(note.words(as_flag) for note in notes if (note.kind in _SET_ASIDE) == set_aside)


def _overview(adata: "AnnData") -> dict[str, str]:
    from ... import io
    from ...io._text._cells import some
    from ...preparation._values import raw_values
    from ...stats._values._scale import SCALE_WORDS

    geo = adata.uns.get("geo", {})
    facts = {
        "Layout": _step_words(adata, "read_expression"),
        "Set aside": _step_words(adata, "read_expression", set_aside=True),
        "Joined": _step_words(adata, "join_samples"),
        "Summed": _step_words(adata, "pseudobulk"),
        "Study": " ".join(filter(None, [geo.get("accession"), geo.get("title")])),
        "Organism": geo.get("organism"),
        "Platform": geo.get("platform"),
        "Related": "; ".join(part for part in geo.get("relations", "").split("; ") if "Series of" in part),
        "Samples": f"{adata.n_obs:,} ({some(adata.obs_names, 3)})",
        "Features": "none; a sequencing series needs NCBI's counts or a supplementary file (--counts)",
    }
    if adata.n_vars:
        facts["Features"] = f"{adata.n_vars:,} ({some(adata.var_names, 3)})"
        symbols = io.probe_genes(adata.var)
        if symbols is not None:
            single = symbols[(symbols != "") & ~symbols.str.contains("///")]
            facts["Genes"] = f"{single.nunique():,} symbols, from {len(single):,} features"
        elif geo and io.probe_genes(adata.var, "entrez") is None:
            facts["Genes"] = f"not named; give the platform's table with --probes {geo['platform']} or a file"
        scale = raw_values(adata, None, None).preparation.scale
        facts["Scale"] = SCALE_WORDS[scale] + ("" if scale == "log" else "; analyze will take logs")
    return {name: fact for name, fact in facts.items() if fact}


def inspect(data: o.Source) -> None:
    """List the layout, samples, scale and candidate outcome columns of a source."""
    from .._sources import load_source

    adata = load_source(**data.keywords(), complete=False)
    for name, fact in _overview(adata).items():
        say(f"{name:<9} {fact}")
    sections: dict[str, dict[str, str]] = {"Candidate outcomes (--target)": {}}
    for name, values in adata.obs.items():
        heading, summary = _describe_column(values)
        sections.setdefault(heading, {})[repr(name)] = summary
    for heading, columns in sorted(sections.items(), key=lambda item: item[0].startswith("Constant")):
        say(f"\n{heading}")
        if not any(columns.values()):
            say(f"  {', '.join(columns) or 'None. Give a sample table with --samples.'}")
            continue
        width = min(32, max(map(len, columns)))
        for name, summary in columns.items():
            say(f"  {name:<{width}}  {summary}")
