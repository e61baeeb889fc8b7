#' Differential expression
#'
#' `nick_limma()` runs limma in this R session: `lmFit()` and `eBayes()` on log values, with the weights of an `EList`.
#' Counts first go through `filterByExpr()`, TMM and `voom()`; a `DGEList` that you have normalised keeps its genes and
#' its factors, or its `offset`. `nick_differential_expression()` computes the same as limma 3.54 without it. With
#' missing values, limma from 3.62 estimates the prior in another way.
#'
#' Samples with a missing term or block are left out, and so are unused levels.
#'
#' @inheritParams nick_arguments
#' @param design A one-sided formula over the sample data and the variables where it was written, or a design matrix.
#'   By default the design that `x` holds, as the value of `voom()` does.
#' @param coef The name or number of the coefficient to test; by default the last. In `nick_limma()`, several give
#'   one joint F-test.
#' @param contrast In place of `coef`: arithmetic on levels or coefficients such as `"(B + C)/2 - A"`, a named
#'   vector of weights, one weight for each coefficient, or the value of `limma::makeContrasts()`.
#' @param trend,robust As in `limma::eBayes()`.
#' @param block Samples of one block, such as a patient, are correlated (`limma::duplicateCorrelation()`): a column
#'   of the sample data, or a vector.
#' @param voom Whether the values are counts; by default they are examined. `TRUE` takes the assay `counts`, if there
#'   is one.
#' @param weights A weight for each sample, as from `limma::arrayWeights()`, or a genes x samples matrix. For counts
#'   they multiply voom's.
#' @param treat Test whether the log2 fold change exceeds this, as `limma::treat(lfc = )` does.
#' @param ... `layer`, `mask_var` (see [nick_arguments]; for counts it takes the place of the filter) and
#'   `library_size` (in place of the filter and TMM).
#' @return A [nick_result] whose `table` has the columns of `limma::topTable()`, in the order of the genes. That of
#'   `nick_limma()` is also limma's fit, for `topTable()`, `decideTests()` and `volcanoplot()`. It has every
#'   coefficient of its `design` matrix or, with `contrast`, the contrasts.
#' @examplesIf nick_available() && requireNamespace("limma", quietly = TRUE)
#' cohort <- nick_simulate(n_samples = 40, n_genes = 200, effect = 1)
#' fit <- nick_limma(cohort, ~outcome, trend = TRUE)
#' limma::topTable(fit, "outcome", number = 3)
#' summary(limma::decideTests(fit))
#' head(confint(nick_differential_expression(cohort, ~outcome)))
#' @export
nick_limma <- function(x, design, coef = NULL, contrast = NULL, trend = NULL, robust = NULL, block = NULL,
                       voom = NULL, weights = NULL, treat = NULL, ...) {
  design <- evaluate_design(design, x)
  last_limma$wanted <- TRUE
  on.exit(rm(list = ls(last_limma), envir = last_limma))
  result <- forward("tl.limma")
  result <- as_top_table(result)
  with_fit(result, last_limma$fit, unpack_data(x)$genes)
}

#' @rdname nick_limma
#' @export
nick_differential_expression <- function(x, design, coef = NULL, contrast = NULL, voom = NULL, weights = NULL,
                                         treat = NULL, ...) {
  design <- evaluate_design(design, x)
  result <- forward("tl.differential_expression")
  as_top_table(result)
}

#' Test gene sets, or the network's modules
#'
#' `nick_camera()` asks whether the genes of a set change more than the others (`limma::camera()`), and `nick_fry()`
#' whether they change at all (`limma::fry()`). The values are prepared as for [nick_limma()].
#'
#' @inheritParams nick_arguments
#' @inheritParams nick_limma
#' @param gene_sets A named list of gene ids or of row numbers, as from `limma::ids2indices()`, or a GMT file. By
#'   default the modules of the network: its Louvain communities, which are found without the expression.
#' @param inter_gene_correlation camera's `inter.gene.cor`. `NA` estimates it for each set.
#' @param ... `min_size`, `max_size`, the modules' `resolution`, and the arguments of [nick_limma()].
#' @return A [nick_result] whose `table` is limma's, with the `genes` of each set.
#' @examplesIf nick_available() && requireNamespace("limma", quietly = TRUE)
#' cohort <- nick_simulate(n_samples = 40, n_genes = 200, effect = 1)
#' nick_camera(cohort, ~outcome)$table[1:3, 1:4]
#' nick_fry(cohort, ~outcome, list(first = c("G1", "G2", "G3")))
#' @export
nick_camera <- function(x, design, gene_sets = NULL, network = NULL, coef = NULL, contrast = NULL,
                        inter_gene_correlation = NULL, ...) {
  design <- evaluate_design(design, x)
  gene_sets <- sets_of_ids(gene_sets, x)
  if (isTRUE(is.na(inter_gene_correlation))) inter_gene_correlation <- NaN
  forward("tl.camera")
}

#' @rdname nick_camera
#' @export
nick_fry <- function(x, design, gene_sets = NULL, network = NULL, coef = NULL, contrast = NULL, block = NULL, ...) {
  design <- evaluate_design(design, x)
  gene_sets <- sets_of_ids(gene_sets, x)
  forward("tl.fry")
}

