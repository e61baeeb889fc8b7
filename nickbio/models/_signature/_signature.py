"""A fitted model that predicts without the network, and its file format."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from ..._errors import ArgumentError, SignatureError
from ..._formats import FORMAT_VERSION, check_format_version
from ..._params import Params
from ..._typing import Matrix
from ...stats._outcomes._calibration import Calibration
from ...stats._outcomes._outcome import Kind, predicted_codes
from ...stats._survival._baseline import CROWD, Baseline, check_time
from ...stats._values._dense import row_blocks
from ...stats._values._missing import row_medians
from ._clinical import JointModel, with_arrays
from ._likeness import Likeness
from ._preparation import Preparation

MAX_LOST_WEIGHT = 0.8
"""A sample or cohort that lacks more of the signature's weight than this is not scored."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Signature:
    """A saved model: scores are (x - center) · weights + intercept, on prepared expression of `genes`.

    `nickbio.tl.analyze` makes one, and `nickbio.tl.predict` prepares new data for it.

    Examples
    --------
    >>> adata = nb.datasets.simulate()
    >>> nb.tl.analyze(adata, "outcome", n_repeats=1, n_permutations=5)
    >>> signature = nb.models.Signature.from_json(nb.get.result(adata, "analyze").signature.to_json())
    >>> signature.predict(adata.to_df()).columns.tolist()
    ['sample', 'score', 'probability', 'prediction']
    """

    kind: Kind
    genes: list[str]
    weights: np.ndarray
    """Scores x genes: one row, or one a class beyond two classes."""
    intercept: np.ndarray
    center: np.ndarray
    """Each gene's mean in training, which also stands in for a missing value."""
    spread: np.ndarray
    """Each gene's standard deviation in training."""
    reference_genes: list[str] = field(default_factory=list)
    """Steady genes among `genes`. With them the weights sum to 0, so a sample's overall level does not count."""
    classes: list[str] = field(default_factory=list)
    """With two, the second is the positive one."""
    calibration: Calibration | None = None
    threshold: float | list[float] | None = None
    """The probability above which the positive class is called. Beyond two classes the call is the likeliest
    class, after each probability is divided by its own threshold if there are any."""
    baseline: Baseline | None = None
    """For survival, what turns a score into a risk, a risk group and a percentile."""
    joint: JointModel | None = None
    """The model of the covariates and the score together."""
    preparation: Preparation = field(default_factory=Preparation)
    """How raw values become x."""
    amplitude: list[float] | None = None
    """The means of the five lowest and five highest of the training samples' `amplitudes`."""
    typical_amplitude: float = 0.68
    """Their median. It is about 0.5 for log ratios and 1 for log intensities."""
    farthest: float = 0.0
    """The mean of the five highest of the training samples' `distances`."""
    likeness: Likeness | None = None
    """What the training samples look like, by which a sample of another kind is told."""
    cohort_wide: bool = False
    """x is standardised within its cohort, so a single patient has no score."""
    fingerprints: list[dict[str, Any]] = field(default_factory=list)
    """Averages by which the cohorts that it learnt from are recognised."""
    provenance: Params = field(default_factory=Params)

    def __post_init__(self) -> None:
        n_scores = len(self.classes) if len(self.classes) > 2 else 1
        shapes = [array.shape for array in (self.weights, self.intercept, self.center, self.spread)]
        n = len(self.genes)
        if shapes != [(n_scores, n), (n_scores,), (n,), (n,)]:
            raise SignatureError(f"there are {n} genes, but the arrays have the shapes {shapes}")
        if not all(np.isfinite(array).all() for array in (self.weights, self.intercept, self.center)):
            raise SignatureError("some numbers are missing")
        if not set(self.reference_genes) <= set(self.genes):
            raise SignatureError("some reference genes are not among the genes")

    @property
    def weight_shares(self) -> np.ndarray:
        """Each gene's share of the weight, counted as |weight| x spread."""
        influence = np.abs(self.weights).sum(axis=0) * self.spread
        return influence / max(influence.sum(), 1e-300)

    def levelled(self, X: pd.DataFrame) -> pd.DataFrame:
        """Prepared expression, with each sample shifted until its reference genes lie, on average, as in training."""
        if not self.reference_genes:
            return X
        centers = pd.Series(self.center, self.genes)[self.reference_genes]
        return X.sub((X.reindex(columns=self.reference_genes) - centers).mean(axis=1).fillna(0), axis="index")

    def amplitudes(self, values: np.ndarray) -> np.ndarray:
        """The size of each sample's typical value, zeros apart, against training. A log's base multiplies it."""
        sizes = np.where(self.spread > 1e-9, np.hypot(self.center, self.spread), np.inf)
        ratios = np.abs(values / sizes)
        return row_medians(np.where(ratios > 0, ratios, np.nan))

    def distances(self, values: np.ndarray) -> np.ndarray:
        """How many standard deviations each sample's typical gene lies from its training mean."""
        varies = self.spread > 1e-9
        return row_medians(np.abs(values - self.center)[:, varies] / self.spread[varies])

    def with_training_range(self, values: Matrix) -> "Signature":
        """A copy that knows how far its training `values` (samples x `genes`) go, by no one patient's figure."""
        if sparse.issparse(values):
            return self
        by_block = []
        for rows in row_blocks(values):
            block = values[rows]
            block = np.where(np.abs(block - self.center) < 1e-11, np.nan, block)  # these were missing, and filled in
            by_block.append([self.amplitudes(block), self.distances(block)])
        sizes, distances = np.concatenate(by_block, axis=1)
        if np.isnan(sizes).all():
            return self
        sizes, distances = (np.sort(part[~np.isnan(part)]) for part in (sizes, distances))
        low, typical, high, farthest = (
            float(f"{figure:.3g}")
            for figure in (sizes[:CROWD].mean(), np.median(sizes), sizes[-CROWD:].mean(), distances[-CROWD:].mean())
        )
        return replace(self, amplitude=[low, high], typical_amplitude=typical, farthest=farthest)

    def with_likeness(self, values: Matrix, genes: pd.Index) -> "Signature":
        """A copy that knows what its training samples look like, from their `values` of all `genes`."""
        return replace(self, likeness=Likeness.fit(values, genes, self.genes, summed=bool(self.preparation.pseudobulk)))

    def require_genes(self, offered: pd.Index) -> None:
        """:meta private:"""
        missing = pd.Index(self.genes).difference(offered)
        if len(missing):
            raise SignatureError(
                f"{len(missing):,} of the signature's {len(self.genes):,} genes are not in the data, such as "
                f"{', '.join(missing[:5])}; the data has {', '.join(map(str, offered[:5]))}. If those are "
                "probes, give their table with `probes`. To score without them, use `allow_missing`."
            )

    def deviations(self, X: pd.DataFrame) -> np.ndarray:
        """x - center for the signature's genes, once `levelled`, with 0 for a missing value."""
        self.require_genes(X.columns)
        if self.reference_genes and (adrift := X[self.reference_genes].isna().all(axis=1)).any():
            raise SignatureError(f"Sample {adrift.idxmax()!r} has no value for any reference gene. Leave it out.")
        values = self.levelled(X[self.genes]).to_numpy(dtype=np.float64)
        lost = np.isnan(values) @ self.weight_shares
        if lost.max() > MAX_LOST_WEIGHT:
            raise SignatureError(
                f"Sample {X.index[lost.argmax()]!r} has no values for genes that carry {lost.max():.0%} of the "
                f"signature's weight, and the limit is {MAX_LOST_WEIGHT:.0%}. Leave it out."
            )
        return np.ascontiguousarray(np.where(np.isnan(values), 0, values - self.center))

    def scores(self, X: pd.DataFrame) -> np.ndarray:
        """Samples x scores."""
        # Unlike BLAS, einsum sums a row in the same order whatever the number of rows.
        return np.einsum("ij,kj->ik", self.deviations(X), self.weights) + self.intercept

    def predict(
        self, X: pd.DataFrame, covariates: pd.DataFrame | None = None, *, at: float | None = None
    ) -> pd.DataFrame:
        """Score prepared expression (samples x genes): `sample`, `score`, `probability`, `prediction`.

        Beyond two classes the score and probability are the predicted class's. A continuous target has only a
        score. Survival has the log hazard ratio, a `risk_group`, a `percentile`, and the `risk` by the time `at`.
        With `covariates`, coded as in training, all these are the joint model's, beside the `expression_score`.
        A `cohort_wide` signature gives the score alone.
        """
        own = self.scores(X)
        if at is not None:
            self._check_time(at)
        if self.cohort_wide:
            return prediction_table(X.index, own, None, self.classes, None)[["sample", "score"]]
        model: Signature | JointModel = self
        scores = own
        if covariates is not None:
            model = cast(JointModel, self.joint)
            scores = model.scores(covariates, own)
        probabilities = model.calibration.probabilities(scores) if model.calibration else None
        table = prediction_table(X.index, scores, probabilities, self.classes, model.threshold)
        if at is not None:
            table["risk"] = model.baseline.risk(scores, at) if model.baseline else table["probability"]
        if model.baseline:
            table = table.assign(**model.baseline.places(scores))
        return table if covariates is None or own.shape[1] > 1 else table.assign(expression_score=own[:, 0])

    def _check_time(self, at: float) -> None:
        if self.cohort_wide:
            raise SignatureError(
                "This signature scores patients against their cohort, and so gives no risk by the time `at`. Use the "
                "recalibrated signature that a validation on your platform gives."
            )
        if self.baseline is not None:
            check_time(at, self.baseline.follow_up, "the training cohort's", self.provenance.get("time_unit"))
        elif self.kind == "survival":
            raise SignatureError("This signature was saved without the risks that `at` needs. Run the analysis again.")
        elif at != self.provenance.get("horizon"):
            raise ArgumentError(
                f"`at` is {at!r}, but the signature predicts {self.classes[-1] if self.classes else 'a number'!r}, and "
                "no risk over time. Leave it out, or train on the follow-up times without a horizon."
            )

    def to_json(self) -> str:
        """The text of `signature.json`."""
        stored = {item.name: getattr(self, item.name) for item in fields(self)}
        stored |= vars(stored.pop("preparation"))
        stored["reference_probes"] = {}
        if (probes := self.preparation.probes) is not None:
            stored["probes"], own = [probes.get(gene, gene) for gene in self.genes], set(self.genes)
            stored["reference_probes"] = {gene: probes[gene] for gene in stored["reference"] if gene not in own}
        head = {"format_version": FORMAT_VERSION, "type": "Signature"}
        return json.dumps(head | stored, default=_plain, ensure_ascii=False)

    @classmethod
    def from_json(cls, text: str | bytes, *, name: str = "The signature") -> "Signature":
        """The inverse of `to_json`. `name` appears in error messages."""
        remedy = "Give the signature.json that `nickbio analyze` wrote."
        try:
            stored = dict(json.loads(text))
        except (ValueError, TypeError) as error:
            raise SignatureError(f"{name} is not a JSON object ({error}). {remedy}") from error
        check_format_version(version := stored.pop("format_version", None), name)
        if (kind := stored.pop("type", None)) != "Signature":
            raise SignatureError(f"{name} holds a result of the type {kind!r}, not a signature. {remedy}")
        try:
            for key in ("weights", "intercept", "center", "spread"):
                stored[key] = np.array(stored[key], dtype=np.float64)
            stored["calibration"] = with_arrays(Calibration, stored["calibration"])
            stored["baseline"] = with_arrays(Baseline, stored.get("baseline"))
            stored["joint"] = JointModel.from_stored(stored["joint"]) if stored.get("joint") else None
            stored["likeness"] = Likeness(**stored["likeness"]) if stored.get("likeness") else None
            if version == 1:
                stored |= _added_in_format_2(stored)
            if version < 3:
                stored["literal_values"] = True
            steps = {item.name: stored.pop(item.name) for item in fields(Preparation) if item.name in stored}
            if steps.get("probes") is not None:
                steps["probes"] = dict(zip(stored["genes"], steps["probes"], strict=True)) | stored["reference_probes"]
            del stored["reference_probes"]
            stored["preparation"] = Preparation(**steps)
            return cls(**stored)
        except (KeyError, TypeError, ValueError) as error:
            raise SignatureError(f"{name} is damaged ({type(error).__name__}: {error}). {remedy}") from error

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Signature":
        """Read a `signature.json`, or the one in an analysis folder."""
        path = Path(path) / "signature.json" if Path(path).is_dir() else Path(path)
        return cls.from_json(path.read_bytes(), name=str(path))

    def __repr__(self) -> str:
        return f"Signature({len(self.genes):,} genes, {' / '.join(self.classes) or self.kind})"


