fit_short <- function(x, target, ...) quick(nick_short_signature, x, target, n_genes = 10, ...)

expect_same_scores <- function(fit, x, ...) {
  testthat::expect_equal(predict(fit, x, ...), nick_predict(x, fit, ...)$table, tolerance = 1e-12)
}

test_that("R scores as Python does, for each kind of outcome", {
  new <- cohort()[100:1, 1:7]
  new$expression[1:30, 2] <- NA
  expect_same_scores(analysis(), new)
  expect_same_scores(analysis(), new[-(1:20), 3], allow_missing = TRUE)
  expect_same_scores(fit_short(cohort(), rep(c("EU", "NA", "\u00c5S"), c(30, 20, 10))), new)
  expect_same_scores(fit_short(cohort(), "event", time = "time"), new)
})

test_that("R prepares counts and probes as Python does", {
  network <- cohort()$networks$network
  outcome <- cohort()$samples$outcome
  counts <- round(2^as.matrix(cohort()))
  fit <- fit_short(counts, outcome, network)
  expect_same_scores(fit, Matrix::Matrix(counts, sparse = TRUE))
  expect_same_scores(fit, nick_log_transform(counts))
  expect_error(predict(fit, log2(counts + 0.7)), "another scale")
  expect_equal(predict(fit, log2(counts + 1)), predict(fit, counts))

  probes <- rbind(counts + 0.5, counts * 2 + 1, counts[, 60:1] + 2)
  rownames(probes) <- paste0("probe", 1:300)
  mapping <- stats::setNames(rep(rownames(counts), 3), rownames(probes))
  for (method in c("mean", "median", "max_mean")) {
    training <- if (method == "mean") probes else nick_log_transform(probes)
    fit <- fit_short(nick_collapse_probes(training, mapping, method), outcome, network)
    expect_same_scores(fit, replace(probes, c(5, 400), NA)[, 1:5])
  }
})

test_that("R scales by length and floors intensities as Python does", {
  network <- cohort()$networks$network
  outcome <- cohort()$samples$outcome
  linear <- 2^as.matrix(cohort())
  subtracted <- linear - stats::quantile(linear, 0.05)
  expect_same_scores(fit_short(subtracted, outcome, network), subtracted[, 1:5])
  expect_same_scores(fit_short(linear, outcome, network), replace(linear, 1:3, -2)[, 1:5])

  counts <- nick_data(round(linear))
  counts$layers$effective_length <- 1000 + 300 * sin(linear)
  fit <- fit_short(counts, outcome, network)
  expect_same_scores(fit, counts[, 1:5])
  expect_message(without <- predict(fit, round(linear)[, 1:5]), "no lengths")
  expect_gt(max(abs(without$score - predict(fit, counts[, 1:5])$score)), 0.001)
})

test_that("R scores Python's stored vectors, of format 1 too, alone or in a batch", {
  for (folder in list.dirs(test_path("vectors"), recursive = FALSE)) {
    values <- as.matrix(utils::read.csv(file.path(folder, "values.csv"), row.names = 1))
    expected <- utils::read.csv(file.path(folder, "expected.csv"), colClasses = c(prediction = "character"))
    signature <- nick_read_signature(folder)
    expect_equal(predict(signature, values), expected, tolerance = 1e-10, label = basename(folder))
    expect_equal(predict(signature, values[, 2, drop = FALSE])$score, expected$score[2], tolerance = 1e-10)
    path <- nick_write_signature(signature, withr::local_tempfile(fileext = ".json"))
    expect_identical(predict(nick_read_signature(path), values), predict(signature, values))
  }
})

test_that("an impossible value is named, and ranks take any increasing transform and absent genes", {
  values <- as.matrix(cohort())[, 1:3]
  expect_warning(typed <- predict(analysis(), replace(values, 102, 8712)), "8712 for 'G2' in sample 'sample2'")
  expect_equal(typed, predict(analysis(), replace(values, 102, NA)))
  expect_error(predict(analysis(), values * 1.6), class = "nick_scale_error")

  signature <- nick_read_signature(test_path("vectors", "ranks"))
  values <- as.matrix(utils::read.csv(test_path("vectors", "ranks", "values.csv"), row.names = 1))[-(1:20), ]
  expect_identical(predict(signature, -exp(-values)), predict(signature, values))
  expect_same_scores(signature, values)
})

