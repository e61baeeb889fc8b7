"""From what `borrow` names to weights on a study's genes, and a study without the patients that they have seen."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..evaluation._borrowing import Loans
from ..evaluation._study import Study
from ..genes import match_ids
from ..get._matrices import dense
from ..io._cells import some
from ..io._outside import Outside, read_outside
from ..stats._association import column_moments
from ..stats._fingerprint import fingerprints, same_moments, shared_share
from ._trained_outcome import borrowed_direction
from ._training_patients import data_beside, overlap_warnings, training_patients

_MAX_SOURCES = 200
_MIN_MATCHED = 0.05
# Shares of the patients, as a signature's fingerprint estimates them.
_SOME_SHARED, _SAME_COHORT = 0.1, 0.35
_MAX_OVERLAP = 0.9
_OVERLAP = {"sample": object, "source": object, "training_sample": object, "correlation": float}


def _named(borrow: Any) -> dict[str, Any]:
    """Each under a short name of its own. The folders above it may be private."""
    if isinstance(borrow, Mapping):
        given = {str(name): source for name, source in borrow.items()}
    else:
        given = {}
        for number, source in enumerate(borrow if isinstance(borrow, list | tuple) else [borrow], start=1):
            name = f"signature {number}"
            if isinstance(source, str | os.PathLike):
                path = Path(source).absolute()
                name = path.parent.name if path.name == "signature.json" else path.name
            given[f"{name} ({number})" if name in given else name] = source
    if len(given) > _MAX_SOURCES:
        raise ValueError(f"`borrow` has {len(given):,} signatures, and the limit is {_MAX_SOURCES}. Give fewer.")
    return given


def _shares(source: Outside, study: Study) -> np.ndarray:
    return np.array([shared_share(one, study.values, study.genes) for one in source.signature.fingerprints])


def _read(name: str, given: Any, study: Study) -> tuple[Outside, np.ndarray]:
    """A source and its `_shares`. The data beside a signature's file is slow to search, so that takes a hint."""
    source = replace(read_outside(given, name=name), name=name)
    shares = _shares(source, study)
    if source.training is None and isinstance(given, str | os.PathLike) and (shares > _SOME_SHARED).any():
        source = replace(source, training=data_beside(Path(given), source.signature))
    return source, shares


def _columns(source: Outside, genes: pd.Index) -> np.ndarray:
    """The place of each of the source's genes among ours, or -1."""
    theirs = source.signature.genes
    matches = match_ids(theirs, genes.tolist())
    if len(matches) < max(_MIN_MATCHED * min(len(theirs), len(genes)), 1):
        raise ValueError(
            f"{source.name} has {f'only {len(matches):,} genes' if matches else 'no gene'} in common with the data. "
            f"It has {some(theirs)}; the data has {some(genes[:6])}. Give both as genes of one organism; if the data "
            "has probes, give their table with `probes`."
        )
    return genes.get_indexer([matches.get(gene) for gene in theirs])


def _own_data(source: Outside) -> ValueError:
    through = ", or borrowed from a signature that was" if "borrowed" in source.signature.provenance else ""
    remedy = " If only some patients are shared, give the folder of its analysis, and they will be left out."
    return ValueError(
        f"{source.name} was trained on this very data or much of it{through}, so its scores here would be far too "
        f"good. Borrow from other patients.{remedy * (source.training is None and not through)}"
    )


