# The calls to limma, for nick_limma() and for Python's tl.limma().
# Only numbers arrive here: the design and the contrasts were built beforehand.

fit_limma <- function(request) {
  need_package("limma", "This analysis")
  if (request$robust || !is.null(request$block)) need_package("statmod", "limma with `robust` or `block`")
  design <- request$design
  block <- request$block

  prepare <- function(correlation) {
    if (!request$voom) {
      return(request$values)
    }
    limma::voom(
      request$values, design,
      lib.size = request$library_size, block = if (!is.null(correlation)) block, correlation = correlation
    )
  }
  values <- prepare(NULL)
  correlation <- NULL
  if (!is.null(block)) {
    correlation <- within_block_correlation(values, design, block)
    if (request$voom) {
      # The weights and the correlation depend on each other, so each is estimated twice.
      values <- prepare(correlation)
      correlation <- within_block_correlation(values, design, block)
    }
  }

  fit <- limma::lmFit(values, design, block = block, correlation = correlation)
  fit <- limma::contrasts.fit(fit, request$contrasts)
  fit <- limma::eBayes(fit, trend = request$trend, robust = request$robust)
  list(
    table = limma::topTable(fit, coef = seq_len(ncol(request$contrasts)), number = Inf, sort.by = "none"),
    correlation = correlation,
    version = as.character(utils::packageVersion("limma"))
  )
}

within_block_correlation <- function(values, design, block) {
  correlation <- limma::duplicateCorrelation(values, design, block = block)$consensus.correlation
  if (!is.finite(correlation)) {
    fail("The correlation within blocks cannot be estimated: there are too few samples for this design.")
  }
  correlation
}
