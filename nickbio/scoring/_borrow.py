"""From what `borrow` names to weights on a study's genes, and a study without the patients that they have seen."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from .._errors import SignatureError
from ..evaluation._borrowing import Loans
from ..evaluation._engine._study import Study
from ..genes import match_ids
from ..io._annotation._outside import Outside, read_outside
from ..io._text._cells import some
from ..notes import _scoring as kinds
from ..stats._outcomes._association import column_moments
from ..stats._patients._fingerprint import fingerprints
from ._overlap import Cohort, Seen, refuse_if_own, seen_by
from ._sources import Source, Sources
from ._tcga import tcga_name, tcga_source, tcga_table, tcga_weights, tcga_z
from ._trained_outcome import borrowed_direction
from ._training_patients import with_data_beside

# Each is searched for shared patients, and adds its fingerprints to the saved signature.
_MAX_SOURCES = 200
# Ids of two kinds or organisms can match this share by chance.
_MIN_MATCHED = 0.05
# One a fold.
_MIN_CLASS_SIZE = 5


def _named(borrow: Sources) -> dict[str, Source]:
    """Each under a short name of its own. The folders above it may be private."""
    given: dict[str, Source] = {}
    if isinstance(borrow, Mapping):
        for name, source in borrow.items():
            given[str(name)] = source if (prior := tcga_table(source)) is None else prior
    else:
        for number, source in enumerate(borrow if isinstance(borrow, list | tuple) else [borrow], start=1):
            name, prior = f"signature {number}", tcga_table(source)
            if prior is not None:
                name = tcga_name(prior)
            elif isinstance(source, str | os.PathLike):
                path = Path(source).absolute()
                name = path.parent.name if path.name == "signature.json" else path.name
            given[f"{name} ({number})" if name in given else name] = source if prior is None else prior
    if len(given) > _MAX_SOURCES:
        raise SignatureError(f"`borrow` has {len(given):,} signatures, and the limit is {_MAX_SOURCES}. Give fewer.")
    return given


def _seen(source: Outside, given: Source, cohort: Cohort) -> Seen:
    """The data beside a signature's file is slow to search, so that takes a hint from the fingerprint."""
    seen = seen_by(source, cohort)
    if source.training is None and (seen.refusal or seen.rows.any()):
        source = with_data_beside(source, given)
        if source.training is not None:
            seen = seen_by(source, cohort)
    refuse_if_own(seen, source, "Borrow from other patients.")
    return seen


def _columns(source: Outside, genes: pd.Index) -> np.ndarray:
    """The place of each of the source's genes among ours, or -1."""
    theirs = source.signature.genes
    matches = match_ids(theirs, genes.tolist())
    if len(matches) < max(_MIN_MATCHED * min(len(theirs), len(genes)), 1):
        raise SignatureError(
            f"{source.name} has {f'only {len(matches):,} genes' if matches else 'no gene'} in common with the data. "
            f"It has {some(theirs)}; the data has {some(genes[:6])}. Give both as genes of one organism; if the data "
            "has probes, give their table with `probes`."
        )
    return genes.get_indexer([matches.get(gene) for gene in theirs])


def _without_shared_patients(study: Study, seen: dict[str, Seen]) -> tuple[Study, pd.DataFrame]:
    """Left in training, they would make the outside look better than it is."""
    overlap = pd.concat([one.pairs.assign(source=name) for name, one in seen.items()], ignore_index=True)
    overlap = overlap[["sample", "source", "training_sample", "correlation"]]
    if overlap.empty:
        return study, overlap
    rows = np.flatnonzero(~np.any([one.rows for one in seen.values()], axis=0))
    outcome, n_shared = study.outcome[rows], len(study.samples) - len(rows)
    for code, name in study.outcome.essential_strata.items():
        if (count := np.count_nonzero(study.outcome.strata[rows] == code)) < _MIN_CLASS_SIZE:
            raise SignatureError(
                f"{name} has {count} samples left without the {n_shared:,} patients that "
                f"{some(overlap['source'].unique())} was trained on, and {_MIN_CLASS_SIZE} are needed. "
                "Borrow from other patients."
            )
    notes = [*study.notes, kinds.LENDERS_PATIENTS(n=n_shared, n_left=len(rows))]
    if outcome.classes:
        notes.append(kinds.REMAINING_POSITIVES(n=outcome.values.sum(), positive=outcome.classes[1]))
    groups = np.unique(study.groups[rows], return_inverse=True)[1]
    kept = {"values": study.values[rows], "samples": study.samples[rows], "outcome": outcome, "groups": groups}
    return replace(study, notes=notes, **kept), overlap