sets_of_ids <- function(sets, x) {
  if (is.null(sets) || is_string(sets)) {
    return(sets)
  }
  ids <- c(unpack_data(x)$gene_ids)
  if (!is.list(sets)) sets <- list(sets)
  if (is.null(names(sets))) names(sets) <- paste0("set", seq_along(sets))
  refuse_repeats(names(sets), "gene", "Each set needs its own.")
  lapply(sets, function(set) {
    if (is.numeric(set) && !all(set %in% seq_along(ids))) {
      fail("Numbers in a gene set are rows, from 1 to ", length(ids), ". Give gene ids as text.", kind = "gene")
    }
    I(if (is.numeric(set) || is.logical(set)) ids[set] else as.character(set))
  })
}

# With an attribute of its own, the table would no longer equal limma's.
as_top_table <- function(result) {
  attr(result$table, "lineage") <- NULL
  result
}

# limma's functions need `design` to be the matrix, so the result's own text is kept aside.
with_fit <- function(result, fit, genes) {
  parts <- lapply(stats::setNames(nm = setdiff(names(fit), names(result))), function(name) fit[[name]])
  ids <- rownames(fit$coefficients)
  if (length(genes) && !anyDuplicated(ids)) parts$genes <- genes[match(ids, rownames(genes)), , drop = FALSE]
  structure(
    c(replace(unclass(result), "design", list(fit$design)), parts),
    words = attr(result, "words"), formula = result$design, limma_parts = names(parts),
    class = c("nick_limma", class(result), "MArrayLM")
  )
}

# A subset is limma's alone, since the result's own table would no longer fit it.
#' @export
`[.nick_limma` <- function(x, i, j, ...) {
  if (nargs() == 2) {
    return(unclass(x)[i])
  }
  fit <- limma_object("MArrayLM", unclass(x)[c("design", attr(x, "limma_parts"))])
  fit[if (missing(i)) TRUE else i, if (missing(j)) TRUE else j]
}

# R builds the matrix, so that its own codings, ns(), relevel() and local vectors mean what they mean in lm().
evaluate_design <- function(design, x) {
  if (missing(design)) {
    if (!is.list(x) || is.null(x[["design"]])) fail("The argument 'design' is missing.")
    return(x[["design"]])
  }
  if (!inherits(design, "formula")) {
    return(design)
  }
  if (length(design) != 2) fail("The design must have no left side, as in ~ batch + group.", kind = "design")
  data <- unpack_data(x)
  samples <- data$samples
  environment(design) <- matched_variables(design, data)
  tryCatch(design_matrix(design, samples), simpleError = function(condition) {
    fail(
      "The design ", deparse1(design), " cannot be built: ", conditionMessage(condition),
      ". The sample data has ", if (length(samples)) toString(names(samples), 300) else "no columns", ".",
      kind = "design"
    )
  })
}

# A vector or table from outside the sample data may be in another order.
matched_variables <- function(formula, data) {
  scope <- new.env(parent = environment(formula))
  names <- dimnames(data$expression)
  for (name in setdiff(variables_of(formula), names(data$samples))) {
    value <- get0(name, scope)
    if (is_per_sample(value, names)) scope[[name]] <- match_samples(value, names, name)
  }
  scope
}

is_per_sample <- function(value, names) {
  is_data <- is.atomic(value) || is.data.frame(value) || methods::is(value, "DataFrame")
  is_data && (NROW(value) %in% lengths(names) || any(names[[2]] %in% sample_ids(value, names[[2]])))
}

# Unlike all.vars(), this passes over the name after a dollar sign.
variables_of <- function(code) {
  if (!is.call(code)) {
    return(if (is.name(code)) setdiff(as.character(code), ""))
  }
  unique(unlist(lapply(if (identical(code[[1]], quote(`$`))) list(code[[2]]) else as.list(code)[-1], variables_of)))
}

design_matrix <- function(formula, samples) {
  frame <- stats::model.frame(formula, samples, na.action = stats::na.exclude, drop.unused.levels = TRUE)
  matrix <- stats::model.matrix(attr(frame, "terms"), frame)
  labels <- attr(attr(frame, "terms"), "term.labels")
  codings <- lapply(stats::setNames(seq_along(labels), gsub("`", "", labels)), function(term) {
    variable <- frame[[gsub("^`|`$", "", labels[term])]]
    if (is.null(variable) || is.numeric(variable)) {
      return(NULL)
    }
    levels <- levels(as.factor(variable))
    coding <- matrix[match(levels, as.character(variable)), attr(matrix, "assign") == term, drop = FALSE]
    data.frame(coding, row.names = levels, check.names = FALSE)
  })
  matrix <- stats::naresid(attr(frame, "na.action"), matrix)
  list(
    matrix = data.frame(matrix, row.names = NULL, check.names = FALSE),
    formula = sub("^~ ?", "~ ", deparse1(formula)), codings = Filter(Negate(is.null), codings)
  )
}
