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
  if (inherits(results, "nick_result")) results <- list(results)
  kinds <- vapply(results, function(result) sub("^nick_", "", class(result)[1]), "")
  given <- if (is.null(names(results))) kinds else ifelse(nzchar(names(results)), names(results), kinds)
  names(results) <- make.unique(given, " ")
  forward("report.write")
  invisible(path)
}
