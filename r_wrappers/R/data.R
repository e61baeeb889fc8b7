#' Expression data with its annotation
#'
#' Every function takes a genes x samples matrix, `dgCMatrix` or data frame, an `ExpressionSet`, a
#' `SummarizedExperiment`, a `SingleCellExperiment`, a `DGEList` or an `EList`. A `nick_data` is the same content as a
#' plain list, for use without Bioconductor. The readers return one.
#'
#' A data frame may hold its gene ids in its first column. Columns such as `entrez` or `Length` are gene annotation.
#'
#' Of several assays, `logcounts` is analysed if there is one, and otherwise the first. Choose another with `layer`.
#'
#' @inheritParams nick_arguments
#' @param samples A data frame with a row for each sample. It is matched to the samples by its row names or its
#'   column of ids, and by position only if it has neither.
#' @return A list of class `nick_data`: `expression` (genes x samples), `layers`, `samples`, `genes`, `networks`,
#'   `embeddings` and `notes`. It has `dim`, `dimnames`, `as.matrix` and `[` methods.
#' @examples
#' values <- matrix(rnorm(12), 3, dimnames = list(c("TP53", "MYC", "ESR1"), paste0("s", 1:4)))
#' cohort <- nick_data(values, data.frame(relapse = c("no", "yes", "no", "yes")))
#' cohort[, cohort$samples$relapse == "yes"]
#' @export
nick_data <- function(x, samples = NULL) {
  data <- name_data(unpack_data(x))
  if (!is.null(samples)) {
    if (!isS4(samples)) samples <- as.data.frame(samples)
    samples <- match_samples(samples, dimnames(data$expression), "samples")
    data$samples[names(samples)] <- samples
  }
  structure(data, class = "nick_data")
}

#' Convert data or a network
#'
#' A `SingleCellExperiment` keeps networks as `rowPairs`; the other containers keep them in their metadata, matched
#' by gene name, so that they survive subsetting. No Python is needed.
#'
#' @param x Expression data of any kind that [nick_data()] takes, or a network from [nick_read_network()].
#' @param to The class wanted.
#' @return An object of that class.
#' @examplesIf requireNamespace("Biobase", quietly = TRUE)
#' values <- matrix(rnorm(12), 3, dimnames = list(c("TP53", "MYC", "ESR1"), paste0("s", 1:4)))
#' nick_convert(values, "ExpressionSet")
#' @export
nick_convert <- function(x, to = c("SummarizedExperiment", "ExpressionSet", "SingleCellExperiment", "igraph")) {
  to <- match.arg(to)
  if (identical(container_class(x), to)) {
    return(x)
  }
  if (to != "igraph") {
    return(pack_data(nick_data(x), to))
  }
  if (!inherits(x, "nick_network")) fail("Only a nick_network becomes an igraph, not a ", class(x)[1], ".")
  pack_igraph(x)
}

#' @export
dim.nick_data <- function(x) dim(x$expression)

#' @export
dimnames.nick_data <- function(x) dimnames(x$expression)

#' @export
as.matrix.nick_data <- function(x, ...) as.matrix(x$expression)

#' @export
`[.nick_data` <- function(x, i, j, ...) {
  if (nargs() == 2) {
    return(unclass(x)[i])
  }
  i <- stats::setNames(seq_len(nrow(x)), rownames(x))[i]
  j <- stats::setNames(seq_len(ncol(x)), colnames(x))[j]
  if (anyNA(c(i, j))) fail("The subset names genes or samples that the data lacks, or holds NA.")
  x$expression <- x$expression[i, j, drop = FALSE]
  x$layers <- lapply(x$layers, function(layer) layer[i, j, drop = FALSE])
  x$genes <- x$genes[i, , drop = FALSE]
  x$samples <- x$samples[j, , drop = FALSE]
  x$networks <- lapply(x$networks, function(adjacency) adjacency[i, i, drop = FALSE])
  x$embeddings <- lapply(x$embeddings, function(embedding) embedding[j, , drop = FALSE])
  x
}

#' @export
print.nick_data <- function(x, ...) {
  cat("<nick_data>", nrow(x), "genes x", ncol(x), "samples\n")
  for (part in c("samples", "genes", "layers", "networks", "embeddings")) {
    if (length(x[[part]])) cat("  $", part, ": ", toString(names(x[[part]]), 70), "\n", sep = "")
  }
  invisible(x)
}

#' @export
print.nick_network <- function(x, ...) {
  cat("<nick_network>", length(x$genes), "genes,", nrow(x$edges), "edges\n")
  invisible(x)
}

#' @export
as.data.frame.nick_network <- function(x, ...) x$edges
