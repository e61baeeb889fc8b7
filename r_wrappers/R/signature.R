#' Read and write a signature
#'
#' A signature is a fitted model that predicts without the network: scores are `(x - center) %*% weights + intercept`
#' on prepared expression of its genes. The file is the `signature.json` of the Python package and the command line.
#' Neither function needs Python.
#'
#' @param path A `signature.json`, or for reading the folder that holds one.
#' @param signature A signature, or the result of [nick_analyze()] or [nick_short_signature()].
#' @return `nick_read_signature()`: a list of class `nick_signature`, with `print`, `summary`, `plot`, `as.data.frame`
#'   and [predict()][predict.nick_signature] methods. `nick_write_signature()`: `path`, invisibly.
#' @examplesIf nick_available()
#' cohort <- nick_simulate(n_genes = 100)
#' fit <- nick_short_signature(cohort, "outcome", n_genes = 10, n_repeats = 1, n_jobs = 1)
#' path <- nick_write_signature(fit, tempfile(fileext = ".json"))
#' summary(nick_read_signature(path))
#' @export
nick_read_signature <- function(path) {
  if (dir.exists(path)) path <- file.path(path, "signature.json")
  if (!file.exists(path)) fail("There is no file ", path, ".", kind = "file")
  parse_signature(paste(readLines(path, warn = FALSE, encoding = "UTF-8"), collapse = "\n"), path)
}

#' @rdname nick_read_signature
#' @export
nick_write_signature <- function(signature, path) {
  text <- signature_json(as_signature(signature))
  draft <- tempfile(tmpdir = dirname(path))
  on.exit(unlink(draft))
  writeLines(text, draft, useBytes = TRUE)
  if (!file.rename(draft, path)) fail("The signature could not be written to ", path, ".", kind = "file")
  invisible(path)
}

as_signature <- function(signature) {
  if (is_string(signature)) signature <- nick_read_signature(signature)
  found <- if (inherits(signature, "nick_result")) signature[["signature"]] else signature
  if (!inherits(found, "nick_signature")) {
    fail(
      "A ", class(signature)[1], " holds no signature. Give the result of nick_analyze() or nick_short_signature(), ",
      "or the path of a signature.json.",
      kind = "signature"
    )
  }
  found
}

signature_vectors <- c("genes", "intercept", "center", "spread", "classes", "probes")

parse_signature <- function(text, name = "The signature") {
  refuse <- function(fault) {
    fail(name, " ", fault, ". Give the signature.json that an analysis wrote.", kind = "signature")
  }
  fields <- tryCatch(jsonlite::parse_json(text), error = function(condition) refuse("is not complete JSON"))
  if (!is.list(fields) || !identical(fields[["type"]], "Signature")) refuse("does not hold a signature")
  if (!isTRUE(fields$format_version %in% 1:3)) {
    fail(
      name, " has format version ", fields$format_version, ", and this nickbio reads up to 3. Upgrade nickbio.",
      kind = "signature"
    )
  }
  fields[signature_vectors] <- lapply(fields[signature_vectors], unlist)
  fields$classes <- as.character(fields$classes)
  weights <- lapply(fields$weights, unlist)
  n_scores <- if (length(fields$classes) > 2) length(fields$classes) else 1
  sizes <- c(lengths(c(weights, fields[c("center", "spread")])), length(weights), length(fields$intercept))
  numbers <- unlist(c(weights, fields[c("intercept", "center", "spread")]), use.names = FALSE)
  if (!identical(as.numeric(sizes), c(rep(length(fields$genes), n_scores + 2), n_scores, n_scores) + 0) ||
    !is.numeric(numbers)) {
    refuse("is damaged: its numbers do not match its genes")
  }
  fields$weights <- do.call(rbind, weights)
  if (!is.null(fields$calibration)) fields$calibration$offsets <- unlist(fields$calibration$offsets)
  structure(fields, class = "nick_signature")
}

signature_json <- function(signature) {
  # jsonlite writes at most 15 digits, and it takes 17 to restore a double.
  exact <- function(values) sprintf("%.17g", values)
  array <- function(items) paste0("[", paste(items, collapse = ","), "]")
  verbatim <- function(text) structure(text, class = "json")
  fields <- unclass(signature)
  fields[signature_vectors] <- lapply(fields[signature_vectors], function(values) {
    if (is.numeric(values)) verbatim(array(exact(values))) else if (!is.null(values)) I(values)
  })
  fields$weights <- verbatim(array(apply(fields$weights, 1, function(row) array(exact(row)))))
  if (!is.null(fields$calibration)) fields$calibration$offsets <- as.list(fields$calibration$offsets)
  fields <- rapply(fields, function(number) verbatim(exact(number)), "numeric", how = "replace")
  as.character(jsonlite::toJSON(fields, auto_unbox = TRUE, digits = NA, null = "null", json_verbatim = TRUE))
}

weight_shares <- function(signature) {
  influence <- colSums(abs(signature$weights)) * signature$spread
  influence / max(sum(influence), 1e-300)
}

#' @export
as.data.frame.nick_signature <- function(x, ...) {
  table <- data.frame(
    gene = rep(x$genes, each = nrow(x$weights)), weight = c(x$weights),
    center = rep(x$center, each = nrow(x$weights)), spread = rep(x$spread, each = nrow(x$weights))
  )
  if (nrow(x$weights) > 1) cbind(class = x$classes, table) else table
}

#' @export
print.nick_signature <- function(x, ...) {
  outcome <- if (length(x$classes)) paste(x$classes, collapse = " / ") else x$kind
  cat("<nick_signature> ", length(x$genes), " genes, ", outcome, "\n", sep = "")
  invisible(x)
}

#' @export
summary.nick_signature <- function(object, n = 10, ...) {
  table <- as.data.frame(object)
  table$effect <- table$weight * table$spread
  utils::head(table[order(-abs(table$effect)), ], n)
}

#' @export
plot.nick_signature <- function(x, n = 20, ...) {
  top <- summary(x, n)
  labels <- if (is.null(top$class)) top$gene else paste0(top$gene, " (", top$class, ")")
  graphics::dotchart(rev(top$effect), rev(labels), pch = 19, xlab = "Change in score per standard deviation", ...)
  graphics::abline(v = 0, col = "grey")
  invisible(x)
}
