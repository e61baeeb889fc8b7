counts <- function() `storage.mode<-`(round(2^as.matrix(cohort())), "integer")

# Containers with parts that Python has no place for.
full_containers <- once(function() {
  needs("Biobase", "edgeR", "SingleCellExperiment", "survival")
  values <- counts()
  samples <- data.frame(day = as.Date("2020-01-01") + 0:59, n = c(NA, 1:59), row.names = colnames(values))
  samples$os <- survival::Surv(1:60, rep(0:1, 30))
  calls <- ifelse(values > 200, "P", "A")
  eset <- Biobase::ExpressionSet(
    Biobase::assayDataNew(exprs = values, calls = calls, se.exprs = array(NA, dim(values), dimnames(values))),
    Biobase::AnnotatedDataFrame(samples, data.frame(labelDescription = c("Day", "Number", "Survival"))),
    experimentData = Biobase::MIAME(lab = "ours"), annotation = "chip"
  )
  experiment <- SummarizedExperiment::SummarizedExperiment(
    list(counts = values, calls = calls, tpm = values / 3),
    rowData = S4Vectors::DataFrame(tags = IRanges::CharacterList(as.list(rep("a", 100))), run = S4Vectors::Rle(1, 100)),
    colData = samples[1:2], metadata = list(mine = sum)
  )
  experiment$os <- samples$os
  cells <- methods::as(experiment, "SingleCellExperiment")
  SummarizedExperiment::assay(cells, "logcounts") <- Matrix::Matrix(log2(values + 1), sparse = TRUE)
  SingleCellExperiment::reducedDim(cells, "pca") <- structure(cbind(PC1 = 1:60), percentVar = 40)
  SingleCellExperiment::altExp(cells, "spikes") <- experiment[1:3, ]
  SingleCellExperiment::mainExpName(cells) <- "genes"
  digital <- edgeR::calcNormFactors(edgeR::DGEList(values, group = factor(rep(1:2, 30), 1:3), samples = samples[1:2]))
  list(eset = eset, experiment = experiment, cells = cells, digital = digital, voomed = limma::voom(digital))
})

without_ours <- function(x) {
  if (methods::is(x, "ExpressionSet")) {
    x@experimentData@other <- unname(x@experimentData@other[0])
    x@assayData <- as.list(x@assayData, sorted = TRUE)
  } else if (methods::is(x, "SummarizedExperiment")) {
    S4Vectors::metadata(x)$nickbio <- NULL
    if (methods::is(x, "SingleCellExperiment")) SingleCellExperiment::rowPairs(x) <- list()
  } else {
    x$nickbio <- NULL
  }
  x
}

test_that("a container comes back identical, but for what the verb adds", {
  network <- cohort()$networks$network
  for (x in full_containers()) {
    linked <- nick_add_network(x, network)
    expect_identical(without_ours(linked), without_ours(x))
    expect_equal(nick_data(linked[50:1, ])$networks$network, network[50:1, 50:1])
    expect_identical(without_ours(nick_impute(x)), without_ours(x))
    joined <- nick_join_samples(x, data.frame(sample = rev(colnames(x)), age = 60:1))
    expect_equal(nick_data(joined)$samples$age, 1:60)
    expect_identical(as.list(nick_data(joined)$samples)[names(nick_data(x)$samples)], as.list(nick_data(x)$samples))
  }
})

test_that("logarithms are added beside the counts", {
  expected <- log2(t(t(counts()) / colSums(counts())) * 1e6 + 1)
  logged <- nick_log_transform(full_containers()$experiment)
  expect_equal(SummarizedExperiment::assay(logged, "logcounts"), expected)
  SummarizedExperiment::assay(logged, "logcounts") <- NULL
  expect_identical(without_ours(logged), full_containers()$experiment)
  assays <- function(...) as.list(SummarizedExperiment::assays(nick_log_transform(...)))
  before <- as.list(SummarizedExperiment::assays(full_containers()$cells))
  expect_equal(assays(full_containers()$cells, layer = "counts"), replace(before, "logcounts", list(expected)))
  expect_equal(
    assays(full_containers()$experiment, "linear", "tpm"), replace(before, "logcounts", list(log2(before$tpm)))
  )
  logged <- nick_log_transform(full_containers()$digital)
  expect_s4_class(logged, "EList")
  expect_equal(logged$E, expected)
  expect_identical(logged$other$counts, counts())
})

