# What a verb changed is written into the user's own container, so that all else in it stays as it was.

like <- function(data, x, logged = FALSE) {
  class <- if (inherits(x, "nick_data")) "nick_data" else container_class(x)
  before <- name_data(unpack_data(x))
  if (logged) data <- as_logcounts(data, before)
  if (is.null(class)) {
    return(data)
  }
  rows <- positions(rownames(data), rownames(before$expression))
  new_rows <- is.null(rows)
  columns <- positions(colnames(data), colnames(before$expression))
  if (new_rows) rows <- rep(1, nrow(data))
  before <- structure(before, class = "nick_data")[rows, columns]
  if (!identical(columns, seq_len(ncol(x)))) x <- x[, columns]
  if (new_rows) x <- with_new_rows(x, class, data) else if (!identical(rows, seq_len(nrow(x)))) x <- x[rows, ]
  changes <- list(
    assays = changed(all_assays(data), if (!new_rows) all_assays(before)),
    samples = changed(data$samples, decode(encode(before$samples))),
    genes = changed(data$genes, if (!new_rows) decode(encode(before$genes))),
    networks = changed(data$networks, if (!new_rows) before$networks),
    embeddings = changed(data$embeddings, before$embeddings)
  )
  switch(class,
    nick_data = update_data(x, data, changes),
    ExpressionSet = update_expression_set(x, data, changes),
    SummarizedExperiment = ,
    SingleCellExperiment = update_experiment(x, data, changes),
    update_list(x, class, data, changes)
  )
}

# Bioconductor leaves an assay as it is, and puts its logarithms beside it.
as_logcounts <- function(data, before) {
  name <- data$notes$X_name
  if (!is.null(name) && name != "logcounts" && !same(data$expression, before$expression)) {
    data$notes$X_name <- "logcounts"
    data$layers$logcounts <- NULL
    if (is.null(data$layers[[name]]) && identical(rownames(data), rownames(before$expression))) {
      data$layers[[name]] <- all_assays(before)[[name]]
    }
  }
  data
}

positions <- function(names, among) {
  if (identical(names, among)) {
    seq_along(names)
  } else if (!anyDuplicated(among) && all(names %in% among)) {
    match(names, among)
  }
}

main_name <- function(data) if (is.null(data$notes$X_name)) ".main" else data$notes$X_name

all_assays <- function(data) c(stats::setNames(list(data$expression), main_name(data)), data$layers)

changed <- function(new, old) {
  new <- as.list(new)
  new[!vapply(names(new), function(name) same(new[[name]], old[[name]]), TRUE)]
}

# Whether the content is the same: on the way to Python and back, whole numbers may become doubles and text a factor.
same <- function(new, old) {
  if (is.null(old) || !identical(dim(new), dim(old))) {
    return(FALSE)
  }
  if (isS4(new) || isS4(old)) {
    return(!any(new != old, na.rm = TRUE) && !any(is.na(new) != is.na(old)))
  }
  new <- as.vector(new)
  old <- as.vector(old)
  identical(is.na(new), is.na(old)) && all(new == old, na.rm = TRUE)
}

extras <- function(data, parts = c("networks", "embeddings", "notes")) {
  data$notes$X_name <- NULL
  unclass(data)[parts]
}

with_columns <- function(table, columns) {
  for (name in names(columns)) table[[name]] <- columns[[name]]
  table
}

# Keep all that belongs to the samples and the experiment, with the rows of `data` and nothing yet in them.
with_new_rows <- function(x, class, data) {
  ids <- rownames(data)
  if (class == "nick_data") {
    x[c("layers", "networks")] <- list(list())
    x$genes <- data$genes[0]
  } else if (class == "ExpressionSet") {
    x@assayData <- Biobase::assayDataNew(Biobase::storageMode(x), exprs = as.matrix(data$expression))
    x@featureData <- Biobase::annotatedDataFrameFrom(as.matrix(data$expression), byrow = TRUE)
    x@annotation <- character()
  } else if (class %in% container_classes) {
    kept <- intersect(assay_names(x), names(all_assays(data)))
    SummarizedExperiment::assays(x) <- stats::setNames(as.list(SummarizedExperiment::assays(x)), assay_names(x))[kept]
    if (class == "SingleCellExperiment") SingleCellExperiment::rowPairs(x) <- list()
    x <- x[rep(1, length(ids)), ]
    if (methods::is(x, "RangedSummarizedExperiment")) {
      blank <- SummarizedExperiment::SummarizedExperiment(matrix(0, length(ids)))
      blank <- methods::as(blank, "RangedSummarizedExperiment")
      SummarizedExperiment::rowRanges(x) <- SummarizedExperiment::rowRanges(blank)
    }
    SummarizedExperiment::rowData(x) <- NULL
    rownames(x) <- ids
  } else {
    # edgeR's dispersions and limma's backgrounds have a value for each of the old rows.
    stale <- vapply(names(x), function(part) NROW(x[[part]]) == nrow(x), TRUE)
    x[[list_containers[[class]][1]]] <- data$expression
    for (part in setdiff(c(names(which(stale)), "other"), c(list_containers[[class]], "design"))) x[[part]] <- NULL
  }
  x
}

