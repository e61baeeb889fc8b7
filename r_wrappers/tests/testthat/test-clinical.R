patients <- once(function() {
  data <- cohort()
  data$samples$age <- 50 + 8 * data$samples$outcome + 10 * sin(1:60)
  data$samples$stage <- rep(c("I", "II", "III"), 20)
  data
})

fit_clinical <- function(target, ...) {
  nick_analyze(patients(), target, covariates = c("age", "stage"), n_permutations = 1, n_repeats = 1, n_jobs = 1, ...)
}

prognostic <- once(function() fit_clinical("event", time = "time", time_unit = "years", risk_groups = 3))

expect_as_python <- function(fit, ...) {
  python <- suppressMessages(nick_predict(patients(), fit, ...))$table
  testthat::expect_equal(predict(fit, patients(), ...), python, tolerance = 1e-10)
  python
}

test_that("R gives Python's risks, risk groups and joint scores", {
  at <- stats::median(patients()$samples$time)
  joint <- expect_as_python(prognostic(), at = at)
  alone <- expect_as_python(prognostic(), at = at, expression_only = TRUE)
  expect_equal(joint$expression_score, alone$score)
  expect_setequal(joint$risk_group, c("low risk", "intermediate risk", "high risk"))
  expect_as_python(fit_clinical("outcome", sensitivity = 0.9))

  path <- nick_write_signature(prognostic(), withr::local_tempfile(fileext = ".json"))
  shuffled <- patients()$samples[60:1, c("stage", "age")]
  expect_equal(predict(nick_read_signature(path), as.matrix(patients()), at = at, covariates = shuffled), joint)
  expect_equal(suppressMessages(nick_predict(patients(), path, at = at))$table, joint)
  expect_equal(unname(predict(prognostic(), patients(), at = at, type = "risk")), joint$risk)
})

test_that("a covariate or a time that the model does not know is named", {
  samples <- patients()$samples
  score <- function(covariates, ...) predict(prognostic(), as.matrix(patients()), covariates = covariates, ...)
  expect_error(score(samples["age"]), "needs the covariate 'stage'")
  expect_error(score(transform(samples, stage = "IV")), "'stage' has 'IV'")
  expect_error(score(transform(samples, age = NA)), "'age' is missing")
  expect_error(score(transform(samples, age = age * 12)), "'age' lies far outside")
  expect_error(score(samples, at = 1e4), "beyond the training cohort's follow-up, which ends at .* years")
  expect_message(score(NULL), "expression alone")
})

test_that("validation compares a fit with a published list, and its hazard ratios are coxph's", {
  needs("survival")
  new <- nick_simulate(n_samples = 80, n_genes = 100, effect = 0.8, rng = 1)
  new$samples$age <- 60 + 10 * cos(1:80)
  published <- data.frame(gene = c("G1", "G2", "G30"), weight = c(1, 0.5, -1))
  models <- list(ours = prognostic(), theirs = published)
  result <- nick_validate(new, "event", models, time = "time", covariates = "age")
  expect_equal(result$comparison$signature, c("ours", "theirs"))
  scored <- cbind(result$predictions, age = new$samples$age)
  adjusted <- survival::coxph(survival::Surv(time, observed) ~ scale(score) + age, scored)
  expect_equal(result$adjusted_hazard_ratio, exp(stats::coef(adjusted))[[1]], tolerance = 1e-6)
  expect_equal(nick_validate(new, "event", published, time = "time")$c_index, result$comparison$score[2])
  expect_named(predict(result$recalibrated, new), c("sample", "score", "risk_group", "percentile"))
})
