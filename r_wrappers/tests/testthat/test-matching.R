test_that("whatever carries sample ids is matched by them", {
  values <- as.matrix(cohort())
  ids <- colnames(values)
  outcome <- cohort()$samples$outcome
  order <- c(31:60, 30:1)
  expected <- nick_differential_expression(cohort(), ~outcome)$table
  tables <- list(
    data.frame(outcome, row.names = ids)[order, , drop = FALSE],
    data.frame(outcome, sample = ids)[order, ],
    data.frame(who = factor(c(ids[order], "extra")), outcome = c(outcome[order], 1))
  )
  for (table in tables) {
    expect_equal(nick_data(values, table)$samples$outcome, outcome)
    expect_equal(nick_differential_expression(values, ~ table$outcome)$table, expected)
  }
  named <- stats::setNames(outcome, ids)[order]
  expect_equal(nick_differential_expression(values, ~named)$table, expected)
  expect_equal(nick_differential_expression(values, cbind(one = 1, named))$table, expected)
  score <- function(...) quick(nick_cross_validate, cohort(), ...)$predictions$score
  expect_equal(score(tables[[2]]), score("outcome"))
  mask <- stats::setNames(1:100 <= 30, rownames(values))
  expect_equal(rownames(nick_differential_expression(values, ~named, mask_var = rev(mask))$table), names(which(mask)))
})

test_that("ids that read.csv() has rewritten still match", {
  values <- matrix(1:3, 1, dimnames = list("TP53", c("X01005", "TCGA.A1", "X7")))
  expect_equal(nick_data(values, data.frame(id = c("7", "1005", "TCGA-A1"), n = 1:3))$samples$n, c(2, 3, 1))
  expect_equal(nick_data(values[, -2, drop = FALSE], data.frame(n = 1:2, row.names = c(7L, 1005L)))$samples$n, 2:1)
})

test_that("ids that do not match are refused, and only what has none goes by position", {
  values <- as.matrix(cohort())
  outcome <- cohort()$samples$outcome
  strangers <- paste0("patient", 60:1)
  named <- stats::setNames(outcome, strangers)
  refused <- function(call) expect_error(call, "does not name each sample once", class = "nick_sample_error")
  refused(nick_analyze(cohort(), named))
  refused(nick_analyze(cohort(), stats::setNames(outcome, c("z", colnames(values)[-1]))))
  refused(nick_analyze(cohort(), "outcome", groups = named))
  refused(nick_analyze(cohort(), "outcome", covariates = data.frame(age = 1:60, row.names = strangers)))
  refused(nick_data(values, data.frame(sample_id = strangers, outcome)))
  refused(nick_differential_expression(values, ~named))
  refused(nick_differential_expression(values, cbind(1, named)))
  filtered <- data.frame(outcome = c(NA, outcome), note = paste("visit", 0:60))[-1, ]
  expect_equal(nick_data(values, filtered)$samples$outcome, outcome)
})