test_that("with new rows a container keeps all that belongs to its samples", {
  mapping <- stats::setNames(paste0("gene", 1:100 %% 40), rownames(counts()))
  for (x in full_containers()) {
    genes <- nick_prepare(x, probes = mapping)
    expect_true(methods::validObject(genes))
    expect_setequal(rownames(genes), mapping)
    expect_identical(nick_data(genes)$samples, nick_data(x)$samples)
    expect_equal(as.matrix(nick_data(genes)), as.matrix(nick_prepare(nick_data(x), probes = mapping)))
    expect_identical(class(nick_collapse_probes(x, mapping, "max_mean")), class(x))
  }
  cells <- full_containers()$cells
  genes <- nick_collapse_probes(cells, mapping)
  expect_identical(SingleCellExperiment::int_colData(genes), SingleCellExperiment::int_colData(cells))
  expect_identical(SummarizedExperiment::assayNames(genes), c("counts", "tpm", "logcounts"))
})

test_that("pseudobulk sums the counts of a container", {
  cells <- full_containers()$cells
  cells$donor <- rep(c("A", "B", "C"), 20)
  bulk <- nick_pseudobulk(cells, "donor")
  expect_equal(SummarizedExperiment::assay(bulk, "counts"), t(rowsum(t(counts()), cells$donor)))
  expect_identical(SummarizedExperiment::rowData(bulk), SummarizedExperiment::rowData(cells))
  expect_equal(as.matrix(nick_pseudobulk(counts(), cells$donor)), SummarizedExperiment::assay(bulk, "counts"))
})

test_that("voom takes the counts of a container that also has logcounts", {
  outcome <- cohort()$samples$outcome
  found <- nick_limma(full_containers()$cells, ~outcome, voom = TRUE)
  expect_equal(found$table, nick_limma(counts(), ~outcome)$table)
})

goes_through <- function(x, design, expected, target, ...) {
  for (verb in c(nick_limma, nick_differential_expression)) {
    found <- verb(x, design)$table
    testthat::expect_identical(dimnames(found), dimnames(expected))
    testthat::expect_lt(max(abs(found - expected)), 1e-10)
  }
  edges <- data.frame(a = rownames(x)[-1], b = rownames(x)[-nrow(x)])
  fit <- nick_analyze(x, target, edges, n_permutations = 1, n_repeats = 1, n_jobs = 1, ...)
  testthat::expect_gt(fit$auc, 0.75)
  scores <- predict(fit, x)
  testthat::expect_equal(scores, nick_predict(x, fit)$table, tolerance = 1e-9)
  testthat::expect_equal(predict(fit, x[, 2:3])$score, scores$score[2:3])
}

limma_table <- function(y, design) {
  table <- limma::topTable(limma::eBayes(limma::lmFit(y, design)), ncol(design), Inf, sort.by = "none")
  table[c("logFC", "AveExpr", "t", "P.Value", "adj.P.Val", "B")]
}

test_that("ALL and bladderbatch go through limma, the analysis and predict as they are", {
  needs("python", "ALL", "bladderbatch", "limma")
  utils::data("ALL", package = "ALL", envir = environment())
  expected <- limma_table(ALL, stats::model.matrix(~mol.biol, Biobase::pData(ALL)))
  goes_through(ALL, ~mol.biol, expected, "mol.biol", positive = "BCR/ABL", negative = "NEG")
  utils::data("bladderdata", package = "bladderbatch", envir = environment())
  x <- bladderEset
  expected <- limma_table(x, stats::model.matrix(~ factor(batch) + cancer, Biobase::pData(x)))
  goes_through(x, ~ factor(batch) + cancer, expected, "cancer", positive = "Cancer")
})

test_that("a DGEList of real counts gives the table of limma's workflow, raw, normalised or after voom", {
  needs("python", "edgeR")
  skip_if(Sys.getenv("NICKBIO_TEST_DATA") == "", "NICKBIO_TEST_DATA does not name the folder of real data")
  read <- function(name) {
    utils::read.delim(file.path(Sys.getenv("NICKBIO_TEST_DATA"), "data/cohorts/tb_hiv_counts", name), row.names = 1)
  }
  raw <- edgeR::DGEList(read("expression.tsv.gz"), samples = read("samples.tsv"))
  design <- stats::model.matrix(~Disease, raw$samples)
  normalised <- edgeR::calcNormFactors(raw[edgeR::filterByExpr(raw, design), , keep.lib.sizes = FALSE])
  voomed <- limma::voom(normalised, design)
  expected <- limma_table(voomed, design)
  expect_equal(sum(expected$adj.P.Val < 0.05), 6185)
  goes_through(raw, ~Disease, expected, "Disease", positive = "tb_hiv")
  expect_lt(max(abs(nick_limma(normalised, ~Disease)$table - expected)), 1e-10)
  expect_lt(max(abs(nick_limma(voomed)$table - expected)), 1e-10)
})