# Keep all that belongs to the genes and the experiment.
with_new_columns <- function(data, x) {
  class <- container_class(x)
  if (!isTRUE(class %in% container_classes)) {
    return(data)
  }
  packed <- pack_data(data, class)
  if (class == "ExpressionSet") {
    x@experimentData@other$nickbio <- extras(data)
    for (slot in c("featureData", "annotation", "experimentData")) methods::slot(packed, slot) <- methods::slot(x, slot)
    return(packed)
  }
  S4Vectors::metadata(x)$nickbio <- S4Vectors::metadata(packed)$nickbio
  S4Vectors::metadata(packed) <- S4Vectors::metadata(x)
  if (methods::is(x, "RangedSummarizedExperiment")) {
    SummarizedExperiment::rowRanges(packed) <- SummarizedExperiment::rowRanges(x)
  }
  SummarizedExperiment::rowData(packed) <- SummarizedExperiment::rowData(x)
  packed
}

update_data <- function(x, data, changes) {
  if (main_name(data) %in% names(changes$assays)) x$expression <- data$expression
  x$layers <- with_columns(x$layers, changes$assays)
  x$layers[[main_name(data)]] <- NULL
  for (name in setdiff(names(data$layers), names(x$layers))) x$layers[[name]] <- data$layers[[name]]
  for (part in c("samples", "genes", "networks", "embeddings")) x[[part]] <- with_columns(x[[part]], changes[[part]])
  x$notes <- data$notes
  x
}

update_expression_set <- function(x, data, changes) {
  if (length(changes$assays)) {
    names(changes$assays)[names(changes$assays) == main_name(data)] <- "exprs"
    # A new store, since the old one may be an environment that the caller's object shares.
    assays <- with_columns(as.list(Biobase::assayData(x)), lapply(changes$assays, as.matrix))
    x@assayData <- do.call(Biobase::assayDataNew, c(Biobase::storageMode(x), assays))
  }
  for (name in names(changes$samples)) Biobase::phenoData(x)[[name]] <- changes$samples[[name]]
  for (name in names(changes$genes)) Biobase::featureData(x)[[name]] <- changes$genes[[name]]
  x@experimentData@other$nickbio <- extras(data)
  x
}

update_experiment <- function(x, data, changes) {
  for (name in names(changes$assays)) {
    at <- if (name %in% assay_names(x)) match(name, assay_names(x)) else name
    SummarizedExperiment::assay(x, at, withDimnames = FALSE) <- changes$assays[[name]]
  }
  for (name in names(changes$samples)) x[[name]] <- changes$samples[[name]]
  for (name in names(changes$genes)) SummarizedExperiment::rowData(x)[[name]] <- changes$genes[[name]]
  kept <- extras(data)
  if (methods::is(x, "SingleCellExperiment")) {
    kept <- extras(data, "notes")
    for (name in names(changes$networks)) {
      SingleCellExperiment::rowPair(x, name) <- `dimnames<-`(changes$networks[[name]], list(NULL, NULL))
    }
    for (name in names(changes$embeddings)) SingleCellExperiment::reducedDim(x, name) <- changes$embeddings[[name]]
  }
  if ("logcounts" %in% names(data$layers)) kept$main_assay <- main_name(data)
  S4Vectors::metadata(x)$nickbio <- kept
  x
}

update_list <- function(x, class, data, changes) {
  parts <- list_containers[[class]]
  was_logged <- main_name(data) == "logcounts" || (class == "EListRaw" && !is.null(data$notes[["log1p"]]))
  if (was_logged) {
    offset <- data$layers[names(data$layers) == "offset"]
    x <- limma_object("EList", list(
      E = data$expression, targets = x[[parts[2]]], genes = x[["genes"]], weights = x[["weights"]],
      other = c(x[["other"]], if (class == "DGEList") c(list(counts = x[["counts"]]), offset))
    ))
    parts <- list_containers$EList
  }
  for (name in names(changes$assays)) {
    values <- as.matrix(changes$assays[[name]])
    if (name %in% c(main_name(data), "weights")) {
      x[[if (name == "weights") name else parts[1]]] <- values
    } else {
      x$other[[name]] <- values
    }
  }
  table <- function(old, new) if (is.null(old)) new[0] else old
  if (length(changes$samples)) x[[parts[2]]] <- with_columns(table(x[[parts[2]]], data$samples), changes$samples)
  if (length(changes$genes)) x$genes <- with_columns(table(x[["genes"]], data$genes), changes$genes)
  x$nickbio <- extras(data)
  x
}
