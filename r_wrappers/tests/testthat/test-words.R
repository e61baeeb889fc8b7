test_that("a Python warning arrives as a nick_warning, and the work goes on", {
  needs("python")
  reticulate::py_run_string(paste(
    "import nickbio, warnings",
    "nickbio.io.warns = lambda: warnings.warn('Try `groups=False`.') or 1",
    sep = "\n"
  ))
  withr::defer(reticulate::py_run_string("del nickbio.io.warns"))
  expect_warning(value <- call_python("io.warns", list()), "`groups = FALSE`", class = "nick_warning")
  expect_equal(value, 1)
})

test_that("notes, summaries and errors name options as R does", {
  x <- cohort()
  x$samples$patient <- paste0(x$samples$outcome, "-", ave(seq_len(60), x$samples$outcome, FUN = seq_along) %/% 2)
  fit <- quick(nick_cross_validate, x, "outcome")
  expect_match(fit$notes$note, "`groups = FALSE`", all = FALSE)
  expect_true("groups = FALSE" %in% fit$notes$option)
  tested <- nick_differential_expression(x, "~ outcome")
  expect_match(tested$preparation, "`groups = FALSE`")
  expect_match(attr(tested, "words"), "`groups = FALSE`")
  x$expression <- 2^(x$expression + 8)
  expect_error(nick_differential_expression(x, "~ outcome"), "`voom = FALSE`", class = "nick_scale_error")
})
