"""The notes on models and their figures."""

from ._note import Kind

INCOMPLETE_FOR_COX = Kind(
    "incomplete_for_cox",
    "The adjusted hazard ratio leaves out {n:#sample} with a missing covariate.",
    methods="The adjusted Cox model excluded {n:#sample} with a missing covariate.",
    weight="decision",
)
NO_HAZARD_RATIO = Kind(
    "no_hazard_ratio",
    "There is no hazard ratio for {terms:and}: such a term is constant, repeats the others, or separates the samples "
    "with an event from those without.",
    methods="No hazard ratio could be estimated for {terms:and}.",
    weight="decision",
)
RISKS_OF_OTHER_HORIZON = Kind(
    "risks_of_other_horizon",
    "No risks are predicted: the model gives that of an event by {trained:g}, and the horizon is {horizon:g}.",
    methods="",
    weight="decision",
)
RISKS_OF_UNKNOWN_UNIT = Kind(
    "risks_of_unknown_unit",
    "No risks are predicted: follow-up runs to {longest:g} here and to about {trained} in training, and may "
    "be in another unit.",
    methods="",
    option="time_unit",
    remedy="State the {option} of {whose}.",
    weight="warning",
)
RISKS_BEYOND_TRAINING = Kind(
    "risks_beyond_training",
    "No risks are predicted, because the training cohort was not followed so long.",
    methods="",
    weight="decision",
)
UNRECORDED_WARNING = Kind("unrecorded_warning", "{text}", methods="", weight="warning")
"""A warning stored in format 2, which kept the sentence alone."""
