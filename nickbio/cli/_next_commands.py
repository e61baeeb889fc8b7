"""Commands that a result calls for, ready to paste."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING

from ..models import Signature
from ._console import say

if TYPE_CHECKING:
    from ..evaluation import Validation

_MUCH_WEIGHT = 0.2
_TRAINED_OPTIONS = ("target", "positive", "negative", "time", "time_unit", "horizon", "groups", "sensitivity")


def _command(*words: object) -> str:
    return "  " + shlex.join(["nickbio", *map(str, words)])


def _outcome_options(signature: Signature, names: tuple[str, ...]) -> list[str]:
    words = ["--continuous"] if signature.provenance.get("continuous") else []
    for name in names:
        if (value := signature.provenance.get(name)) is not None:
            words += [f"--{name.replace('_', '-')}", "none" if value is False and name == "groups" else str(value)]
    return words


def _training_again(signature: Signature, path: Path, genes: str, probes: str | None) -> str:
    from ..scoring._training_patients import SAVED_NAMES, stored_analysis

    folder = path if path.is_dir() else path.parent
    data = folder / "data.h5ad"
    has_data = data.is_file() and (path.is_dir() or path.name in SAVED_NAMES)
    words = _outcome_options(signature, _TRAINED_OPTIONS) or ["--target", "COLUMN"]
    if covariates := signature.provenance.get("covariates"):
        words += ["--covariates", ",".join(covariates)]
    if signature.reference_genes or path.name == "short_signature.json":
        words += ["--signature-size", str(len(signature.genes) - len(signature.reference_genes))]
    if signature.reference_genes:
        words += ["--reference-genes", str(len(signature.reference_genes))]
    if has_data and (analysis := stored_analysis(data)) and analysis.network_test is None:
        words += ["--network", "none"]
    words += ["--genes", genes, *(["--genes-probes", probes] if probes else [])]
    out = f"{folder.resolve()}-shared-genes" if has_data else "shared-genes"
    return _command("analyze", data.absolute() if has_data else "TRAINING_DATA", *words, "--out", out)


def say_next_commands(
    result: "Validation",
    signature: Signature,
    path: Path,
    *,
    source: str,
    probes: str | None,
    recalibrated: Path | None,
) -> None:
    """After the validation of the `signature` at `path` on the cohort in `source`."""
    # A published table of weights has no analysis to repeat.
    if result.weight_lost >= _MUCH_WEIGHT and signature.provenance.get("target"):
        say("To train on the genes that this cohort has, and then validate that model:")
        say(_training_again(signature, path, source, probes))
    if recalibrated is not None and result.recalibrated is not None and signature.reference_genes:
        say("The signature was recalibrated for this platform. To score its single patients:")
        say(
            _command(
                "predict", recalibrated, "PATIENT.csv", *(["--probes", probes] if probes else []), "--out", "score.csv"
            )
        )


def say_how_to_recalibrate(signature: Signature, path: Path, scale: str | None) -> None:
    words = _outcome_options(signature, ("target", "time", "time_unit", "horizon"))
    words += ["--scale", scale] if scale else []
    say(_command("validate", path, "COHORT.csv", "--samples", "OUTCOMES.csv", *words, "--out", "recalibrated"))
