test_that("odd samples get no prediction, with Python or without", {
  path <- trap("odd_samples")
  read <- function(name) as.matrix(utils::read.csv(path(paste0(name, ".csv")), row.names = 1))
  fit <- quick(nick_analyze, read("a"), rep(0:1, 50), utils::read.csv(path("network.csv")), n_permutations = 1)
  mixed <- cbind(read("gaps")[, 1:6], read("tissue")[, 1, drop = FALSE], read("zeros"))
  expect_equal(which(is.na(predict(fit, mixed)$probability)), c(2, 7, 8))
  expect_false(anyNA(predict(fit, read("zero_filled"), type = "prob")))
  expect_equal(which(nzchar(sample_reasons(fit$signature, mixed, NULL, FALSE))), c(2, 7, 8))
})

test_that("renamed genes are found", {
  values <- as.matrix(cohort())
  rownames(values)[1:3] <- c("SEPT9", "MARCH1", "TP53")
  network <- data.frame(a = rownames(values)[-1], b = rownames(values)[-100])
  fit <- quick(nick_analyze, values, cohort()$samples$outcome, network, n_permutations = 1)
  renamed <- `rownames<-`(values, replace(rownames(values), 3, "ENSG00000141510"))
  expect_equal(predict(fit, renamed), predict(fit, values))
})