def borrowed(study: Study, borrow: Sources | None, obs: pd.DataFrame | None = None) -> tuple[Study, Loans | None]:
    """The study that may be scored, and what it borrows."""
    if borrow is None or not (named := _named(borrow)):
        return study, None
    if study.outcome.n_scores > 1:
        raise SignatureError(
            f"{study.params['target']!r} has several classes ({some(study.outcome.classes)}), and only a single score "
            "can `borrow`. Choose two of them with `positive` and `negative`."
        )
    priors = {name: table for name, given in named.items() if (table := tcga_table(given)) is not None}
    sources = [
        tcga_source(priors[name], name) if name in priors else replace(read_outside(given, name=name), name=name)
        for name, given in named.items()
    ]
    signs, notes = zip(*(borrowed_direction(source, study) for source in sources), strict=True)
    places, n_labelled = [_columns(source, study.genes) for source in sources], len(study.samples)
    cohort = Cohort(
        values=study.values,
        samples=study.samples,
        genes=study.genes,
        outcome=study.outcome,
        donors=study.groups,
        obs=obs,
    )
    seen = {source.name: _seen(source, named[source.name], cohort) for source in sources}
    study, overlap = _without_shared_patients(study, seen)
    weights, moments, rows = np.zeros((len(sources), len(study.genes))), column_moments(study.values), []
    known = None
    for source, sign, columns, row in zip(sources, signs, places, weights, strict=True):
        signature, here = source.signature, columns >= 0
        if source.name in priors:
            z = tcga_z(priors[source.name])[here]
            row[columns[here]] = sign * tcga_weights(z, study.values[:, columns[here]])
            known = pd.Series(z[:, -1], study.genes[columns[here]]) if known is None else known
        else:
            row[columns[here]] = sign * (signature.weights[0] * signature.spread)[here]
        if not row[moments[1] > 1e-18].any():
            raise SignatureError(f"No gene that {source.name} gives a weight varies in the data. Leave it out.")
        rows.append(
            {
                "source": source.name,
                "n_samples": float(signature.provenance.get("n_samples", np.nan)),
                "n_genes": int(here.sum()),
                "weight_lost": float(signature.weight_shares[~here].sum()),
                "reversed": sign < 0,
                "n_overlap": overlap.loc[overlap["source"] == source.name, "sample"].nunique(),
                "overlap_checked": seen[source.name].checked,
            }
        )
    table = pd.DataFrame(rows)
    # A list does not say how many patients it comes from, and counts as the others do on average.
    precision = np.sqrt(table["n_samples"])
    precision = precision.fillna(precision.mean()).fillna(1)
    table.insert(2, "share", precision / precision.sum())
    record = table[["source", "n_samples", "share", "reversed"]].astype(object)
    inherited = [one for source in sources for one in source.signature.fingerprints]
    study = replace(
        study,
        notes=[*study.notes, *notes],
        params=study.params
        | {"n_labelled": n_labelled, "borrowed": record.where(record.notna(), None).to_dict("records")},
        fingerprints=[*fingerprints(study.values, study.genes), *inherited],
    )
    return study, Loans(weights, table, overlap, n_labelled - len(study.samples), known)
