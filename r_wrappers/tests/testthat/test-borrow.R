test_that("results, files and data frames are borrowed alike", {
  needs("python")
  cohort <- nick_simulate(n_genes = 200)
  quickly <- function(x, ...) nick_analyze(x, "outcome", n_permutations = 1, n_repeats = 1, n_jobs = 1, ...)
  lender <- quickly(cohort[, 1:70])
  path <- nick_write_signature(lender, withr::local_tempfile(fileext = ".json"))
  table <- with(as.data.frame(lender$signature), data.frame(gene = factor(gene), weight = weight * spread))
  fit <- quickly(cohort[, 71:120], borrow = list(lender, path, table))
  expect_equal(fit$borrowing$sources$score, rep(fit$borrowing$table$score[2], 3))
  expect_equal(fit$auc, fit$borrowing$table$score[3])
  expect_output(print(fit), "orrowing")
  expect_equal(predict(fit, cohort[, 1:3])$score, nick_predict(cohort[, 1:3], fit)$table$score)
  expect_error(quickly(cohort[, 1:70], borrow = path), "this very data")
})

test_that("the model of all cohorts scores no single patient unless it is on ranks", {
  needs("python")
  cohort <- nick_simulate(n_genes = 200)
  across <- function(...) {
    nick_leave_one_cohort_out(cohort, "outcome", cohort = rep(c("A", "B"), 60), n_permutations = 1, n_jobs = 1, ...)
  }
  expect_error(predict(across(), cohort[, 1]), "within a cohort")
  expect_named(predict(across(scale = "ranks"), cohort[, 1]), c("sample", "score", "probability", "prediction"))
})

test_that("TCGA's table is borrowed as such", {
  needs("python")
  x <- nick_simulate(n_samples = 40, n_genes = 100)
  prior <- data.frame(gene = rownames(x), pooled_z = sin(1:100), cancer_z = cos(1:100), cancer = "OV")
  result <- nick_analyze(x, "outcome", positive = "1", network = FALSE, borrow = prior, n_repeats = 1, n_jobs = 1)
  expect_equal(result$genes$tcga_z, prior$cancer_z[match(result$genes$gene, prior$gene)])
  expect_error(nick_tcga_prior("breast", folder = tempdir()), "BLCA, BRCA")
})
