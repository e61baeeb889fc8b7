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

  gaps <- survival::Surv(replace(samples$time, 1:20, NA), replace(samples$event, 21, NA))
  expect_length(score(gaps), survival::coxph(gaps ~ 1)$n)
  x <- cohort()
  x$samples$os <- gaps
  expect_equal(quick(nick_cross_validate, x, "os")$predictions$score, score(gaps))
})

test_that("levels that differ only in case stay apart", {
  genotype <- rep(c("AA", "Aa", "aa"), 20)
  for (target in list(genotype, factor(genotype))) {
    expect_setequal(quick(nick_short_signature, cohort(), target, n_genes = 5)$signature$classes, genotype)
  }
  found <- nick_differential_expression(cohort(), ~genotype, contrast = "Aa - AA")
  means <- function(level) rowMeans(as.matrix(cohort())[, genotype == level])
  expect_equal(coef(found), means("Aa") - means("AA"))
})

test_that("a data frame's ids and annotation are not taken for samples", {
  values <- as.matrix(cohort())
  rownames(values) <- format(1e5 + 0:99, scientific = FALSE)
  ids <- 1e5 + 0:99
  for (x in list(values, round(2^(values / 2)))) {
    tables <- list(
      data.frame(entrez = ids, x), data.frame(V1 = ids, x, row.names = NULL), cbind(GeneID = ids, x),
      data.frame(Geneid = ids, Length = 100:1, x, row.names = NULL), data.frame(a = c(ids, 1), rbind(x, 1))[-101, ]
    )
    for (table in tables) expect_identical(as.matrix(nick_data(table)), x)
    expect_identical(as.matrix(nick_data(as.data.frame(x))), x)
  }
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

test_that("bad input names the cause, has the class of its kind, and the session lives on", {
  values <- as.matrix(cohort())
  network <- cohort()$networks$network
  outcome <- cohort()$samples$outcome
  refused <- function(call, message, kind) {
    expect_s3_class(expect_error(call, message, class = paste0("nick_", kind, "_error")), "nick_error")
  }
  refused(nick_analyze(t(values), outcome, network), "looks transposed", "sample")
  refused(nick_nick(t(values), network), "looks transposed", "data")
  refused(nick_data(t(values), data.frame(outcome)), "looks transposed", "sample")
  refused(nick_analyze(unname(values), outcome, network), "lacks row names", "gene")
  refused(nick_analyze(`colnames<-`(values, NULL), outcome, network), "lacks column names", "sample")
  refused(nick_analyze(values, outcome[-1], network), "59 values for 60 samples", "sample")
  refused(nick_analyze(values, outcome, "absent.tsv"), "absent.tsv", "file")
  refused(nick_nick(values), "nick_add_network()", "network")
  refused(nick_analyze(values, outcome, as.matrix(network)[, -1]), "must be square", "network")
  refused(nick_analyze(values, outcome, data.frame(a = "x", b = "y")), "G1|G0", "network")
  refused(nick_analyze(values, outcome, list(network, network)), "a name each", "network")
  refused(nick_analyze(cohort(), "outcom"), "no column 'outcom'", "target")
  refused(nick_analyze(cohort(), rep("a", 60)), "'a'", "target")
  refused(nick_analyze(cohort()), "'target' is missing", "argument")
  refused(nick_analyze(cohort(), "outcome", seed = 1), "no argument 'seed'.*rng", "argument")
  refused(nick_analyze(cohort(), sum), "class function cannot be passed", "argument")
  refused(nick_analyze(list(1), outcome), "not an object of class list", "data")
  refused(nick_analyze(values[0, ], outcome), "empty", "data")
  refused(nick_analyze(array("a", dim(values), dimnames(values)), outcome), "character values", "data")
  refused(nick_log_transform(values - 100, scale = "counts"), "counts", "scale")
  refused(nick_differential_expression(cohort(), ~outcome, coef = "age"), "Unknown coefficient", "design")
  refused(nick_validate(cohort(), "outcome", cohort()), "result of nick_analyze", "argument")
  expect_s3_class(nick_pca(values, 2), "nick_result")
})
