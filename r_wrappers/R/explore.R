#' NICK's meta-features
#'
#' Blends each gene with its neighbours, so that `crossprod()` of the result is the NICK kernel. Any linear method
#' that is given these features uses the network. The values are taken as they are.
#'
#' @inheritParams nick_arguments
#' @param beta The weight of the network.
#' @param root `"symmetric"`, or `"cholesky"` as in the paper.
#' @return A genes x samples matrix.
#' @examplesIf nick_available()
#' features <- nick_nick(nick_simulate(n_samples = 20, n_genes = 100), beta = 1)
#' crossprod(features)[1:3, 1:3]
#' @export
nick_nick <- function(x, network = NULL, beta = NULL, root = NULL, mask_var = NULL, ...) {
  data <- forward("tl.nick")
  mask <- if (is.null(mask_var)) TRUE else if (is_string(mask_var)) data$genes[[mask_var]] else mask_var
  `rownames<-`(t(data$embeddings[["X_nick"]]), rownames(data)[mask])
}

#' Principal components and clusters, on the network kernel
#'
#' `nick_cluster()` groups samples by k-means on the kernel, or genes by their correlation.
#'
#' @inheritParams nick_arguments
#' @param n_comps,n_clusters How many components or clusters.
#' @param beta The weight of the network. 0, the default for `nick_pca()`, needs none.
#' @param axis `"samples"` or `"genes"`.
#' @return A [nick_result] with a `table`. That of `nick_pca()` also has `scores`.
#' @examplesIf nick_available()
#' cohort <- nick_simulate(n_genes = 200, effect = 2)
#' nick_pca(cohort, n_comps = 3, beta = 1)$table
#' table(nick_cluster(cohort, 2)$table$cluster, cohort$samples$outcome)
#' @export
nick_pca <- function(x, n_comps = NULL, network = NULL, beta = NULL, ...) forward("tl.pca")

#' @rdname nick_pca
#' @export
nick_cluster <- function(x, n_clusters = NULL, network = NULL, beta = NULL, axis = NULL, ...) forward("tl.cluster")

#' Test whether genes that are close in the network are co-expressed
#'
#' @inheritParams nick_arguments
#' @param n_pairs The most pairs of each kind to draw.
#' @return A [nick_result] whose `table` has the mean absolute correlation at each distance.
#' @examplesIf nick_available()
#' cohort <- nick_simulate(n_genes = 200, effect = 2)
#' nick_coexpression(cohort, n_pairs = 1000, n_permutations = 19)$table
#' @export
nick_coexpression <- function(x, network = NULL, n_pairs = NULL, n_permutations = NULL, ...) {
  forward("tl.coexpression")
}

#' Test genes for enrichment in gene sets
#'
#' A hypergeometric test among the measured genes. The top genes of a model fall into pathways even on noise, so their
#' p-values test each set's score against the outcome instead, which must be a column of the sample data.
#'
#' @inheritParams nick_arguments
#' @param gene_sets A named list of gene ids, or a GMT file. By default MSigDB's hallmarks and Reactome.
#' @param genes Gene ids, or the name of a column of the gene data that holds clusters or marks genes as `TRUE`.
#' @param analysis,n_top In place of `genes`: a result of [nick_analyze()], and how many of its top genes to test.
#' @return A [nick_result] with a `table`.
#' @examplesIf nick_available()
#' cohort <- nick_simulate(n_genes = 200)
#' summary(nick_enrich(cohort, split(rownames(cohort), cohort$genes$module), "planted"))
#' @export
nick_enrich <- function(x, gene_sets = NULL, genes = NULL, analysis = NULL, n_top = NULL, ...) forward("tl.enrich")

#' Infer Boolean rules from a time course (REVEAL)
#'
#' @inheritParams nick_arguments
#' @param time,series What orders the samples, and what tells separate time courses apart: columns of the sample
#'   data, or vectors. By default the columns of `x` are one course, in order.
#' @param max_inputs The most inputs that a gene may have.
#' @param threshold A gene is on above this number, or `"median"`, `"mean"` or `"kmeans"`.
#' @return A [nick_result] with a `table` of rules, and their `edges`.
#' @examplesIf nick_available()
#' course <- rbind(A = c(0, 1, 1, 0, 0), B = c(0, 0, 1, 1, 0))
#' colnames(course) <- paste0("hour", 0:4)
#' nick_reveal(course)$table[c("gene", "rule")]
#' @export
nick_reveal <- function(x, time = NULL, series = NULL, max_inputs = NULL, threshold = NULL, ...) forward("tl.reveal")