def _plain(part: object) -> object:
    return part.tolist() if isinstance(part, np.ndarray | np.generic) else vars(part)


def _added_in_format_2(stored: dict[str, Any]) -> dict[str, Any]:
    """The migration from format 1, wherever a signature is stored. The other new fields have defaults."""
    added: dict[str, Any] = {"reference_probes": {}, "exact_ids": True}
    if stored["calibration"]:
        # Format 1 called by the scores, which is calling against the probabilities at a score of 0.
        at_zero = stored["calibration"].probabilities(np.zeros((1, len(stored["intercept"]))))[0].tolist()
        added["threshold"] = at_zero[1] if len(at_zero) == 2 else at_zero
    return added


def prediction_table(
    samples: ArrayLike,
    scores: np.ndarray,
    probabilities: np.ndarray | None,
    classes: Sequence[str],
    threshold: float | list[float] | None,
) -> pd.DataFrame:
    """One row a sample; see `Signature.predict`. Without probabilities, the scores make the call."""
    table = pd.DataFrame({"sample": np.asarray(samples, dtype=object), "score": scores[:, 0]})
    if not len(classes):
        return table
    if probabilities is None:
        codes, probabilities = predicted_codes(scores), np.full((len(table), len(classes)), np.nan)
    elif len(classes) == 2:
        codes = (probabilities[:, 1] > threshold).astype(int)
    else:
        codes = (probabilities / np.asarray(threshold or 1)).argmax(axis=1)
    table["probability"] = probabilities[:, 1]
    if len(classes) > 2:
        table["score"], table["probability"] = scores[table.index, codes], probabilities[table.index, codes]
    return table.assign(prediction=np.array(classes, dtype=object)[codes])
