"""The notes on how a validation treats follow-up and several cohorts."""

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
COUNTED_ONCE = Kind(
    "counted_once",
    "By their expression, {n:#sample} of {cohort!r} belong to patients of {first!r}, and were counted there only.",
    weight="decision",
    brief="{cohort!r} is scored without {n:#sample} shared with {first!r}.",
)
SHARED_UNCHECKED = Kind(
    "shared_unchecked",
    "The cohorts {cohorts:and} have too few genes in common to show whether they share patients.",
    weight="decision",
    brief="Too few genes are measured to find patients whom the cohorts share.",
)
OTHER_HORIZONS = Kind(
    "other_horizons",
    "The cohorts were judged at different horizons, {horizons:list}, so the pooled figure mixes them.",
    weight="warning",
)
CONVERTED_TIMES = Kind("converted_times", "Follow-up was converted from {unit} to {shared}.")
