"""The notes on the outcome, donors, batches and covariates."""

from ._note import Kind, decision

# The sample table
PRIMARY_DIAGNOSIS = decision(
    "primary_diagnosis",
    "The primary diagnosis was taken for {n:#case} with several.",
    "For {n:#case} with several diagnoses, we used the primary one.",
)

# The outcome
UNLABELLED = decision(
    "unlabelled",
    "Left out {n:#unlabelled sample}, with no value for {target!r}.",
    "We excluded {n:#sample} without an outcome.",
    brief="Left out {n:#unlabelled sample}.",
)
WITHOUT_EXPRESSION = decision(
    "without_expression",
    "Left out {n:#sample} without expression values.",
    "We excluded {n:#sample} without expression values.",
    brief="Left out {n:#sample} without expression.",
)
NORMAL_TISSUE = decision(
    "normal_tissue",
    "Left out {n:#sample} of normal tissue, whose {target!r} is the tumour's.",
    "We excluded {n:#sample} of normal tissue.",
    brief="Left out {n:#sample} of normal tissue.",
)
OTHER_LEVELS = decision(
    "other_levels",
    "Left out {n:#sample} of other levels: {sizes:counts}.",
    "We excluded {n:#sample} of other classes: {sizes:counts}.",
    brief="Left out {n:#sample} of other levels.",
)
POOLED_LEVELS = decision(
    "pooled_levels",
    "These levels were pooled as {name!r}: {sizes:counts}.",
    brief="The other levels were pooled as {name!r}.",
)
LETTER_CASE = decision("letter_case", "Levels of {target!r} that differ only in letter case were kept apart.", "")
TWO_CLASSES = decision(
    "two_classes",
    "The positive class is {positive!r} ({n_positive:#sample}), against {negative!r} ({n_negative:,}).",
    "The positive class was {positive!r} ({n_positive:#sample}), and the negative {negative!r} ({n_negative:,}).",
    brief="The positive class is {positive!r} ({n_positive:#sample}), against {negative!r} ({n_negative:,}).",
)
MANY_CLASSES = Kind(
    "many_classes",
    "There are {n} classes, each scored against the rest: {sizes:counts}.",
    "Each of {n} classes was scored against the rest: {sizes:counts}.",
    brief="Each of {n} classes is scored against the rest.",
)
UNTIMED = decision(
    "untimed",
    "Left out {n:#sample} without a time, such as {example!r}.",
    "We excluded {n:#sample} without a follow-up time.",
    brief="Left out {n:#sample} without a time.",
)
OUTLASTED = decision(
    "outlasted",
    "Censored {n:#sample} whose time is only a lower bound, such as {example!r}.",
    "We censored {n:#sample} whose time was only a lower bound.",
)
EVENT = decision(
    "event",
    "The event is {level!r} ({n_events:#sample}); {n_censored:,} are censored.",
    "Follow-up ended in an event for {n_events:#sample}, and was censored for {n_censored:,}.",
    brief="The event is {level!r} ({n_events:#sample}); {n_censored:,} are censored.",
)
HORIZON = Kind(
    "horizon",
    "The positive class is {positive!r} ({n_positive:#sample}), against {n_negative:,} without.",
    "The positive class was {positive!r} ({n_positive:#sample}), against {n_negative:,} without.",
    brief="The positive class is {positive!r} ({n_positive:#sample}).",
)
CENSORED_EARLY = Kind("censored_early", "These were weighted to stand in for the {n:#sample} censored earlier.")
RENAMED_LEVELS = decision(
    "renamed_levels",
    "The levels {levels:and} of {target!r} were read as those of the first cohort: {first:and}.",
    brief="{levels:and} were read as {first:and}.",
)
LONGEST_FOLLOW_UP = Kind("longest_follow_up", "Follow-up runs to {time:g}.", "")

