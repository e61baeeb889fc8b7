# The calls to limma, for nick_limma(), nick_camera() and nick_fry() and for their Python counterparts.
# The design, the contrasts and the library sizes were worked out beforehand.

# limma's fit cannot cross to Python, so nick_limma() collects it here.
last_limma <- new.env()

fit_limma <- function(request) {
  model <- limma_model(request)
  fit <- limma::lmFit(model$y, model$design, block = request$block, correlation = model$correlation)
  if (request$contrasted) fit <- limma::contrasts.fit(fit, model$contrasts)
  tested <- match(request$tested, colnames(fit))
  fit <- if (is.null(request$treat)) {
    limma::eBayes(fit, trend = request$trend, robust = request$robust)
  } else {
    limma::treat(fit, lfc = request$treat, trend = request$trend, robust = request$robust)
  }
  if (!is.null(last_limma$wanted)) last_limma$fit <- fit

  # Gene ids may repeat, and a joint test numbers its columns.
  dimnames(fit$coefficients) <- NULL
  list(
    table = limma::topTable(fit, coef = tested, number = Inf, sort.by = "none"),
    errors = if (length(tested) == 1) {
      data.frame(SE = unname(fit$stdev.unscaled[, tested] * sqrt(fit$s2.post)), df = unname(fit$df.total))
    },
    correlation = model$correlation,
    version = limma_version()
  )
}

test_camera <- function(request) {
  model <- limma_model(request)
  set_results(limma::camera(
    model$y, lapply(request$index, c), model$design, one_contrast(model),
    inter.gene.cor = request$inter_gene_correlation, trend.var = request$trend, sort = FALSE
  ))
}

test_fry <- function(request) {
  need_package("statmod", "fry")
  model <- limma_model(request)
  set_results(limma::fry(
    model$y, lapply(request$index, c), model$design, one_contrast(model),
    block = request$block, correlation = model$correlation, trend = request$trend, sort = "none"
  ))
}

# With blocks, fry's result depends on whether a coefficient is given by its number, as users give it.
one_contrast <- function(model) {
  weights <- c(model$contrasts)
  if (identical(weights[weights != 0], 1)) which(weights == 1) else weights
}

# limma gives no false discovery rate for a single set.
set_results <- function(table) {
  for (p in grep("^PValue", names(table), value = TRUE)) {
    table[[sub("PValue", "FDR", p)]] <- stats::p.adjust(table[[p]], "BH")
  }
  table$NGenes <- as.integer(table$NGenes)
  list(table = table, version = limma_version())
}

limma_version <- function() as.character(utils::packageVersion("limma"))

limma_object <- function(class, parts) {
  need_package("limma", paste("An object of class", class))
  methods::new(methods::getClass(class, where = asNamespace("limma")), Filter(Negate(is.null), parts))
}

limma_model <- function(request) {
  need_package("limma", "This analysis")
  block <- request$block
  if (isTRUE(request$robust) || !is.null(block)) need_package("statmod", "limma with `robust` or `block`")
  design <- `colnames<-`(request$design, c(request$coefficients))
  values <- `rownames<-`(request$values, c(request$genes))
  counted <- !is.null(request$library_size)
  weights <- request$weights
  if (length(weights) && is.null(dim(weights))) {
    weights <- structure(matrix(weights, nrow(values), ncol(values), byrow = TRUE), arrayweights = TRUE)
  }

  prepare <- function(correlation) {
    if (!counted) {
      return(limma_object("EList", list(E = values, weights = weights)))
    }
    y <- limma::voom(
      values, design,
      lib.size = request$library_size, block = if (!is.null(correlation)) block, correlation = correlation,
      weights = weights
    )
    if (!is.null(weights)) y$weights <- y$weights * c(weights)
    y
  }
  y <- prepare(NULL)
  correlation <- NULL
  if (!is.null(block)) {
    correlation <- within_block_correlation(y, design, block)
    if (counted) {
      # The weights and the correlation depend on each other, so each is estimated twice.
      y <- prepare(correlation)
      correlation <- within_block_correlation(y, design, block)
    }
  }
  contrasts <- `dimnames<-`(request$contrasts, list(colnames(design), c(request$tested)))
  list(y = y, design = design, contrasts = contrasts, correlation = correlation)
}

within_block_correlation <- function(values, design, block) {
  correlation <- limma::duplicateCorrelation(values, design, block = block)$consensus.correlation
  if (!is.finite(correlation)) {
    fail(
      "The correlation within blocks cannot be estimated: there are too few samples for this design.",
      kind = "design"
    )
  }
  correlation
}
