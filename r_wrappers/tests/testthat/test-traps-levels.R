levels_study <- function(path, name = "a", samples = paste0(name, "_samples.csv")) {
  nick_read_expression(path(paste0(name, ".csv")), samples = path(samples))
}

test_that("noise is neither a hazard nor a protection", {
  path <- trap("noise_hazards")
  errors <- vapply(0:14, function(k) {
    cohort <- levels_study(path, samples = paste0("samples", k, ".csv"))
    ratio <- quick(nick_cross_validate, cohort, "event", time = "months")$hazard_ratios
    1.96 * log(ratio$hazard_ratio) / log(ratio$high / ratio$hazard_ratio)
  }, numeric(1))
  expect_lt(abs(mean(errors)), 0.5)
  expect_lte(sum(abs(errors) > 1.96), 2)
})

test_that("expression gets no credit for a covariate's gaps", {
  path <- trap("missing_covariate")
  fit <- quick(nick_analyze, levels_study(path), "y", path("network.csv"), covariates = "size_gaps", n_permutations = 1)
  expect_lt(abs(fit$controls$covariates$difference[3]), 0.015)
})

test_that("no gain is claimed beyond the room that is left", {
  path <- trap("impossible_gain")
  fit <- nick_analyze(levels_study(path), "y", path("network.csv"), n_permutations = 19, n_jobs = 1)
  expect_length(fit$network_test$planted_gains, 9)
  expect_null(fit$network_test$detectable_gain)
})

test_that("the paper's protocol keeps the variable genes of several cohorts", {
  path <- trap("alphabetical_genes")
  table <- function(file) utils::read.csv(path(file), row.names = 1)
  y <- c(table("a_samples.csv")$y, table("b_samples.csv")$y)
  found <- nick_leave_one_cohort_out(
    as.matrix(cbind(table("a.csv"), table("b.csv"))), y, path("network.csv"),
    cohort = rep(c("a", "b"), each = 40), protocol = "paper", n_permutations = 1, n_jobs = 1
  )
  expect_gt(found$score, 0.95)
})
