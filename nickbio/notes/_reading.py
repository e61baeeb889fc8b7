"""The notes on reading files and downloads."""

from ._note import Kind


def _log(name: str, text: str) -> Kind:
    """A note on the files alone, which a paper's methods leave out."""
    return Kind(name, text, methods="")


def _decided(name: str, text: str, methods: str = "") -> Kind:
    return Kind(name, text, methods, weight="decision")


READ = _log("read", "Read {n_samples:#sample} and {n_features:,} features from {layout}.")
ORIENTED = Kind(
    "oriented",
    "It has {rows} in rows ({reason}).",
    methods="",
    option="orientation={other!r}",
    remedy="{option} reads it the other way round.",
)
LONG_COLUMNS = _log("long_columns", "It has genes in {gene!r}, samples in {sample!r} and values in {value!r}.")
COLUMN_READ = Kind(
    "column_read", "The values are those of the column {columns:or}.", "Expression was {tool}'s column {columns:or}."
)
DESCRIBING = _decided("describing", "Taken as describing the {subject}, not as expression: {names:list}.")
TOTALS = _log("totals", "Left out the totals {names:list}.")
COLUMNS_UNUSED = _log("columns_unused", "Left out the columns {names:list}.")
FEATURES_UNNAMED = _decided("features_unnamed", "Left out {n:#feature} without an id.")
OTHER_FEATURES = _decided("other_features", "Left out {n:#feature} of the kinds {kinds:list}.")
PAIRS_MISSING = _log("pairs_missing", "{n:,} pairs of gene and sample have no value, and are missing.")
FILES_PASSED_OVER = _decided("files_passed_over", "Passed over, being laid out otherwise: {names:list}.")
TRANSCRIPTS_SUMMED = Kind("transcripts_summed", "The counts of {n:,} transcripts were summed for each gene.")
TRANSCRIPTS = _log("transcripts", "The features are transcripts; a probe table of their genes would sum them.")
DECOYS = _decided(
    "decoys",
    "Left out {n:,} decoys, contaminants and proteins identified only by a site.",
    "Decoys, contaminants and proteins identified only by a site ({n:,}) were excluded.",
)
ZEROS_MISSING = _decided(
    "zeros_missing", "{n:,} intensities of 0 are missing values.", "Intensities of 0 were treated as missing."
)
DATES_RESTORED = _decided("dates_restored", "{n} symbols that had become dates were restored: {symbols:list}.")
EMPTY_Y_COPIES = _log("empty_y_copies", "Left out {n} empty _PAR_Y copies of genes.")

JOINED = _log("joined", "{n} of {n_samples} samples are in the sample table.")
JOINED_BY = _log("joined_by", "Joined by the column {column!r}.")
JOINED_BY_POSITION = _log("joined_by_position", "The CLS file describes the samples by their position.")
JOINED_BY_SHEET = _log("joined_by_sheet", "GDC's sample sheet names {n} of the {n_files} files.")
JOINED_BY_BARCODE = _decided(
    "joined_by_barcode", "{n} were matched by barcode; normal tissue never takes its patient's row."
)
ROWS_MERGED = _decided("rows_merged", "{n} rows repeat an id and were merged.")
CELLS_DIFFER = _decided("cells_differ", "Cells that differ among them are left empty, in {columns:list}.")
RESPELT = _decided("respelt", "{n} ids are spelt differently there, such as {example}.")
NOT_JOINED = _decided("not_joined", "{n} are not, and stay unlabelled: {samples:list}.")
ROWS_UNUSED = _log("rows_unused", "{n} rows of the table have no expression: {samples:list}.")

READ_GEO = Kind(
    "read_geo",
    "Read {n_samples} samples and {n_features:,} features of {study} on the platform {platform}.",
    methods="The data were those of {study} in GEO, on the platform {platform}.",
)
COHORT = Kind("public_cohort", "{title}. The outcome is {outcome}.")
EXAMPLE = Kind(
    "example",
    "Breast tumours of Bild et al. (2006), GSE3143, with the STRING network (CC BY 4.0).",
    methods="The data were the breast tumours of Bild et al. (2006; GSE3143).",
)