# Donors
_ONE_FOLD = "Samples with the same {column!r} stayed in one fold ({evidence[n_groups]:#group})."
_KEPT_TOGETHER = "Samples with the same {column!r} stayed in one fold."
GIVEN_DONORS = Kind("given_donors", _ONE_FOLD, option="groups=False", brief=_KEPT_TOGETHER)
NAMED_DONORS = decision(
    "named_donors", _ONE_FOLD + " That reads as a donor's id.", _ONE_FOLD, "groups=False", brief=_KEPT_TOGETHER
)
ALIKE_DONORS = decision(
    "alike_donors",
    _ONE_FOLD + " They resemble one another as a donor's do.",
    _ONE_FOLD,
    "groups=False",
    brief=_KEPT_TOGETHER,
)
REPEATS = decision(
    "repeats",
    "{evidence[n_samples]:,} samples look like repeats of one another, such as {examples:and}, and were never split "
    "between training and testing.",
    "Near-identical profiles ({evidence[n_samples]:,} samples) were kept in the same fold.",
    "groups=False",
    brief="{evidence[n_samples]:,} samples look like repeats, and stayed in one fold.",
)
COHORT_DONORS = decision("cohort_donors", "Samples with the same {column!r} count as one donor.")

# Batches
_WITHIN = "tracked the {tracked} (p = {p:.2g}), so the {metric} was computed within its levels."
BALANCED_BATCH = Kind(
    "balanced_batch",
    "The batch {column!r} does not clearly track the outcome.",
    "The batch {column!r} was not clearly associated with the outcome.",
)
TRACKING_BATCH = decision(
    "tracking_batch",
    "The batch {column!r} tracks the {tracked} (p = {p:.2g}), so the {metric} and the verdict compare samples within "
    "a batch only.",
    "The batch {column!r} " + _WITHIN,
    "batch=False",
    brief="The batch {column!r} tracks the {tracked}.",
)
LIKELY_BATCH = decision(
    "likely_batch",
    "The column {column!r} tracks the {tracked} (p = {p:.2g}) and its levels differ in expression, as batches do, so "
    "the {metric} and the verdict compare samples within its levels only.",
    "The variable {column!r} was associated with expression and " + _WITHIN,
    "biology={column!r}",
    remedy="If it is biology, say so with {option}.",
    brief="{column!r} tracks the {tracked} and may be a batch; if it is biology, use {option}.",
)
MINOR_COLUMN = Kind(
    "minor_column", "The column {column!r} explains little of the score.", "", option="biology={column!r}"
)
FINER_OUTCOME = decision(
    "finer_outcome",
    "Each level of {column!r} has its own outcome, so it was read as a finer coding of the outcome.",
    "",
    "batch={column!r}",
    remedy="If it names batches or donors, the study cannot tell them from the outcome.",
    weight="warning",
)
BIOLOGY = Kind("biology", "The column {column!r} was taken as biology, and nothing is adjusted for it.", "")

# Covariates
SEPARATING_LEVEL = decision(
    "separating_level",
    "The covariate {name!r} partly separates the classes: all {n:,} samples with {level!r} are {outcome!r}. Only the "
    "penalty keeps its weight finite.",
)
FAR_COVARIATE = decision(
    "far_covariate",
    "The covariate {name!r} lies far outside its training values, which average {mean:.3g}, for {n:#sample}, such as "
    "{example!r} ({value:g}), and was used as it is.",
    "The covariate {name!r} lay far outside its training values in {n:#sample}.",
)
RARE_LEVEL = decision(
    "rare_level",
    "The covariate {name!r} has a level that was rare or absent in training for {n:#sample}, such as {example!r}, and "
    "there counts as its training mean.",
    "In {n:#sample}, a level of {name!r} that was rare or absent in training was replaced by the training mean.",
)
MISSING_COVARIATE = decision(
    "missing_covariate",
    "The covariate {name!r} is missing for {n:#sample}, such as {example!r}, and there counts as its training mean.",
    "In {n:#sample}, a missing {name!r} was replaced by the training mean.",
)
