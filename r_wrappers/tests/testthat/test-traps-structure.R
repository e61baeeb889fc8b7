read_study <- function(path, name = "a", samples = paste0(name, "_samples.csv")) {
  nick_read_expression(path(paste0(name, ".csv")), path(samples))
}

test_that("cells stay with their donor, whatever shows it", {
  path <- trap("tenx_folders")
  runs <- nick_read_expression(path("runs"), path("samples.csv"))
  stated <- quick(nick_cross_validate, runs, "y", groups = "sample")
  expect_equal(quick(nick_cross_validate, runs, "y")$score, stated$score)
  cells <- nick_read_expression(trap("cell_donors")("orig.ident.h5ad"))
  expect_lt(quick(nick_cross_validate, cells, "y")$ci[1], 0.5)
})

test_that("a formula without the donors finds nothing in their noise", {
  study <- read_study(trap("python_donors"))
  expect_true(all(nick_differential_expression(study, ~y)$table$adj.P.Val > 0.05))
  expect_gt(sum(nick_differential_expression(study, ~y, groups = FALSE)$table$adj.P.Val < 0.05), 100)
  needs("limma")
  expect_true(all(nick_limma(study, ~y)$table$adj.P.Val > 0.05))
})

test_that("an unnamed batch gives the figure within it, unless it is biology", {
  study <- read_study(trap("unnamed_batch"))
  found <- quick(nick_cross_validate, study, "y")
  expect_lt(found$ci[1], 0.5)
  expect_gt(found$overall_score, 0.85)
  expect_equal(quick(nick_cross_validate, study, "y", biology = "center")$score, found$overall_score)
})

test_that("unequal follow-up is no signal", {
  path <- trap("horizon_batch")
  scores <- vapply(0:9, function(k) {
    study <- read_study(path, paste0("a", k))
    quick(nick_cross_validate, study, "event", time = "months", horizon = 36)$score
  }, numeric(1))
  expect_lt(abs(mean(scores) - 0.5), 0.07)
})
