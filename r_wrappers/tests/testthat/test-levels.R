levels_data <- function() {
  set.seed(1)
  outcome <- rep(c("no", "yes"), 30)
  logs <- matrix(rnorm(6000, sd = 0.7), 100, dimnames = list(paste0("G", 1:100), paste0("s", 1:60)))
  logs[1:20, ] <- logs[1:20, ] + outer(rep(c(1, -1), 10), outcome == "yes")
  logs[21:30, ] <- logs[21:30, ] / 4
  list(logs = logs + c(runif(20, 5, 12), rep(11, 10), runif(70, 5, 12)), outcome = outcome)
}

test_that("R scores one patient from a panel's genes as Python does, at any amount", {
  data <- levels_data()
  for (counted in c(FALSE, TRUE)) {
    values <- if (counted) round(2^data$logs) else data$logs
    panel <- quick(
      nick_short_signature, values, data$outcome, n_genes = 12, reference_genes = 3, network = "none"
    )$signature
    patient <- values[panel$genes, 1, drop = FALSE]
    expected <- nick_predict(patient, panel)$table
    expect_equal(predict(panel, if (counted) patient * 0.37 else patient + 3), expected, tolerance = 1e-9)

    cycles <- 35 - data$logs[panel$genes, 1:3]
    expect_error(predict(panel, cycles), "scale = \"ct\"")
    expect_message(scored <- predict(panel, cycles, scale = "ct"), "recalibration")
    expect_equal(scored$score[1], expected$score, tolerance = 0.02)

    marker <- setdiff(panel$genes, unlist(panel$reference_genes))[1]
    written <- as.data.frame(cycles)
    written[marker, 1] <- "Undetermined"
    cycles[marker, 1] <- 40
    scored <- suppressMessages(predict(panel, written, scale = "ct"))
    expect_equal(scored, nick_predict(cycles, panel, scale = "ct")$table, tolerance = 1e-9)
    expect_false(anyNA(scored$score))

    cycles[unlist(panel$reference_genes), 2] <- 40
    reasons <- sample_reasons(panel, prepared_values(panel, unpack_data(cycles), "ct", NULL), NULL, FALSE)
    expect_equal(nzchar(reasons), c(FALSE, TRUE, FALSE))
  }
})

test_that("`genes` restricts an analysis", {
  data <- levels_data()
  prepared <- nick_prepare(data$logs, genes = paste0("G", 11:40))
  fit <- quick(nick_short_signature, prepared, data$outcome, n_genes = 10, network = "none")
  expect_true(all(fit$signature$genes %in% paste0("G", 11:40)))
})
