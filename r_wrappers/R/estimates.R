#' Coefficients and confidence intervals
#'
#' Neither needs Python.
#'
#' @param object A [nick_result], or for `coef()` a signature.
#' @param parm Which estimates, by name or number; by default all.
#' @param level The confidence level. Only that of differential expression can be chosen: the other intervals come from
#'   resampling, at 95%.
#' @param ... Not used.
#' @return `coef()`: a model's weight for each gene, on log values, with a column for each class if there are more than
#'   two; for differential expression, the log2 fold changes. `confint()`: a matrix with a row for each estimate that
#'   has an interval, such as `auc`, or for each gene's log2 fold change.
#' @examplesIf nick_available()
#' cohort <- nick_simulate(n_genes = 100)
#' fit <- nick_short_signature(cohort, "outcome", n_genes = 5, n_repeats = 1, n_jobs = 1)
#' coef(fit)
#' confint(fit)
#' @name nick_estimates
NULL

#' @rdname nick_estimates
#' @export
coef.nick_signature <- function(object, ...) {
  weights <- `dimnames<-`(t(object$weights), list(object$genes, if (nrow(object$weights) > 1) object$classes))
  if (ncol(weights) == 1) stats::setNames(c(weights), object$genes) else weights
}

#' @rdname nick_estimates
#' @export
coef.nick_result <- function(object, ...) {
  if (inherits(object, "nick_limma")) {
    object$coefficients
  } else if (inherits(object, "nick_differential_expression")) {
    stats::setNames(object$table$logFC, gene_ids_of(object$table))
  } else {
    stats::coef(as_signature(object))
  }
}

#' @rdname nick_estimates
#' @export
confint.nick_result <- function(object, parm, level = 0.95, ...) {
  if (!isTRUE(level > 0 & level < 1)) fail("`level` must lie between 0 and 1, as 0.95 does.")
  bounds <- if (is.null(object[["errors"]])) stored_intervals(object, level) else fold_change_intervals(object, level)
  colnames(bounds) <- paste(format(50 * (1 + c(-level, level)), trim = TRUE, digits = 3), "%")
  if (missing(parm)) {
    return(bounds)
  }
  if (!all(parm %in% if (is.character(parm)) rownames(bounds) else seq_len(nrow(bounds)))) {
    fail("`parm` must be among ", toString(rownames(bounds), 200), ".")
  }
  bounds[parm, , drop = FALSE]
}

# Ids that repeat cannot be row names, and stand in the first column.
gene_ids_of <- function(table) if (is.character(table[[1]])) table[[1]] else rownames(table)

fold_change_intervals <- function(result, level) {
  margin <- result$errors$SE * stats::qt((1 + level) / 2, result$errors$df)
  `rownames<-`(result$table$logFC + outer(margin, c(-1, 1)), gene_ids_of(result$table))
}

stored_intervals <- function(result, level) {
  fields <- contents(result)
  intervals <- fields[grepl("(^|_)ci$", names(fields)) & lengths(fields) == 2]
  names(intervals) <- sub("^ci$", c(fields$metric, "score")[1], sub("_ci$", "", names(intervals)))
  bounds <- do.call(rbind, intervals[!duplicated(names(intervals))])
  table <- fields[["table"]]
  if (all(c("ci_low", "ci_high") %in% names(table))) {
    bounds <- rbind(bounds, `rownames<-`(cbind(table$ci_low, table$ci_high), table[[1]]))
  }
  if (is.null(bounds)) fail("This ", class(result)[1], " holds no interval.")
  if (level != 0.95) fail("These intervals were worked out at 95%, so `level` cannot be ", level, ".")
  bounds
}
