"""The notes on making a study, on validation, and on differential tests."""

from ._note import Kind

PATCHY_GENES = Kind(
    "patchy_genes",
    "Left out {n:#gene} with more than {limit:.0%} of the values missing.",
    methods="Genes with more than {limit:.0%} of their values missing were excluded (n = {n:,}).",
    weight="decision",
)
FILLED_IN_STUDY = Kind("filled_in_study", "{n:,} missing values were filled in with the gene's mean.")
MOST_VARIABLE = Kind("most_variable", "The {n:,} most variable of {n_genes:,} genes were kept.")
LINKED_GENES = Kind(
    "linked_genes", "Of the {n_genes:,} genes used, {n_linked:,} are linked, by {n_edges:,} edges.", methods=""
)
BUILT_IN_NETWORK = Kind(
    "built_in_network",
    "No network was given, so the built-in {name} was used. It names {n_named:,} of the {n_genes:,} genes.",
    methods="The network was the human {name} (Szklarczyk et al.) at a combined score of at least 800, which named "
    "{n_named:,} of the {n_genes:,} genes.",
    option="network_key=False",
    weight="decision",
)
BY_ORTHOLOGUES = Kind("by_orthologues", "Mouse genes took the place of their human orthologues in the network.")
UNKNOWN_FEATURES = Kind(
    "unknown_features",
    "No network was used: the built-in STRING links too few of these features, such as {examples:and}.",
    methods="No gene network was used.",
    weight="decision",
)
NO_NETWORK = Kind("no_network", "No network was used, as asked.", methods="No gene network was used.")
NO_PATHWAYS = Kind(
    "no_pathways",
    "No pathway was tested: the built-in ones hold too few of these features, such as {examples:and}.",
    methods="",
)
WITHIN_COHORTS = Kind(
    "standardised_within_cohorts", "Each gene was standardised within each cohort, without the outcomes."
)

SCORED_WITHOUT_COVARIATES = Kind(
    "scored_without_covariates",
    "These scores use expression alone. For the joint model, the sample table needs {names:and}.",
    methods="",
    weight="decision",
)
SCORED_WITH_COVARIATES = Kind(
    "scored_with_covariates", "These scores are the joint model's, of {names:and} and expression."
)
JOINT_LACKS_COVARIATES = Kind(
    "joint_lacks_covariates", "The joint model was not validated: this cohort lacks {names:and}.", weight="decision"
)
JOINT_UNFIT_COVARIATES = Kind(
    "joint_unfit_covariates",
    "The joint model was not validated. {error}",
    methods="The joint model was not validated, since the covariates were not recorded as in training.",
    weight="warning",
)
UNADJUSTED_ABSENT = Kind(
    "unadjusted_absent", "This cohort lacks training's {names:and}, so nothing is adjusted for that.", weight="decision"
)
UNADJUSTED_UNFIT = Kind(
    "unadjusted_unfit",
    "Nothing is adjusted for training's {name!r}. {error}",
    methods="The estimates were not adjusted for {name!r}.",
    weight="decision",
)
NOT_RECALIBRATED = Kind(
    "not_recalibrated",
    "The signature was not recalibrated, since it does not clearly rank these patients by their risk.",
    methods="",
    weight="decision",
)
SPLIT_AT_MEDIAN = Kind(
    "split_at_median",
    "The signature has no cut-off of its own, so the risk groups split this cohort at its median.",
    weight="decision",
)

INCOMPLETE_DESIGN = Kind(
    "incomplete_design",
    "Left out {n:#sample} with a missing value in the design.",
    methods="Samples with a missing value in the design were excluded (n = {n:,}).",
    weight="decision",
)
PAIRED_TEST = Kind(
    "paired_test",
    "The conditions were compared within each level of {column!r}.",
    option="groups=False",
    weight="decision",
)
MERGED_SAMPLES = Kind(
    "merged_samples",
    "Samples of one condition with the same {column!r} were merged: {n_samples:,} into {n_merged:,}.",
    option="groups=False",
    weight="decision",
)
ENOUGH_READS = Kind("enough_reads", "Of {n_genes:,} genes, {n:,} had enough reads to be tested.")
TMM_AND_VOOM = Kind(
    "tmm_and_voom", "Counts were normalised by TMM (Robinson and Oshlack 2010) and weighted by voom (Law et al. 2014)."
)
SIZES_AND_VOOM = Kind(
    "sizes_and_voom", "Counts were normalised by the given library sizes and weighted by voom (Law et al. 2014)."
)
TEST_ADJUSTED = Kind("test_adjusted", "The test is adjusted for {column!r}.", weight="decision")
TEST_ADJUSTED_UNEXPLAINED = Kind(
    "test_adjusted_unexplained",
    TEST_ADJUSTED.text,
    option="biology={column!r}",
    remedy="If it is biology and no batch, say so with {option}.",
    weight="decision",
)
