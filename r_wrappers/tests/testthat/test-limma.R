top_table <- function(fit, coef, ...) limma::topTable(limma::eBayes(fit, ...), coef, Inf, sort.by = "none")

test_that("nick_limma equals limma, with R's own formula terms and local variables", {
  needs("limma", "statmod", "splines")
  values <- as.matrix(cohort())
  group <- factor(rep(c("b", "a", "c"), 20), c("b", "a", "c"))
  formula <- ~ splines::ns(time, 2) + I(time^2) + factor(outcome) * group
  design <- stats::model.matrix(formula, cohort()$samples)
  fit <- limma::lmFit(values, design)
  expect_equal(nick_limma(cohort(), formula)$table, top_table(fit, 9), tolerance = 1e-10)
  expect_equal(nick_limma(values, design, coef = 5)$table, top_table(fit, 5), tolerance = 1e-10)
  expect_equal(
    nick_limma(cohort(), formula, coef = "factor(outcome)1:groupa", trend = TRUE, robust = TRUE)$table,
    top_table(fit, 8, trend = TRUE, robust = TRUE),
    tolerance = 1e-10
  )

  contrasted <- limma::contrasts.fit(limma::lmFit(values, stats::model.matrix(~ 0 + group)), c(0, -1, 1))
  for (contrast in list("c - a", c(c = 1, a = -1), c(0, -1, 1))) {
    expect_equal(nick_limma(values, ~ 0 + group, contrast = contrast)$table, top_table(contrasted, 1))
  }
  expect_equal(nick_differential_expression(values, ~group, contrast = "c - a")$table, top_table(contrasted, 1))
})

test_that("blocks may be a vector, and rpy2 stays unloaded", {
  needs("limma", "statmod")
  patient <- rep(1:30, 2)
  design <- stats::model.matrix(~outcome, cohort()$samples)
  expected <- limma::duplicateCorrelation(as.matrix(cohort())[1:20, ], design, block = patient)$consensus
  expect_equal(nick_limma(cohort()[1:20, ], ~outcome, block = patient)$correlation, expected)

  expect_error(reticulate::import("nickbio.r._session")$ask("limma", NULL), "runs inside R")
  expect_false(reticulate::py_eval("'rpy2' in __import__('sys').modules"))
})

test_that("faults in a design are named, and warnings arrive as R warnings", {
  needs("limma")
  twin <- cohort()$samples$outcome
  expect_error(nick_limma(cohort(), ~ time + outcome + twin), "full rank: the columns \\['outcome', 'twin'\\]")
  expect_error(nick_limma(cohort(), ~outcome, contrast = "yes - no"), "Unknown contrast 'yes - no'")
  expect_error(nick_limma(cohort(), ~age), "'age' not found.*outcome")
  expect_error(nick_limma(t(as.matrix(cohort())), ~twin), "looks transposed")
  expect_error(nick_limma(abs(as.matrix(cohort())[1, , drop = FALSE]), ~twin, voom = TRUE), class = "nick_scale_error")
  expect_warning(nick_limma(round(2^as.matrix(cohort())), ~twin, voom = FALSE), "voom", class = "nick_warning")
})
