study <- function(path, name) nick_read_expression(path(paste0(name, ".csv")), path(paste0(name, "_samples.csv")))

test_that("an opposite outcome validates the right way", {
  path <- trap("opposite_outcomes")
  fit <- quick(nick_analyze, study(path, "a"), "relapse", read.csv(path("network.csv")), n_permutations = 1)
  expect_gt(nick_validate(study(path, "b"), "remission", fit)$auc, 0.99)
})

test_that("being alive is not the event", {
  cohort <- study(trap("alive_as_event"), "a")
  expect_error(quick(nick_cross_validate, cohort, "status", time = "months", positive = "alive"), "there was none")
  expect_error(quick(nick_cross_validate, cohort, "vivo", time = "months"), "not clear which level")
})
