"""Putting the page together."""

import os
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from importlib.metadata import version
from typing import Any

import jinja2
from anndata import AnnData

from .. import evaluation, get, io
from .._errors import InputError
from ..evaluation import Result
from ..get._steps import step_notes
from ..notes import Note, notes_of
from ..notes._note import Spelling, in_python
from . import _answer, _exploration, _genes, _heading, _prediction, _sections
from ._blocks import MAX_TABLE_ROWS, Section
from ._methods import manuscript
from ._patients import patients
from ._pooled import pooled_validation
from ._references import references

# In the order of the page.
_SECTIONS: dict[type[Result], Callable[[Any], list[Section]]] = {
    evaluation.Analysis: _sections.analysis,
    evaluation.Validation: _prediction.validation,
    evaluation.PooledValidation: pooled_validation,
    evaluation.CohortValidation: _sections.cohorts,
    evaluation.CrossValidation: _prediction.performance,
    evaluation.PermutationTest: _sections.network_test,
    evaluation.Comparison: _sections.comparison,
    evaluation.Sweep: _sections.sweep,
    evaluation.Controls: _sections.controls,
    evaluation.Stability: _sections.stability,
    evaluation.ShortSignature: _genes.short_signature,
    evaluation.Enrichment: _exploration.enrichment,
    evaluation.DifferentialExpression: _exploration.differential_expression,
    evaluation.GeneSetTest: _exploration.gene_set_test,
    evaluation.Coexpression: _exploration.coexpression,
    evaluation.PrincipalComponents: _exploration.components,
    evaluation.Clustering: _exploration.clustering,
    evaluation.Duplicates: _exploration.duplicates,
    evaluation.BooleanRules: _exploration.boolean_rules,
    evaluation.Predictions: _exploration.predictions,
    evaluation.Contributions: _exploration.contributions,
}


def results_in(adata: AnnData, keys: Sequence[str] | None) -> dict[str, Result]:
    if keys is None:
        names = {kind.__name__ for kind in _SECTIONS}
        keys = [key for key, item in adata.uns.items() if isinstance(item, Mapping) and str(item.get("type")) in names]
    found = {key: get.result(adata, key) for key in ([keys] if isinstance(keys, str) else keys)}
    ordered: dict[str, Result] = {
        key: result for kind in _SECTIONS for key, result in found.items() if type(result) is kind
    }
    if not ordered:
        raise InputError("There is no result to report in .uns. Run `tl.analyze` or another `tl` function first.")
    return ordered


def notes_on(steps: list[Note], result: Result) -> list[Note]:
    notes = getattr(getattr(result, "cross_validation", result), "notes", None)
    if notes is None or isinstance(result, evaluation.DifferentialExpression | evaluation.GeneSetTest):
        return steps
    return notes_of(notes)


def _told_apart(groups: Mapping[str, list], heading: str, results: Mapping[str, Result]) -> list:
    """Join each result's cards or sections. A heading that repeats, or is about another target, says so."""
    counts = Counter(getattr(part, heading) for parts in groups.values() for part in parts)
    main_target = next(iter(results.values())).params.get("target")
    joined = []
    for key, parts in groups.items():
        target = results[key].params.get("target", main_target)
        for part in parts:
            text = getattr(part, heading)
            marks = [key] if counts[text] > 1 else []
            if target != main_target:
                marks.append(f"for “{target}”")
            joined.append(replace(part, **{heading: f"{text} ({', '.join(marks)})"}) if marks else part)
    return joined


def body(steps: list[Note], results: Mapping[str, Result], spell: Spelling = in_python) -> list[Section]:
    """The first result's notes open the page; a later one's stand with it, where they add something."""
    sections = {key: _SECTIONS[type(result)](result) for key, result in results.items()}
    first, *others = results
    shared = notes_on(steps, results[first])
    for key in others:
        if own := [note.words(spell) for note in notes_on(steps, results[key]) if note not in shared]:
            sections[key][0] = replace(sections[key][0], items=[*sections[key][0].items, *own])
    data = patients(results[first], [note.words(spell) for note in shared])
    found = _told_apart(sections, "title", results)
    # The steps of several cohorts would bury the findings.
    return found + data if isinstance(results[first], evaluation.PooledValidation) else data + found


def provenance(results: Mapping[str, Result]) -> list[tuple[str, str]]:
    rows = []
    for key, result in results.items():
        params = result.params
        named = {"protocol": params.get("protocol"), "seed": params.get("rng")}
        settings = [f"{name} {value}" for name, value in named.items() if value is not None]
        if settings:
            rows.append((f"Settings of {key}", ", ".join(settings)))
        if "versions" in params:
            rows.append(("Versions", ", ".join(f"{name} {number}" for name, number in params["versions"].items())))
        rows += [(f"SHA-256 of {name}", digest) for name, digest in params.get("checksums", {}).items()]
    return list(dict.fromkeys(rows))


def render(adata: AnnData, keys: Sequence[str] | None, title: str | None = None, spell: Spelling = in_python) -> str:
    """The page, for which only `.uns` is read."""
    results = results_in(adata, keys)
    first, steps = next(iter(results.values())), step_notes(adata)
    paragraphs = manuscript(list(results.values()), notes_on(steps, first))
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    return templates.get_template("report.html").render(
        title=title or _heading.title(first),
        facts=_heading.facts(first),
        warnings=dict.fromkeys(alert for result in results.values() for alert in _heading.alerts(result, spell)),
        caveats=_heading.caveats(first, spell),
        cards=_told_apart({key: _answer.cards(result) for key, result in results.items()}, "question", results),
        sections=body(steps, results, spell),
        methods=paragraphs,
        references=references(paragraphs),
        provenance=provenance(results),
        max_rows=MAX_TABLE_ROWS,
        version=version("nickbio"),
    )


def write(
    adata: AnnData,
    path: str | os.PathLike[str],
    *,
    keys: Sequence[str] | None = None,
    title: str | None = None,
) -> None:
    """Write the results in `.uns` as one HTML page that needs no other file and no internet.

    The page gives the answer in plain words, what happened to the data, a section for each result, and a
    methods paragraph with its references, versions, seed and checksums. It replaces `path` only once
    complete.

    Parameters
    ----------
    keys
        The results to show. By default, all.
    title
        The heading. By default it names the target.

    Examples
    --------
    >>> from pathlib import Path
    >>> adata = nb.datasets.simulate(n_samples=40, n_genes=60)
    >>> nb.tl.permutation_test(adata, "outcome", n_permutations=3, n_repeats=1)
    >>> nb.report.write(adata, "report.html")
    >>> "Does the network help?" in Path("report.html").read_text(encoding="utf-8")
    True
    """
    io.check_output(path)
    page = render(adata, keys, title)
    with io.atomic_path(path) as temporary:
        temporary.write_text(page, encoding="utf-8", errors="replace")
