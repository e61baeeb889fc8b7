#' nickbio: network-induced classification kernels for gene expression
#'
#' [nick_analyze()] takes expression profiles, an outcome and a gene network to a validated classifier, and tests
#' whether the network helps. The work is done by the Python package nickbio: run [nick_setup()] once.
#' `vignette("nickbio")` follows one data set from limma to the verdict.
#'
#' @references Lavi, Dror and Shamir (2012). Network-induced classification kernels for gene expression profile
#'   analysis. Journal of Computational Biology.
#' @importFrom stats predict
#' @name nickbio-package
#' @aliases nickbio
NULL

#' Arguments that many functions share
#'
#' Each `nick_*` function calls the Python function of that name. An argument that is left out, or left at `NULL`,
#' takes its default from there. The Python function's other arguments are passed by name through `...`; a wrong
#' name gives an error that lists the right ones. Errors have the class `nick_error`.
#'
#' @param x Expression data: a genes x samples matrix or `dgCMatrix` with row and column names, an `ExpressionSet`,
#'   a `SummarizedExperiment`, a `SingleCellExperiment` or a [nick_data].
#' @param target What to predict: the name of a column of the sample data, a vector with a value for each sample, or
#'   a right-censored `survival::Surv()`. A vector that is named by sample is matched by name. Samples with `NA` are
#'   left out.
#' @param network An igraph with named vertices, a data frame whose first two columns are gene ids (with weights in a
#'   column `weight`), an adjacency matrix with names, a file, or the value of [nick_read_network()]. It may be left
#'   out if `x` holds a network from [nick_add_network()].
#' @param positive,negative The two levels to compare. One alone is compared with all others. The result names the
#'   positive level.
#' @param time,horizon Follow-up times, which make `target` the event of a Cox model. With `horizon`, predict an
#'   event by then.
#' @param continuous `TRUE` to predict a number.
#' @param groups Samples of one group, such as a patient, stay in one fold. A column name or a vector.
#' @param protocol `"default"`, or `"paper"` for that of Lavi et al. (2012).
#' @param n_permutations The most random networks, or other permutations, to draw.
#' @param n_repeats The repeats of five-fold cross-validation.
#' @param layer The assay to use in place of the main one.
#' @param mask_var The genes to use: a logical vector, or the name of such a column of the gene data.
#' @param network_key Which network of `x` to use, if it holds several.
#' @param n_jobs The number of workers, which changes no result.
#' @param rng The seed, a whole number. It gives the same result as in Python; `set.seed()` has no effect.
#' @param ... Further arguments of the Python function, by name; see [nick_arguments].
#' @name nick_arguments
NULL
