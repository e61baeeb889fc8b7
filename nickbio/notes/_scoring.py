"""The notes on a signature that meets new data."""

from functools import partial

from ._note import Kind, decision

_warning = partial(Kind, weight="warning")

# Genes and values
_MERGED = "{n_features:,} probes or other ids gave {n_genes:,} genes, each "
MERGED_AS_TRAINED = Kind("merged_as_trained", _MERGED + "the {method} of its probes.")
PROBES_AS_TRAINED = Kind("probes_as_trained", _MERGED + "the probe chosen in training, or else its probes' mean.")
OTHER_IDS = Kind("other_ids", "{n:,} of the signature's genes were found under another kind of id or name.")
ZEROS_AS_MISSING = decision(
    "zeros_as_missing",
    "{n_zeros:,} zeros in {n:#sample}, such as {example!r}, count as missing values, since the training samples show "
    "that those genes are not 0 when they are measured.",
    "In {n:#sample}, {n_zeros:,} zeros of genes that were expressed in training were treated as missing.",
)
LOST_GENES = Kind(
    "lost_genes",
    "{n:,} of the signature's {n_genes:,} genes, with {share:.0%} of its weight, are missing and count as {filling}.",
    "Of the signature's {n_genes:,} genes, {n:,} ({share:.0%} of its weight) were missing and were set to {filling}.",
)
UNSCORED = _warning("unscored", "{n:#sample} of {n_samples:,} got no prediction, such as {example!r}. {reason}", "")
RELATIVE = Kind(
    "relative",
    "Each sample was taken relative to its reference genes, {genes:list}, so the amount of input does not count.",
    "Each sample's values were taken relative to the reference genes {genes:list}.",
)
OWN_PLATFORM_ONLY = decision(
    "own_platform_only",
    "Probabilities, calls and risks hold only on the platform that the signature was trained or recalibrated on. "
    "Another platform still needs recalibration, by a validation on samples with known outcomes.",
    "",
)
BASE_UNKNOWN = _warning(
    "base_unknown",
    "These values are in steps of log2, and the model was trained on log ratios or other small logarithms. If those "
    "had the base 10, every score is 3.3 times too far from the average until you recalibrate.",
    "",
)

OFFSETS_AND_VOOM = Kind(
    "offsets_and_voom", "Counts were normalised by the DGEList's offsets and weighted by voom (Law et al. 2014)."
)

# Harmonising
OTHER_PLATFORM = decision(
    "other_platform", "The genes' levels differ from training's as those of another platform do.", ""
)
SAME_PLATFORM = decision(
    "same_platform", "The genes' levels show no shift of platform, so each sample is scored as `predict` scores it.", ""
)
HARMONIZED = {
    "zscore": Kind(
        "rescaled", "Each gene was shifted and scaled to its mean and spread in training, without the outcomes."
    ),
    "center": Kind("recentred", "Each gene was shifted to its mean in training, without the outcomes."),
    "none": Kind("unharmonised", "The values were not harmonised with the training cohort."),
}
PUBLISHED_SUMS = {
    "zscore": Kind(
        "z_score_sum",
        "The score is the weighted sum of this cohort's z-scores. For coefficients that were fitted to the values "
        "themselves, set `harmonize` to 'none'.",
        "The score was the weighted sum of the genes' z-scores in this cohort.",
    ),
    "center": Kind("centred_sum", "The score is the weighted sum of the values, each less its gene's mean."),
    "none": Kind("value_sum", "The score is the sum of coefficient x value, without standardising the genes."),
}
LOGGED_FOR_SUM = decision(
    "logged_for_sum",
    "The coefficients were applied to log2 of the values. If they were fitted without logarithms, set `scale` to "
    "'log', which leaves the values as they are.",
    "The coefficients were applied to log2 values.",
)
RANKS_ONLY = _warning(
    "ranks_only",
    "Each gene was standardised within these samples, so a score only ranks a sample among them. No probability, call "
    "or risk is given, since none would hold for one patient.",
    "Each gene was standardised within the new samples.",
)

# The outcome
SCORE_STANDS_FOR = decision(
    "score_stands_for",
    "A high score of {signature} was taken to stand for {ours}.",
    brief="A high score of {signature} means {ours}.",
)
SAME_DIRECTION = decision(
    "same_direction",
    "{signature} scores {theirs}, and was taken to go with {ours}.",
    brief="In {signature}, {theirs} was matched with {ours}.",
)
REVERSED = decision(
    "reversed",
    "{signature} scores {theirs}, and was reversed to go with {ours}.",
    brief="{signature} was reversed to go with {ours}.",
)
OTHER_OUTCOME = decision(
    "other_outcome",
    "A high score stood for {theirs} in training, and here stands for {ours}.",
    brief="The model was trained for {theirs}.",
)
ABSENT_CLASSES = decision(
    "absent_classes",
    "No sample is {classes:or}, so the AUC is the mean over the other classes.",
    brief="No sample is {classes:or}.",
)

# Patients
REPEATED_PATIENTS = decision(
    "repeated_patients",
    "The {n:,} samples come from {n_patients:,} patients, told by {told_by:list}, and the intervals allow for that.",
    "The {n:,} samples came from {n_patients:,} patients, and the intervals allowed for that.",
    "groups=False",
    brief="The samples come from {n_patients:,} patients.",
)
NO_OVERLAP = Kind("no_overlap", "No sample matches a training patient.", "No sample matched a training patient.")
OVERLAP_UNCHECKED = decision(
    "overlap_unchecked", "Overlap with the training patients of {signature} could not be checked one by one."
)
OVERLAP_LEFT_OUT = decision(
    "overlap_left_out",
    "{n:,} samples match training patients, and were left out.",
    "We excluded {n:#sample} of training patients.",
)
DONORS_LEFT_OUT = decision("donors_left_out", "The same donors' other samples ({n:,}) were left out too.")
OVERLAP_KEPT = _warning(
    "overlap_kept",
    "{n:,} samples match training patients, and were scored all the same, which flatters the model.",
    "The cohort included {n:#sample} of training patients.",
)
LENDERS_PATIENTS = decision(
    "lenders_patients",
    "Left out {n:#sample} of patients that a borrowed signature was trained on; {n_left:,} remain.",
    "We excluded {n:#sample} of patients on whom a borrowed signature had been trained, which left {n_left:,}.",
    brief="Left out {n:#sample} that a borrowed signature was trained on.",
)
REMAINING_POSITIVES = Kind("remaining_positives", "Of those that remain, {n:,} are {positive!r}.")

_TOO_GOOD = ", so its scores here are far too good, and no validation."
_TRAINED = "{signature} was trained on this very data or part of it"
TRAINED_HERE = _warning("trained_here", _TRAINED + _TOO_GOOD)
BORROWED_HERE = _warning("borrowed_here", _TRAINED + ", or borrowed from a signature that was" + _TOO_GOOD)
TCGA_HERE = _warning(
    "tcga_here", "{signature} draws on the survival of TCGA's patients, and this data has their barcodes" + _TOO_GOOD
)
RECALIBRATED_HERE = _warning(
    "recalibrated_here", "{signature} was recalibrated on this very data or part of it" + _TOO_GOOD
)
MADE_FROM_HERE = _warning(
    "made_from_here",
    "{signature} follows the chance variation of this very data, and must have been made from it" + _TOO_GOOD,
)