test_that("a signature file is read back exactly, by R and by Python", {
  path <- nick_write_signature(analysis(), withr::local_tempfile(fileext = ".json"))
  expect_equal(nick_read_signature(path), analysis()$signature, tolerance = 0)
  written_by_python <- reticulate::import("nickbio")$models$Signature$load(path)$to_json()
  writeLines(written_by_python, path)
  expect_identical(predict(nick_read_signature(path), cohort()), predict(analysis(), cohort()))

  writeLines(substr(written_by_python, 1, 500), path)
  expect_error(nick_read_signature(path), "not complete JSON")
  writeLines(sub('"format_version": 3', '"format_version": 99', written_by_python), path)
  expect_error(nick_read_signature(path), "Upgrade")
  writeLines(sub('"center": \\[[^,]*,', '"center": [', written_by_python), path)
  expect_error(nick_read_signature(path), "damaged")
})

test_that("data that cannot be scored is refused", {
  values <- as.matrix(cohort())
  expect_error(predict(analysis(), t(values)), "looks transposed")
  expect_error(predict(analysis(), values[-1, ]), "1 of the signature's 100 genes")
  expect_error(predict(analysis(), values[99:100, ], allow_missing = TRUE), "limit is 80%")
  expect_error(predict(analysis(), values - 8), "another scale or platform")
  expect_error(predict(analysis(), values, probes = "table.csv"), "no argument probes")
  expect_error(predict(nick_pca(values, 2), values), "holds no signature")
})

test_that("a saved result predicts and prints in a session without Python", {
  path <- withr::local_tempfile(fileext = ".rds")
  saveRDS(list(fit = analysis(), x = cohort()[, 1]), path)
  output <- run_script(
    c(
      "saved <- readRDS(Sys.getenv('SAVED'))", "print(saved$fit)", "print(summary(saved$fit))",
      "writeLines(sprintf('%.12f %s', predict(saved$fit, saved$x)$score, isNamespaceLoaded('reticulate')))"
    ),
    c(SAVED = path, RETICULATE_PYTHON = "/no/such/python")
  )
  expect_equal(utils::tail(output, 1), sprintf("%.12f FALSE", nick_predict(cohort()[, 1], analysis())$table$score))
})

test_that("each type of prediction agrees with Python's table", {
  new <- cohort()[, 1:5]
  column <- function(fit, name) stats::setNames(nick_predict(new, fit)$table[[name]], colnames(new))
  expect_equal(predict(analysis(), new, type = "link"), column(analysis(), "score"))
  expect_equal(predict(analysis(), new, type = "response"), column(analysis(), "probability"))
  expect_equal(predict(analysis(), new, type = "class"), factor(column(analysis(), "prediction"), c("0", "1")))
  expect_error(predict(analysis(), new, type = "risk"), "Choose from", class = "nick_argument_error")

  three <- fit_short(cohort(), rep(c("a", "b", "c"), 20))
  probabilities <- predict(three, new, type = "prob")
  expect_equal(unname(rowSums(probabilities)), rep(1, 5))
  expect_equal(probabilities[cbind(colnames(new), column(three, "prediction"))], unname(column(three, "probability")))
  expect_equal(dim(coef(three)), c(10, 3))
  survival <- fit_short(cohort(), "event", time = "time")
  expect_equal(predict(survival, new, type = "risk"), exp(column(survival, "score")))
})

test_that("a model of estimated counts scores them under newer Ensembl versions, and refuses TPM", {
  counts <- structure(outer(2^(1:12), c(1.01, 2.03)), dimnames = list(sprintf("ENSG%011d.1", 1:12), c("a", "b")))
  counts[1, 1] <- 0
  signature <- list(
    scale = "counts", looks_like = "abundance", normalization = "library", reference = list(G = 9),
    genes = LETTERS[1:12], probes = rownames(counts)
  )
  expect_no_error(check_scale(signature, list(counts), NULL))
  tpm <- sweep(counts, 2, 1e6 / colSums(counts), "*")
  expect_error(check_scale(signature, list(tpm), NULL), "another scale")
  expect_error(check_scale(list(scale = "abundance"), list(counts), "counts"), "another scale")
  pairs <- training_probes(signature, sub("([02468])[.]1$", "\\1.7", rownames(counts)))
  expect_equal(pairs$gene[order(pairs$row)], LETTERS[1:12])
})
