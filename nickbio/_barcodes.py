"""The barcodes of TCGA and TARGET, which spell out the patient, the tissue and the vial."""

import re
from collections.abc import Sequence
from typing import NamedTuple

# R turns the hyphens into points.
_BARCODE = re.compile(
    r"(TCGA[-._]\w\w[-._][A-Z\d]{4}|TARGET[-._]\d\d[-._][A-Z\d]{6})(?:[-._](\d\d)([A-Z]?)(?:[-._].*)?)?", re.IGNORECASE
)
# Also within a longer name, such as a file's.
TCGA_PATIENT = re.compile(r"TCGA[-._][A-Z\d]{2}[-._][A-Z\d]{4}(?![A-Z\d])", re.IGNORECASE)


class Barcode(NamedTuple):
    patient: str
    tissue: str
    """Two digits, or empty in a patient's own barcode."""
    vial: str

    @property
    def is_normal(self) -> bool:
        """10 to 19 are normal tissues, and 20 to 29 controls."""
        return self.tissue.startswith(("1", "2"))


def barcode(sample: str) -> Barcode | None:
    if match := _BARCODE.fullmatch(sample):
        patient, tissue, vial = (part.upper() for part in match.groups(""))
        return Barcode(re.sub("[._]", "-", patient), tissue, vial)
    return None


def match_barcodes(samples: Sequence[str], rows: Sequence[str]) -> list[int]:
    """For each sample the row of its vial, its tissue or its patient, or -1.

    A patient's row describes the tumour, so normal tissue does not get it. Where only the patient is
    known of a sample, it gets the row of the first tumour.
    """
    positions: dict[tuple[str, ...], int] = {}
    for code, row in sorted((code, row) for row, code in enumerate(map(barcode, rows)) if code):
        positions.setdefault(code, row)
        positions.setdefault(code[:2], row)
        if not code.is_normal:
            positions.setdefault(code[:1], row)

    def position(code: Barcode | None) -> int:
        if code is None:
            return -1
        keys = [code, code[:2], (code.patient, "", "") if code.tissue else code[:1]]
        return next((positions[key] for key in keys[: 2 if code.is_normal else 3] if key in positions), -1)

    return [position(barcode(sample)) for sample in samples]
