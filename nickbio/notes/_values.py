"""The notes on preparing values and matching genes and networks."""

from ._note import Kind

_AT_ONE_DEPTH = "The counts became expected log2 counts at one common depth, so that depth leaves no trace."


def _scale(name: str, text: str) -> Kind:
    return Kind(f"scale_{name}", text, weight="decision")


SCALES = {
    "log": _scale("log", "The values were taken to be on a log scale, and were used as they are."),
    "linear": _scale("linear", "The values were taken to be linear intensities, and were transformed to log2."),
    "abundance": _scale(
        "abundance",
        "The values were taken to be linear abundances with zeros, such as TPM, and were transformed to log2(x + 1).",
    ),
    "counts": _scale("counts", "The values were taken to be counts."),
    "ct": _scale("ct", "The values were taken to be Ct values, and became 40 - Ct, with the undetected lowest."),
    "ranks": _scale("ranks", "Only the order of the values within each sample was used."),
}
NORMALIZATIONS = {
    "median_ratio": Kind(
        "median_ratio", f"{_AT_ONE_DEPTH} A sample's depth is its median ratio to the well-counted genes' means."
    ),
    "library": Kind("library_size", f"{_AT_ONE_DEPTH} A sample's depth is its total count."),
    "ranks": Kind("ranked", "Each value became its gene's rank within the sample, from 0 to 1."),
}
LOG_CPM = Kind(
    "log_cpm",
    "They became log2(CPM + 1), and are kept in the layer {layer!r}.",
    methods="They were transformed to log2(counts per million + 1).",
)
NOT_POSITIVE = Kind("not_positive", "{n:#value} of 0 or less became missing.", weight="decision")
FLOORED = Kind(
    "floored",
    "Intensities below 0 ({n:,}) are the lowest, as a subtracted background leaves them. All below 1 became 1.",
    weight="decision",
)
LOGGED_COUNTS = Kind(
    "logged_counts",
    "The values were log2(count + 1), which still holds the sequencing depth, and were turned back into counts.",
    weight="decision",
)
LENGTH_SCALED = Kind(
    "length_scaled",
    "The counts were scaled to each gene's mean effective length, so that a change of isoform is no change of level.",
)
NO_LENGTHS = Kind(
    "no_lengths",
    "The model's counts were scaled by length, and these come without lengths, so a change of isoform can move a "
    "score. Give the files of Salmon, kallisto or RSEM if you have them.",
    weight="decision",
)
IMPOSSIBLE = Kind(
    "impossible_values",
    "Treated as missing, being impossible among {scale}: {value:g} for {gene!r} in sample {sample!r}.",
    methods="Values that were impossible among {scale} ({n:,}) were treated as missing.",
    weight="decision",
    brief="Impossible values, such as {value:g} for {gene!r}, were treated as missing.",
)
ALSO_IMPOSSIBLE = Kind("also_impossible", "The same holds for {n:#other value}, of {genes:and}.", methods="")
IMPUTED = Kind(
    "imputed",
    "{n_genes:,} genes with more than {share:.0%} missing were left out, and {n_values:,} missing values were filled "
    "in with the gene's mean.",
)

RESTRICTED = Kind(
    "on_platform",
    "Only the {n:,} of {n_genes:,} genes that the other platform measures are used.",
    "The analysis was restricted to the {n:,} of {n_genes:,} genes that the intended platform measures.",
    weight="decision",
    brief="Restricted to {n:,} of {n_genes:,} genes.",
)

_COLLAPSED = "{n_used:,} of {n_probes:,} probes gave {n_genes:,} genes, each "
COLLAPSED = {
    "mean": Kind("probes_mean", _COLLAPSED + "the mean of its probes."),
    "median": Kind("probes_median", _COLLAPSED + "the median of its probes."),
    "sum": Kind("probes_sum", _COLLAPSED + "the sum of its probes."),
    "max_mean": Kind("probes_max_mean", _COLLAPSED + "its probe with the highest mean."),
    "max_variance": Kind("probes_max_variance", _COLLAPSED + "its probe with the highest variance."),
}
PROBES_UNLISTED = Kind("probes_unlisted", "Left out {n:#probe} that the probe table does not list.", methods="")
PROBES_WITHOUT_GENE = Kind("probes_without_gene", "Left out {n:#probe} without a gene.", methods="")
PROBES_AMBIGUOUS = Kind(
    "probes_ambiguous",
    "Left out {n:#probe} with several genes.",
    methods="Probes that match several genes ({n:,}) were left out.",
)
IDS_REPEAT = Kind("ids_repeat", "Ids repeat: {n_features:,} features were merged into {n_genes:,} genes ({method}).")
TRANSLATED = Kind("ids_translated", "{n_matched:,} of {n_ids:,} ids matched, giving {n_genes:,} {kind}.")
UNTRANSLATED = Kind("ids_untranslated", "{n:,} have no translation, such as {ids:list}.", methods="")
IDS_AMBIGUOUS = Kind(
    "ids_ambiguous",
    "{n:,} have several, and are left out.",
    methods="Ids with several translations ({n:,}) were left out.",
)

_MATCHED = (
    "has {n_nodes:,} genes and {n_edges:,} edges. It names {n_named:,} of the {n_genes:,} measured genes, with "
    "{n_kept:,} edges among them."
)
_COVERED = "covered {n_named:,} of the {n_genes:,} measured genes, with {n_kept:,} edges among them."
NETWORK_MATCHED = Kind("network_matched", "The network " + _MATCHED, methods="The network " + _COVERED)
NAMED_NETWORK_MATCHED = Kind(
    "named_network_matched", "The network {key!r} " + _MATCHED, methods="The network {key!r} " + _COVERED
)
NETWORK_TRANSLATED = Kind(
    "network_translated", "Of those genes, {n:,} were translated from its {theirs} to the data's {ours}."
)
NETWORK_RENAMED = Kind("network_renamed", "Of those genes, {n:,} were translated from other names.")

_SUMMED = "of {n_cells:,} cells were summed by {by:list} into {n_samples:,} samples of {least:,} to {most:,} cells."
SUMMED = Kind("cells_summed", "The {what} " + _SUMMED)
SUMMED_FROM = Kind("cells_summed_from", "The {what} in {place} " + _SUMMED, methods="The {what} " + _SUMMED)
LOGS_UNDONE = Kind("logs_undone", "They were summed with their logarithm undone.", weight="decision")
CELLS_UNLABELLED = Kind("cells_unlabelled", "Left out {n:#cell} that have no label.", weight="decision")
CELLS_TOO_FEW = Kind(
    "cells_too_few", "Left out {n:#cell} that have no label, or are in groups of under {least}.", weight="decision"
)
