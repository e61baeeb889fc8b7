"""The notes on how a validation treats follow-up."""

from ._note import Kind

UNIT_OF_TRAINING = Kind(
    "unit_of_training",
    "The times in {column!r} were taken to be in {unit}, as in training.",
    "Follow-up was taken to be in {unit}, as in training.",
    option="time_unit",
    remedy="{option} names another unit.",
    weight="decision",
    brief="The times were taken to be in {unit}.",
)
LOG_RANK_OF_FIRST = Kind("log_rank_of_first", "The log-rank test used the first sample of each of {n:,} patients.")
