drawn_pixels <- function(...) {
  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  grDevices::dev.control("enable")
  plot(...)
  calls <- unlist(lapply(grDevices::recordPlot()[[1]], function(call) as.list(call[[2]])), recursive = FALSE)
  Find(function(argument) inherits(argument, "nativeRaster"), calls)
}

test_that("a result draws the same figure after saveRDS", {
  path <- withr::local_tempfile()
  saveRDS(analysis(), path)
  pixels <- drawn_pixels(readRDS(path))
  expect_gt(length(unique(c(pixels))), 50)
  expect_true(identical(pixels, drawn_pixels(analysis()$network_test)))
  expect_false(identical(pixels, drawn_pixels(analysis(), "roc")))
  expect_error(plot(analysis(), "rock"), "Choose from: .*roc")
  expect_error(plot(analysis(), "volcano"), "nick_limma()", fixed = TRUE)
})

test_that("every type of result has a usual figure", {
  needs("python")
  types <- setdiff(reticulate::import("nickbio.evaluation")$`__all__`, c("Result", "Performance", "Headline"))
  figures <- vapply(types, function(type) usual_figure(as_result(list(type = type, roc = TRUE))), "")
  expect_equal(setdiff(figures, reticulate::import("nickbio.pl")$`__all__`), character())
})

test_that("figures and reports are written to files", {
  svg <- withr::local_tempfile(fileext = ".svg")
  plot(nick_pca(cohort(), 2), color = rep(c("north", "south"), 30), file = svg)
  expect_match(readLines(svg), "south", all = FALSE)

  html <- withr::local_tempfile(fileext = ".html")
  nick_report(cohort(), list(analysis()$network_test, nick_pca(cohort(), 2)), html, title = "Mine & yours")
  expect_match(readLines(html, warn = FALSE), "Mine &amp; yours", all = FALSE)
  expect_match(readLines(html, warn = FALSE), "Does the network help", all = FALSE)
})

test_that("a result is exported with the user's words", {
  out <- withr::local_tempdir()
  fit <- nick_compare(cohort(), "outcome", models = c("svm", "knn"), n_repeats = 1, n_jobs = 1)
  nick_export(fit, out, labels = c(svm = "Ours"))
  expect_setequal(list.files(file.path(out, "figures")), paste0("comparison.", c("pdf", "png", "svg")))
  expect_match(readLines(file.path(out, "methods.md")), "Ours", all = FALSE)
  expect_error(nick_export(fit, out), "force = TRUE")
  expect_warning(nick_export(list(fit), out, data.frame(name = "svn", label = "Ours"), force = TRUE), "svn")
})
