test_that("the built-in STRING is the default, and FALSE or 'none' turns it off", {
  needs("python", "Biobase")
  cohort <- nick_convert(nick_example(), "ExpressionSet")[1:400, 1:60]
  tumours <- Biobase::exprs(cohort)
  analyze <- function(...) nick_analyze(tumours, cohort$event, ..., n_repeats = 1, n_permutations = 2, n_jobs = 1)
  fit <- analyze()
  expect_equal(fit$params$network, "STRING 12.0")
  expect_equal(fit$auc_nick, analyze(network = nick_example_network())$auc_nick)

  plain <- analyze(network = FALSE)
  expect_false(any(c("verdict", "network_p", "auc_nick", "network_test") %in% names(plain)))
  expect_equal(plain$auc, analyze(network = "none")$auc)
  expect_output(print(plain), "AUC")
  expect_output(print(summary(plain)), "auc_ci")
  expect_true(all(is.finite(confint(plain))))
  expect_equal(nrow(predict(plain, tumours[, 1:3])), 3)
  expect_error(analyze(network = FALSE, model = "nick"), "needs a gene network")
})
