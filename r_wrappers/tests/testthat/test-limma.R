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

test_that("faults in a design are named", {
  needs("limma")
  twin <- cohort()$samples$outcome
  expect_error(nick_limma(cohort(), ~ time + outcome + twin), "full rank: the columns \\['outcome', 'twin'\\]")
  expect_error(nick_limma(cohort(), ~outcome, contrast = "yes - no"), "Unknown contrast 'yes - no'")
  expect_error(nick_limma(cohort(), ~age), "'age' not found.*outcome")
  expect_error(nick_limma(t(as.matrix(cohort())), ~twin), "looks transposed")
  expect_error(nick_limma(abs(as.matrix(cohort())[1, , drop = FALSE]), ~twin, voom = TRUE), class = "nick_scale_error")
  expect_error(nick_limma(2^as.matrix(cohort()), ~twin), "logarithms", class = "nick_scale_error")
})

test_that("the result is limma's fit for topTable, decideTests and volcanoplot", {
  needs("limma")
  values <- as.matrix(cohort())
  group <- factor(rep(c("b", "a", "c"), 20))
  design <- stats::model.matrix(~ outcome + group, cohort()$samples)
  weights <- stats::setNames(seq(0.5, 2, length.out = 60), colnames(values))
  own <- limma::lmFit(values, design, weights = weights)
  own$genes <- cohort()$genes
  fit <- nick_limma(cohort(), ~ outcome + group, weights = rev(weights))
  for (coef in list("outcome", 4, 3:4, NULL)) {
    suppressMessages(expect_equal(limma::topTable(fit, coef), limma::topTable(limma::eBayes(own), coef)))
  }
  expect_equal(limma::decideTests(fit), limma::decideTests(limma::eBayes(own)))
  expect_equal(limma::topTable(fit[1:20, 2]), limma::topTable(limma::eBayes(own)[1:20, 2]))
  refitted <- function(fit) limma::topTable(limma::eBayes(limma::contrasts.fit(fit, c(0, 0, -1, 1))))
  expect_equal(refitted(fit), refitted(own))
  withr::local_pdf(NULL)
  limma::volcanoplot(fit, "outcome")
  expect_equal(graphics::par("usr")[1:2], grDevices::extendrange(coef(fit)[, "outcome"], f = 0.04))
  expect_identical(as.data.frame(fit), fit$table)
  expect_output(print(summary(fit)), "groupc")
  expect_gt(file.size(nick_report(cohort(), fit, withr::local_tempfile(fileext = ".html"))), 0)

  bounds <- limma::topTable(limma::eBayes(own), 4, Inf, sort.by = "none", confint = 0.9)[c("CI.L", "CI.R")]
  each_value <- matrix(weights, 100, 60, TRUE, dimnames(values))[100:1, 60:1]
  for (found in list(fit, nick_differential_expression(values, design, weights = each_value))) {
    expect_equal(confint(found, level = 0.9), as.matrix(bounds), ignore_attr = TRUE)
  }
  contrasts <- suppressWarnings(limma::makeContrasts(groupc - groupb, outcome, levels = design))
  rownames(contrasts) <- colnames(design)
  expect_equal(
    limma::topTreat(nick_limma(cohort(), design, contrast = contrasts[, 2], weights = weights, treat = 0.3)),
    limma::topTreat(limma::treat(limma::contrasts.fit(own, contrasts[, 2]), lfc = 0.3))
  )
  expect_equal(
    limma::topTable(nick_limma(cohort(), design, contrast = contrasts, weights = weights), 1),
    limma::topTable(limma::eBayes(limma::contrasts.fit(own, contrasts)), 1)
  )
})

test_that("a factor keeps its own coding and labels", {
  needs("limma")
  values <- as.matrix(cohort())
  plain <- factor(rep(c("b", "a", "c"), 20))
  for (group in list(stats::C(plain, stats::contr.sum), as.ordered(plain), stats::relevel(plain, "c"))) {
    design <- stats::model.matrix(~group)
    found <- nick_limma(values, ~group)
    expect_equal(found$tested, colnames(design)[3])
    expect_equal(found$table, top_table(limma::lmFit(values, design), 3), tolerance = 1e-10)
    expect_equal(nick_limma(values, ~group, contrast = "c - a")$table, nick_limma(values, ~plain)$table)
  }
  expect_message(gaps <- nick_limma(values, ~ replace(plain, plain == "b", NA)), "20 samples")
  expect_equal(gaps$table, nick_limma(values[, plain != "b"], ~ plain[plain != "b"])$table)
})

test_that("camera and fry equal limma's, on gene sets and on the network's modules", {
  needs("limma")
  values <- as.matrix(cohort())
  design <- stats::model.matrix(~outcome, cohort()$samples)
  modules <- nick_fry(values, design, network = cohort()$networks$network)$table
  sets <- limma::ids2indices(stats::setNames(strsplit(modules$genes, ", "), rownames(modules)), rownames(values))
  expect_equal(modules[1:6], limma::fry(values, sets, design), tolerance = 1e-10)
  expect_equal(
    nick_camera(cohort(), ~outcome, sets, inter_gene_correlation = NA)$table[1:5],
    limma::camera(values, sets, design, inter.gene.cor = NA),
    tolerance = 1e-10
  )
})
