#' Prepare the values
#'
#' `nick_prepare()` does what the command line does to values: it takes logarithms, turns probes into genes and frees
#' counts of their depth. `nick_log_transform()` only takes log2 of intensities and log2(CPM + 1) of counts,
#' and leaves log values alone.
#' `nick_impute()` drops the genes with many missing values, and fills in the rest with each gene's mean. The analyses
#' do these by themselves; call these to overrule them, or to average probes on the log scale.
#'
#' @inheritParams nick_arguments
#' @param scale The present scale: `"auto"`, `"log"`, `"linear"`, `"abundance"`, `"counts"` or `"ct"`. For
#'   `nick_prepare()`, `"ranks"` keeps only the order of the values within each sample.
#' @param genes The genes that another platform measures, as ids of any kind or a file that lists them. Analyses of the
#'   result use only these, and so do depth and ranks.
#' @param probes,collapse The `mapping` and `method` of [nick_collapse_probes()].
#' @param max_missing The largest share of samples in which a kept gene may be missing.
#' @return The container `x`, changed only where the verb changes it, or else a [nick_data]. A
#'   `SummarizedExperiment` keeps its assay, and gains `logcounts`. A `DGEList` becomes an `EList`.
#' @examplesIf nick_available()
#' values <- rbind(TP53 = c(s1 = 256, s2 = 1024, s3 = NA), MYC = c(0.5, 4, 512))
#' as.matrix(nick_impute(nick_log_transform(values), max_missing = 0.5))
#' @export
nick_prepare <- function(x, network = NULL, probes = NULL, collapse = NULL, scale = NULL, layer = NULL,
                         genes = NULL, ...) {
  like(forward("pp.prepare"), x, logged = TRUE)
}

#' @rdname nick_prepare
#' @export
nick_log_transform <- function(x, scale = NULL, layer = NULL) {
  container <- x
  if (methods::is(x, "SummarizedExperiment") && isTRUE(layer %in% assay_names(x))) {
    S4Vectors::metadata(x)$nickbio$main_assay <- layer
  }
  like(forward("pp.log_transform"), container, logged = TRUE)
}

#' @rdname nick_prepare
#' @export
nick_impute <- function(x, max_missing = NULL, layer = NULL) like(forward("pp.impute"), x)

#' Sum the counts of each donor's cells
#'
#' Cells of one donor are not independent samples, so a question about donors is answered on their sums.
#'
#' @inheritParams nick_arguments
#' @param by The donor: one or more columns of the sample data, or a vector with a value for each cell.
#' @param layer The assay of counts. By default it is sought.
#' @param min_cells Groups with fewer cells are left out.
#' @return A container like `x`, or else a [nick_data], with a column for each donor. The sample data keeps what is
#'   constant within each, and gains `n_cells`.
#' @examplesIf nick_available()
#' cells <- rbind(TP53 = c(c1 = 1, c2 = 2, c3 = 7), MYC = c(0, 4, 3))
#' as.matrix(nick_pseudobulk(cells, c("A", "A", "B")))
#' @export
nick_pseudobulk <- function(x, by, layer = NULL, min_cells = NULL) {
  data <- forward("pp.pseudobulk")
  if (same(data$expression, data$layers[["counts"]])) data$layers$counts <- NULL
  if (is.null(data$layers[["counts"]])) data$notes$X_name <- "counts"
  with_new_columns(data, x)
}

#' Turn probes into genes, or one kind of gene id into another
#'
#' Take logarithms first. Missing values are skipped.
#'
#' @inheritParams nick_arguments
#' @param mapping A named vector from the present id to the gene, a data frame, or a file such as a GEO platform
#'   table. By default the annotation in the gene data for probes, and nickbio's own table for human and mouse ids.
#' @param method `"mean"`, `"median"`, or the probe with the `"max_mean"` or `"max_variance"`.
#' @param ids,to The gene ids wanted: `"symbol"`, `"entrez"` or `"ensembl"`.
#' @param multi_gene Whether a probe with several genes is left out (`"drop"`), or counts for the `"first"` or `"all"`.
#' @return The container `x` with new rows, or else a [nick_data].
#' @examplesIf nick_available()
#' probes <- cbind(s1 = c(p1 = 1, p2 = 3, p3 = 5))
#' genes <- nick_collapse_probes(probes, c(p1 = "TP53", p2 = "TP53", p3 = "MYC"))
#' ids <- data.frame(symbol = c("TP53", "MYC"), entrez = c("7157", "4609"))
#' as.matrix(nick_translate_genes(genes, ids, to = "entrez"))
#' @export
nick_collapse_probes <- function(x, mapping = NULL, method = NULL, ids = NULL, multi_gene = NULL) {
  like(forward("pp.collapse_probes"), x)
}

#' @rdname nick_collapse_probes
#' @export
nick_translate_genes <- function(x, mapping = NULL, to = NULL, method = NULL) {
  like(forward("pp.translate_genes"), x)
}

#' Keep networks with the data
#'
#' `nick_add_network()` matches a network to the genes by name. `nick_combine_networks()` sums several that were
#' added, each with its own beta.
#'
#' @inheritParams nick_arguments
#' @param key_added The name under which the network is kept; by default `"network"`, which the analyses use.
#' @param betas A weight for each network, named by its `key_added`.
#' @return The container `x` with the network added, or else a [nick_data].
#' @examplesIf nick_available()
#' cohort <- nick_simulate(n_genes = 100)
#' chain <- data.frame(from = rownames(cohort)[-1], to = rownames(cohort)[-100])
#' cohort <- nick_add_network(cohort, chain, key_added = "chain")
#' nick_combine_networks(cohort, c(network = 1, chain = 0.1), key_added = "both")
#' @export
nick_add_network <- function(x, network, key_added = NULL) like(forward("pp.add_network"), x)

#' @rdname nick_add_network
#' @export
nick_combine_networks <- function(x, betas, key_added = NULL) like(forward("pp.combine_networks"), x)
