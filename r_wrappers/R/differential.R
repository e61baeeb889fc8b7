#' Differential expression
#'
#' `nick_limma()` runs limma in this R session: by default `lmFit()` and `eBayes()` on the values as they are.
#' `nick_differential_expression()` computes the same plain moderated t without limma.
#'
#' Samples with a missing term or block are left out, and every factor gets treatment contrasts.
#'
#' @inheritParams nick_arguments
#' @param design A one-sided formula over the sample data and the variables where it was written, or a design matrix.
#' @param coef The name or number of the coefficient to test; by default the last. In `nick_limma()`, several give
#'   one joint F-test.
#' @param contrast In place of `coef`: arithmetic on levels or coefficients such as `"(B + C)/2 - A"`, a named
#'   vector of weights, or one weight for each coefficient.
#' @param trend,robust As in `limma::eBayes()`.
#' @param block Samples of one block, such as a patient, are correlated (`limma::duplicateCorrelation()`): a column
#'   of the sample data, or a vector.
#' @param voom Take the values to be counts, and use `limma::voom()`.
#' @param ... `layer`, `mask_var` (see [nick_arguments]) and, for `voom`, `library_size`.
#' @return A [nick_result] whose `table` has the columns of `limma::topTable()`, in the order of the genes.
#' @examplesIf nick_available() && requireNamespace("limma", quietly = TRUE)
#' cohort <- nick_simulate(n_samples = 40, n_genes = 200, effect = 1)
#' summary(nick_limma(cohort, ~outcome, trend = TRUE))
#' head(as.data.frame(nick_differential_expression(cohort, ~outcome)))
#' @export
nick_limma <- function(x, design, coef = NULL, contrast = NULL, trend = NULL, robust = NULL, block = NULL,
                       voom = NULL, ...) {
  if (!missing(design)) design <- evaluate_design(design, x)
  forward("tl.limma")
}

#' @rdname nick_limma
#' @export
nick_differential_expression <- function(x, design, coef = NULL, contrast = NULL, ...) {
  if (!missing(design)) design <- evaluate_design(design, x)
  forward("tl.differential_expression")
}

# R evaluates the variables, so that ns(), relevel() and local vectors work. Python gets them as plain columns, with
# a formula that only names them.
evaluate_design <- function(design, x) {
  if (!inherits(design, "formula")) {
    return(design)
  }
  if (length(design) != 2) fail("The design must have no left side, as in ~ batch + group.")
  samples <- unpack_data(x)$samples
  frame <- tryCatch(stats::model.frame(design, samples, na.action = stats::na.pass), error = function(condition) {
    fail(
      "The design ", deparse1(design), " cannot be built: ", conditionMessage(condition),
      ". The sample data has ", if (length(samples)) toString(names(samples), 300) else "no columns", "."
    )
  })
  variables <- Map(flat_columns, frame, gsub("`", "", names(frame)))
  spelled <- vapply(variables, function(columns) {
    plain <- grepl("^[A-Za-z][A-Za-z0-9_.]*$", names(columns))
    names <- ifelse(plain, names(columns), paste0("`", names(columns), "`"))
    if (length(names) == 1) names else paste0("(", paste(names, collapse = " + "), ")")
  }, "")
  uses <- attr(stats::terms(frame), "factors")
  terms <- vapply(colnames(uses), function(term) paste(spelled[uses[, term] > 0], collapse = ":"), "")
  if (!length(terms)) terms <- "1"
  if (!attr(stats::terms(frame), "intercept")) terms <- c("0", terms)
  as_term <- function(column) if (is.numeric(column)) as.vector(column) else as.factor(column)
  list(formula = paste("~", paste(terms, collapse = " + ")), columns = lapply(do.call(c, unname(variables)), as_term))
}
