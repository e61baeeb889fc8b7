"""What was decided about the data, as records; and the words for each kind of note, in one file a stage."""

# A stored note may be of any kind.
from . import _evaluation, _instruments, _reading, _samples, _scoring, _validation, _values, _verbs  # noqa: F401
from ._note import KINDS, OWN_WORDS, UNRECORDED, Kind, Note, Spelling
from ._table import notes_of, notes_table

__all__ = ["KINDS", "OWN_WORDS", "UNRECORDED", "Kind", "Note", "Spelling", "notes_of", "notes_table"]
