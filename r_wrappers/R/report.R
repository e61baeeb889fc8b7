#' Write results as one HTML page
#'
#' The page gives the answer in plain words, a section for each result and a methods paragraph. It needs no other
#' file and no internet.
#'
#' @param x The data that the results came from.
#' @param results A [nick_result], or a list of them.
#' @param path The file to write.
#' @param title The heading. By default it names the target.
#' @return `path`, invisibly.
#' @examplesIf nick_available()
#' cohort <- nick_simulate(n_genes = 200)
#' nick_report(cohort, nick_differential_expression(cohort, ~outcome), tempfile(fileext = ".html"))
#' @export
nick_report <- function(x, results, path, title = NULL) {
  results <- named_results(results)
  forward("report.write")
  invisible(path)
}

#' Write the report's figures, tables and methods as files for a paper
#'
#' `figures/` gets each figure as PDF, SVG and 300-dpi PNG at a journal's column width, `tables/` each table as CSV,
#' and `methods.md` the methods, their references and the legends.
#'
#' @param source A [nick_result], a list of them, or the folder that a `nickbio` command wrote.
#' @param out The folder to write to.
#' @param labels What to print for the name of a column, level, cohort or model: a named character vector, or a data
#'   frame or file with the columns `name` and `label`. A level that the outcome has means the outcome's, and
#'   `"grade: 1"` means that column's.
#' @param force Whether to replace files that exist, which you may have edited.
#' @return `out`, invisibly.
#' @examplesIf nick_available()
#' cohort <- nick_simulate(n_genes = 200)
#' fit <- nick_cross_validate(cohort, "outcome", n_repeats = 1)
#' nick_export(fit, tempfile(), labels = c(outcome = "Relapse", "1" = "Relapsed", "0" = "Free of disease"))
#' @export
nick_export <- function(source, out, labels = NULL, force = FALSE) {
  source <- if (is_string(source)) path.expand(source) else to_python(named_results(source), "results")
  out <- path.expand(out)
  if (is.data.frame(labels)) {
    if (!all(c("name", "label") %in% names(labels))) fail("`labels` needs the columns `name` and `label`.")
    labels <- stats::setNames(as.character(labels$label), labels$name)
  }
  if (!is.null(names(labels))) {
    labels <- as.list(labels)
  } else if (is_string(labels)) {
    labels <- path.expand(labels)
  } else if (!is.null(labels)) {
    fail("Each of the `labels` needs a name, as in c(EVENTdeath = \"Death\").")
  }
  forward("report.export")
  invisible(out)
}

named_results <- function(results) {
  if (inherits(results, "nick_result")) results <- list(results)
  kinds <- vapply(results, function(result) sub("^nick_", "", class(result)[1]), "")
  given <- if (is.null(names(results))) kinds else ifelse(nzchar(names(results)), names(results), kinds)
  stats::setNames(results, make.unique(given, " "))
}
