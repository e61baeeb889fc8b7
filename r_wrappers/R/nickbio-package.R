#' nickbio: network-induced classification kernels for gene expression
#'
#' [nick_analyze()] takes expression profiles, an outcome and a gene network to a validated classifier, and tests
#' whether the network helps. The work is done by the Python package nickbio: run [nick_setup()] once.
#' `vignette("nickbio")` follows one data set from limma to the verdict.
#'
#' @references Lavi, Dror and Shamir (2012). Network-induced classification kernels for gene expression profile
#'   analysis. Journal of Computational Biology.
#' @importFrom stats coef confint predict
#' @name nickbio-package
#' @aliases nickbio
NULL

#' Arguments that many functions share
#'
#' Each `nick_*` function calls the Python function of that name. An argument that is left out, or left at `NULL`,
#' takes its default from there. The Python function's other arguments are passed by name through `...`; a wrong
#' name gives an error that lists the right ones. Each kind of error has [a class][nick_conditions].
#'
#' @param x Expression data: a genes x samples matrix, `dgCMatrix` or data frame with names, an `ExpressionSet`,
#'   a `SummarizedExperiment`, a `SingleCellExperiment`, a `DGEList`, an `EList` or a [nick_data].
#' @param target What to predict: the name of a column of the sample data, a vector with a value for each sample, or
#'   a right-censored `survival::Surv()`. A vector with names is matched to the samples by them, or refused. Samples
#'   with `NA` are left out.
#' @param network An igraph with named vertices, a data frame whose first two columns are gene ids (with weights in a
#'   column `weight`), an adjacency matrix with names, a file, or the value of [nick_read_network()]. By default it
#'   is the one that `x` holds from [nick_add_network()]; or else human and mouse genes get the built-in STRING, and
#'   other features none. `FALSE` or `"none"` asks for none. [nick_analyze()] also takes a named list of networks, and
#'   gives each a verdict.
#' @param positive,negative The two levels to compare. One alone is compared with all others. The result names the
#'   positive level.
#' @param time,horizon Follow-up times, which make `target` the event of a Cox model. With `horizon`, predict an
#'   event by then, weighted for censoring.
#' @param time_unit The unit of the times, such as `"months"`.
#' @param continuous `TRUE` to predict a number.
#' @param groups Samples of one group, such as a patient, stay in one fold: a column name or a vector. By default
#'   a column that reads or behaves as donors do is found, and `FALSE` turns that off.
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

#' Errors and warnings
#'
#' Every error has the class `nick_error` and one of the classes below, so `tryCatch()` need not read its text.
#' Warnings have the class `nick_warning`. Notes, such as how many samples were left out, are messages.
#'
#' | Class | The fault is in |
#' |---|---|
#' | `nick_argument_error` | an argument's name or type |
#' | `nick_data_error` | the expression matrix |
#' | `nick_sample_error` | the samples' ids or number, which do not match |
#' | `nick_gene_error` | the gene ids, or genes that a signature needs |
#' | `nick_scale_error` | the scale of the values |
#' | `nick_target_error` | the outcome |
#' | `nick_network_error` | the network |
#' | `nick_design_error` | a design or contrast |
#' | `nick_signature_error` | a signature, or its fit with the data |
#' | `nick_file_error`, `nick_download_error` | a file, or a download |
#' | `nick_input_error` | any other input |
#' | `nick_setup_error` | Python, or a missing package |
#' | `nick_memory_error` | the job's size |
#' | `nick_internal_error` | nickbio itself |
#'
#' @examples
#' tryCatch(nick_data(matrix(1:4, 2)), nick_gene_error = function(condition) "The genes need names.")
#' @name nick_conditions
NULL
