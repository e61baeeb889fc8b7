"""Options and functions as an R user types them."""

import re

import pandas as pd
from anndata import AnnData

from ..get._steps import STEPS_KEY, recorded_notes, steps
from ..notes import Note, notes_of

_CONSTANTS = {"True": "TRUE", "False": "FALSE", "None": "NULL"}
_TOKENS = re.compile(r"""(["'])(?:\\.|.)*?\1|\w+|[=\[\]]""")
_SIGNS = {"=": " = ", "[": "c(", "]": ")"}
_CODE = re.compile(r"`(\w+=[^`]+|True|False|None)`")
_FUNCTION = re.compile(r"`(?:nb\.|nickbio\.)?(pl|pp|tl|io|datasets)\.(\w+)`")


def in_r(option: str) -> str:
    """`groups=False` is `groups = FALSE`. Text in quotes is the user's, and stays."""
    spelt = _CONSTANTS | _SIGNS
    option = "network=False" if option == "network_key=False" else option
    return f"`{_TOKENS.sub(lambda token: spelt.get(token[0], token[0]), option)}`"


def in_r_terms(message: str) -> str:
    """For errors and warnings, which have no record and name options and functions in backticks."""
    message = _CODE.sub(lambda found: in_r(found[1]), message)
    return _FUNCTION.sub(lambda found: f"nick_{'plot_' if found[1] == 'pl' else ''}{found[2]}()", message)


def _words(note: Note) -> str:
    return in_r_terms(note.words(in_r))


def notes_in_r(table: pd.DataFrame) -> pd.DataFrame:
    """A result's notes, worded afresh from their records."""
    notes = notes_of(table)
    options = [in_r(note.option).strip("`") for note in notes]
    return table.assign(note=[_words(note) for note in notes], option=options).astype(object)


def word_steps_in_r(adata: AnnData) -> None:
    """The same for the history of the data."""
    if STEPS_KEY in adata.uns:
        history = steps(adata)
        by_step = map(recorded_notes, history["detail"], history["notes"])
        history["detail"] = [" ".join(map(_words, notes)) for notes in by_step]
        adata.uns[STEPS_KEY] = history
