kernel <- function(x, ...) crossprod(nick_nick(x, ..., n_jobs = 1))

test_that("the kernel equals a dense solve in R, for every kind of data", {
  needs("Biobase", "SummarizedExperiment", "SingleCellExperiment")
  values <- as.matrix(cohort())
  adjacency <- cohort()$networks$network
  expected <- crossprod(values, solve(diag(1 + Matrix::rowSums(adjacency)) - as.matrix(adjacency), values))
  for (class in c("ExpressionSet", "SummarizedExperiment", "SingleCellExperiment")) {
    expect_equal(kernel(nick_convert(cohort(), class)), expected, tolerance = 1e-6)
  }
  for (x in list(values, Matrix::Matrix(values, sparse = TRUE), as.data.frame(values))) {
    expect_equal(kernel(x, adjacency), expected, tolerance = 1e-6)
  }
})

test_that("every kind of network gives the same kernel", {
  needs("igraph")
  values <- as.matrix(cohort())
  edges <- data.frame(from = rownames(values)[1:30], to = rownames(values)[3:32], weight = 1)
  graph <- igraph::graph_from_data_frame(edges, directed = FALSE)
  csv <- withr::local_tempfile(fileext = ".csv")
  rds <- withr::local_tempfile(fileext = ".rds")
  utils::write.csv(edges[1:2], csv, row.names = FALSE)
  saveRDS(graph, rds)
  read <- nick_read_network(csv)
  networks <- list(graph, as.matrix(edges[1:2]), as.matrix(graph[]), csv, rds, read, nick_convert(read, "igraph"))
  for (network in networks) expect_equal(kernel(values, network), kernel(values, edges))
  expect_equal(kernel(values, transform(edges, weight = 3)), kernel(values, edges, beta = 3), tolerance = 1e-6)
})

test_that("a target is a column, a vector, a vector named by sample, or a Surv", {
  needs("survival")
  samples <- cohort()$samples
  score <- function(target, ...) quick(nick_cross_validate, cohort(), target, ...)$predictions$score
  expect_equal(score(samples$outcome == 1), score("outcome"))
  expect_equal(score(rev(stats::setNames(samples$outcome, rownames(samples)))), score("outcome"))
  expect_equal(score(factor(samples$outcome), positive = "1"), score("outcome", positive = 1))
  expect_equal(score(survival::Surv(samples$time, samples$event)), score("event", time = "time"))
  expect_length(score(replace(samples$outcome, 1:3, NA), groups = FALSE), 57)
})

test_that("names, factors, missing values and sparse matrices come back from Python unchanged", {
  needs("python")
  values <- matrix(c(1, NA, 0, 0, pi, 0), 3, dimnames = list(c("NA", "HLA-A", "\u03b2-cat"), c("1", "a b")))
  samples <- data.frame(
    `tumour grade` = ordered(c(NA, "high"), c("low", "high")), text = c("NA", NA), flag = c(NA, TRUE), n = 1:2,
    check.names = FALSE
  )
  for (x in list(values, Matrix::Matrix(values, sparse = TRUE), values[1, 1, drop = FALSE])) {
    sent <- nick_data(x, samples[seq_len(ncol(x)), ])
    back <- nick_log_transform(sent, scale = "log")
    expect_identical(back[c("expression", "samples")], sent[c("expression", "samples")])
  }
})

test_that("a container keeps its class and its metadata", {
  needs("python", "SummarizedExperiment", "Biobase")
  counts <- round(2^as.matrix(cohort()))
  experiment <- SummarizedExperiment::SummarizedExperiment(list(counts = counts), metadata = list(mine = sum))
  logged <- nick_log_transform(experiment)
  expect_equal(SummarizedExperiment::assay(logged, "logcounts"), log2(t(t(counts) / colSums(counts)) * 1e6 + 1))
  expect_identical(S4Vectors::metadata(logged)$mine, sum)

  eset <- nick_add_network(Biobase::ExpressionSet(counts, annotation = "chip"), cohort()$networks$network)
  expect_identical(Biobase::annotation(eset), "chip")
  expect_equal(nick_data(eset[50:1, ])$networks$network, cohort()$networks$network[50:1, 50:1])
})

test_that("bad input names the cause, and the session lives on", {
  values <- as.matrix(cohort())
  network <- cohort()$networks$network
  outcome <- cohort()$samples$outcome
  refused <- function(call, message) expect_error(call, message, class = "nick_error")
  refused(nick_analyze(t(values), outcome, network), "looks transposed")
  refused(nick_nick(t(values), network), "looks transposed")
  refused(nick_data(t(values), data.frame(outcome)), "looks transposed")
  refused(nick_analyze(unname(values), outcome, network), "lacks row names")
  refused(nick_analyze(`colnames<-`(values, NULL), outcome, network), "lacks column names")
  refused(nick_analyze(values, outcome[-1], network), "59 values for 60 samples")
  refused(nick_analyze(values, c(stats::setNames(outcome, colnames(values))[-1], z = 1), network), "It lacks")
  refused(nick_analyze(values, outcome), "nick_add_network()")
  refused(nick_analyze(values, outcome, "absent.tsv"), "absent.tsv")
  refused(nick_analyze(values, outcome, as.matrix(network)[, -1]), "must be square")
  refused(nick_analyze(cohort(), "outcom"), "no column 'outcom'")
  refused(nick_analyze(cohort()), "'target' is missing")
  refused(nick_analyze(cohort(), "outcome", seed = 1), "no argument 'seed'.*rng")
  refused(nick_analyze(cohort(), sum), "class function cannot be passed")
  refused(nick_analyze(list(1), outcome), "not an object of class list")
  refused(nick_analyze(values[0, ], outcome), "empty")
  refused(nick_analyze(array("a", dim(values), dimnames(values)), outcome), "character values")
  refused(nick_validate(cohort(), "outcome", cohort()), "result of nick_analyze")
  expect_s3_class(nick_pca(values, 2), "nick_result")
})
