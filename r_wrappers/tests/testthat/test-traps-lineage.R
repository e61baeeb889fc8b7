read_cohort <- function(path, name) {
  nick_read_expression(path(paste0(name, ".csv")), path(paste0(name, "_samples.csv")))
}

analyse <- function(x, path, ...) {
  nick_analyze(x, "y", nick_read_network(path("network.csv")), n_permutations = 1, n_repeats = 1, n_jobs = 1, ...)
}

test_that("a cohort's own tables are refused, from memory and from a file", {
  path <- trap("own_tables")
  a <- read_cohort(path, "a")
  fit <- analyse(a, path)
  tests <- nick_differential_expression(a, ~y)$table
  expect_error(analyse(a, path, borrow = list(tests)), "this very data")
  expect_error(nick_validate(a, "y", fit$genes), "this very data")
  write.csv(fit$genes[1:40, c("gene", "weight")], path("top.csv"))
  expect_error(nick_validate(a, "y", path("top.csv")), "this very data")
})

test_that("a recalibrated signature is not validated on the cohort that recalibrated it", {
  path <- trap("recalibrated_twice")
  b <- read_cohort(path, "b")
  first <- nick_validate(b, "y", analyse(read_cohort(path, "a"), path))
  expect_error(nick_validate(b, "y", first$recalibrated), "recalibrated on this very data")
})

test_that("a bare signature or a table leaves out its own patients, and explains them as in-sample", {
  path <- trap("partly_shared")
  b <- read_cohort(path, "b")
  fit <- analyse(read_cohort(path, "a"), path)
  nick_write_signature(fit, path("lent.json"))
  expect_equal(analyse(b, path, borrow = list(path("lent.json")))$borrowing$n_overlap, 27)
  nick_write_table(fit$genes, path("genes.csv"))
  for (table in list(fit$genes, path("genes.csv"), read.csv(path("genes.csv")))) {
    expect_equal(nick_validate(b, "y", table)$n_overlap, 27)
  }
  expect_true(nick_contributions(b, fit, "b_3")$in_sample)
  expect_false(nick_contributions(b, fit, "b_99")$in_sample)
})
