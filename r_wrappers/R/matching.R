# Whatever has a value for each sample or gene is matched to the data by name. Only what has no names goes by position.

# In Python these name a column of the sample data. In R they may also hold its values.
column_arguments <- c(
  "target", "time", "groups", "batch", "cohort", "block", "library_size", "series", "color", "weights", "by"
)
sample_id_names <- "^(x|rownames|(sample|array|geo|gsm|run|barcode|cell|library|file)s?(id|name|accession)?|id|name)$"

match_to_data <- function(arguments, data) {
  names <- dimnames(data$expression)
  target <- arguments[["target"]]
  if (is_string(target) && inherits(data$samples[[target]], "Surv")) target <- data$samples[[target]]
  if (inherits(target, "Surv")) arguments[c("time", "target")] <- survival_columns(target, names)
  names_columns <- function(value) is.character(value) && !anyDuplicated(value) && all(value %in% names(data$samples))
  if (names_columns(arguments[["time"]])) arguments$time <- paste(arguments$time, collapse = ",")
  if (names_columns(arguments[["by"]])) arguments$by <- as.list(unname(arguments$by))
  for (name in intersect(c("weights", "mask_var", "design", "covariates"), names(arguments))) {
    arguments[[name]] <- match_table(arguments[[name]], names, name)
  }
  match_columns(arguments, names)
}

match_table <- function(value, names, what) {
  if (what == "covariates" && identical(class(value), "list") && !is.null(names(value))) {
    return(list2DF(Map(match_samples, value, list(names), names(value))))
  }
  if (length(dim(value)) != 2) {
    return(if (what == "mask_var" && is.logical(value)) match_genes(value, names, what) else value)
  }
  switch(what,
    weights = list(values = match_genes(t(match_samples(t(value), names, what)), names, what)),
    covariates = without_ids(match_samples(value, names, what), names),
    match_samples(value, names, what)
  )
}

without_ids <- function(table, names) {
  Filter(function(column) !identical(id_text(column), names[[2]]), as.data.frame(table))
}

match_columns <- function(arguments, names) {
  for (name in intersect(column_arguments, names(arguments))) {
    value <- arguments[[name]]
    if (is_setting(value)) next
    if (is.function(value)) fail("An object of class function cannot be passed as `", name, "`.")
    value <- match_samples(value, names, name)
    if (length(dim(value)) == 2) {
      value <- without_ids(value, names)
      if (length(value) != 1) fail("`", name, "` must be a vector or the name of a column, not a table.")
      value <- value[[1]]
    }
    arguments[[name]] <- NULL
    arguments$.columns[[name]] <- I(value)
  }
  arguments
}

is_setting <- function(value) is_string(value) || isFALSE(value) || isTRUE(value) || identical(class(value), "list")

survival_columns <- function(target, names) {
  if (attr(target, "type") != "right") fail("Only right-censored survival times can be the target.", kind = "target")
  times <- match_samples(unclass(target), names, "target")
  # As in coxph(), a sample without a time is left out, however many there are.
  times[!stats::complete.cases(times), ] <- NA
  list(times[, "time"], times[, "status"])
}

# Put a vector, or the rows of a table, in the order of the samples. `names` are the dimnames of the expression.
match_samples <- function(value, names, what) {
  if (methods::is(value, "DataFrame")) value <- plain_table(value)
  ids <- names[[2]]
  given <- sample_ids(value, ids)
  refuse <- function(...) fail("`", what, "` ", ..., kind = "sample")
  transposed <- "The matrix looks transposed: it must be genes x samples, so use t(x)."
  if (is.null(given)) {
    if (NROW(value) != length(ids)) {
      hint <- if (NROW(value) == length(names[[1]])) transposed else "Give one for each."
      refuse("has ", NROW(value), " values for ", length(ids), " samples (columns). ", hint)
    }
    return(take_rows(value, seq_along(ids)))
  }
  rows <- match_names(ids, given)
  if (anyNA(rows)) {
    refuse(
      "does not name each sample once. It lacks or repeats ", toString(ids[is.na(rows)], 60), ", and has ",
      toString(given, 60), ". ",
      if (all(given %in% names[[1]])) transposed else "Give it the samples' ids or, if it is in their order, no ids."
    )
  }
  take_rows(value, rows)
}

match_genes <- function(value, names, what) {
  given <- if (is.matrix(value)) rownames(value) else names(value)
  rows <- if (is.null(given) || identical(given, names[[1]])) seq_len(NROW(value)) else match_names(names[[1]], given)
  if (anyNA(rows) || length(rows) != length(names[[1]])) {
    fail(
      "`", what, "` must have a value for each of the ", length(names[[1]]), " genes, by name or in order.",
      kind = "gene"
    )
  }
  take_rows(value, rows)
}

take_rows <- function(value, rows) {
  if (length(dim(value)) == 2) `rownames<-`(value[rows, , drop = FALSE], NULL) else `dim<-`(unname(value[rows]), NULL)
}

# read.csv() rewrites the ids in a header, and drops the leading zeros of those in a column.
match_names <- function(ids, given) {
  for (spelling in list(identity, function(names) sub("^X?0*(?=[0-9])", "", make.names(trimws(names)), perl = TRUE))) {
    wanted <- spelling(ids)
    offered <- spelling(given)
    rows <- match(wanted, offered)
    rows[wanted %in% c(offered[duplicated(offered)], wanted[duplicated(wanted)])] <- NA
    if (!anyNA(rows)) break
  }
  rows
}

# The ids that a vector or table carries, or NULL if it has none.
sample_ids <- function(value, ids) {
  labels <- if (length(dim(value)) == 2) rownames(value) else names(value)
  fits <- function(given) !is.null(given) && !anyNA(match_names(ids, given))
  # Rows that R numbered keep their numbers when some are left out.
  numbered <- all(grepl("^[1-9][0-9]*$", labels)) && !is.unsorted(as.numeric(labels), strictly = TRUE)
  automatic <- is.data.frame(value) && .row_names_info(value) < 0
  columns <- if (is.data.frame(value)) id_columns(value, ids)
  candidates <- c(if (!automatic && !numbered) list(labels), columns, if (!automatic) list(labels))
  found <- Find(fits, candidates)
  if (!is.null(found)) found else if (length(columns)) columns[[1]] else if (!numbered) labels
}

id_columns <- function(table, ids) {
  table <- Filter(function(column) is.atomic(column) && is.null(dim(column)), table)
  called_ids <- grepl(sample_id_names, gsub("[^a-z]", "", tolower(names(table))))
  texts <- lapply(table, id_text)
  numeric <- vapply(table, is.numeric, TRUE)
  overlap <- vapply(texts, function(text) !all(is.na(match_names(ids, unique(text)))), TRUE)
  distinct <- !vapply(texts, anyDuplicated, 0)
  # Numbers may be a measurement, and text without a match anything, unless the column's name says otherwise.
  unname(c(texts[called_ids & (overlap | (distinct & !numeric))], texts[!called_ids & overlap & !numeric]))
}