def _without_shared_patients(study: Study, sources: list[Outside]) -> tuple[Study, pd.DataFrame]:
    """Their other samples go too. Left in training, they would make the outside look better than it is."""
    found = [pd.DataFrame(columns=list(_OVERLAP)).astype(_OVERLAP)]
    with_data = [source for source in sources if source.training is not None]
    expression = pd.DataFrame(dense(study.values), study.samples, study.genes) if with_data else None
    for source in with_data:
        pairs = training_patients(expression, source)
        if pairs["sample"].nunique() > _MAX_OVERLAP * len(study.samples):
            raise _own_data(source)
        found.append(pairs.assign(source=source.name)[list(_OVERLAP)].astype(_OVERLAP))
    overlap = pd.concat(found, ignore_index=True)
    if overlap.empty:
        return study, overlap
    rows = np.flatnonzero(~np.isin(study.groups, study.groups[study.samples.isin(overlap["sample"])]))
    outcome, n_shared = study.outcome[rows], len(study.samples) - len(rows)
    for code, name in study.outcome.essential_strata.items():
        if (count := np.count_nonzero(study.outcome.strata[rows] == code)) < 5:
            raise ValueError(
                f"{name} has {count} samples left without the {n_shared:,} patients that "
                f"{some(overlap['source'].unique())} was trained on, and 5 are needed. Borrow from other patients."
            )
    note = f"Left out {n_shared:,} samples of patients that a borrowed signature was trained on; {len(rows):,} remain"
    if outcome.classes:
        note += f", {outcome.values.sum():,} of them {outcome.classes[1]!r}"
    groups = np.unique(study.groups[rows], return_inverse=True)[1]
    kept = {"values": study.values[rows], "samples": study.samples[rows], "outcome": outcome, "groups": groups}
    return replace(study, notes=[*study.notes, f"{note}."], **kept), overlap


def _is_own_data(source: Outside, study: Study, columns: np.ndarray, moments: Any, shares: np.ndarray) -> bool:
    signature, here = source.signature, columns >= 0
    if np.isfinite(shares).any() or source.published:
        return bool((shares > _SAME_COHORT).any())
    ours = (moments[0][columns[here]], np.sqrt(moments[1][columns[here]]))
    return same_moments((signature.center[here], signature.spread[here]), ours, len(study.samples))


def borrowed(study: Study, borrow: Any) -> tuple[Study, Loans | None]:
    """The study that may be scored, and what it borrows."""
    if borrow is None or not (named := _named(borrow)):
        return study, None
    if study.outcome.n_scores > 1:
        raise ValueError(
            f"{study.params['target']!r} has several classes ({some(study.outcome.classes)}), and only a single score "
            "can `borrow`. Choose two of them with `positive` and `negative`."
        )
    read = [_read(name, given, study) for name, given in named.items()]
    sources, warnings = [source for source, _ in read], []
    signs, notes = zip(*(borrowed_direction(source, study) for source in sources), strict=True)
    places, n_labelled = [_columns(source, study.genes) for source in sources], len(study.samples)
    study, overlap = _without_shared_patients(study, sources)
    weights, moments, rows = np.zeros((len(sources), len(study.genes))), column_moments(study.values), []
    for (source, before), sign, columns, row in zip(read, signs, places, weights, strict=True):
        shares = before if overlap.empty else _shares(source, study)
        if _is_own_data(source, study, columns, moments, shares):
            raise _own_data(source)
        warnings += overlap_warnings(source.name, shares)
        signature, here = source.signature, columns >= 0
        row[columns[here]] = sign * (signature.weights[0] * signature.spread)[here]
        if not row[moments[1] > 1e-18].any():
            raise ValueError(f"No gene that {source.name} gives a weight varies in the data. Leave it out.")
        rows.append(
            {
                "source": source.name,
                "n_samples": float(signature.provenance.get("n_samples", np.nan)),
                "n_genes": int(here.sum()),
                "weight_lost": float(signature.weight_shares[~here].sum()),
                "reversed": sign < 0,
                "n_overlap": overlap.loc[overlap["source"] == source.name, "sample"].nunique(),
                "overlap_checked": source.training is not None and "borrowed" not in signature.provenance,
            }
        )
    table = pd.DataFrame(rows)
    # A list does not say how many patients it comes from, and counts as the others do on average.
    says = np.sqrt(table["n_samples"])
    says = says.fillna(says.mean()).fillna(1)
    table.insert(2, "share", says / says.sum())
    record = table[["source", "n_samples", "share", "reversed"]].astype(object)
    inherited = [one for source in sources for one in source.signature.fingerprints]
    study = replace(
        study,
        notes=[*study.notes, *notes],
        params=study.params
        | {"n_labelled": n_labelled, "borrowed": record.where(record.notna(), None).to_dict("records")},
        fingerprints=[*fingerprints(study.values, study.genes), *inherited],
    )
    return study, Loans(weights, table, overlap, n_labelled - len(study.samples), warnings)
