# Scoring in plain R. It follows nickbio/tl/_new_data.py, and the tests hold the two equal.

max_lost_weight <- 0.8
min_library_share <- 0.9

#' Score new samples without Python
#'
#' The values are prepared as the training data was: logarithms are taken, and the probes of the training platform
#' are collapsed. A missing value counts as the gene's training mean. A sample scores the same alone as in a batch.
#' For another probe table use [nick_predict()], and for another platform [nick_validate()].
#'
#' @param object A signature, or a result that holds one.
#' @param newdata Expression data of any kind that [nick_data()] takes.
#' @param scale The scale of the values, if it is not the training data's: `"log"`, `"linear"`, `"abundance"` or
#'   `"counts"`.
#' @param allow_missing Score although genes of the signature are absent, up to 80% of its weight.
#' @param layer The assay to use in place of the main one.
#' @param ... Not used.
#' @return A data frame with `sample` and `score`, and for classes `probability` and `prediction`.
#' @examplesIf nick_available()
#' cohort <- nick_simulate(n_genes = 100)
#' fit <- nick_short_signature(cohort[, -(1:4)], "outcome", n_genes = 10, n_repeats = 1, n_jobs = 1)
#' predict(fit, cohort[, 1:4])
#' @export
predict.nick_signature <- function(object, newdata, scale = NULL, allow_missing = FALSE, layer = NULL, ...) {
  if (...length()) fail("predict() has no argument ", toString(...names()), ". See nick_predict() for more.")
  values <- signature_values(object, unpack_data(newdata), scale, layer)
  deviations <- checked_deviations(object, values, allow_missing)
  scores <- t(object$weights %*% deviations + object$intercept)
  table <- data.frame(sample = colnames(values), score = apply(scores, 1, max), row.names = NULL)
  if (!length(object$classes)) {
    return(table)
  }
  binary <- ncol(scores) == 1
  predicted <- if (binary) 1 + (scores[, 1] > 0) else max.col(scores, "first")
  table$probability <- NA_real_
  if (!is.null(object$calibration)) {
    logits <- t(object$calibration$slope * t(scores) + object$calibration$offsets)
    own <- logits[cbind(seq_along(predicted), if (binary) 1 else predicted)]
    table$probability <- if (binary) stats::plogis(own) else unname(1 / rowSums(exp(logits - own)))
  }
  table$prediction <- object$classes[predicted]
  table
}

#' @rdname predict.nick_signature
#' @export
predict.nick_result <- function(object, newdata, ...) stats::predict(as_signature(object), newdata, ...)

signature_values <- function(signature, data, scale, layer) {
  if (identical(layer, data$notes$X_name)) layer <- NULL
  values <- layer_values(data, layer)
  wanted <- c(signature$genes, unlist(strsplit(as.character(signature$probes), "///", fixed = TRUE)))
  if (sum(colnames(values) %in% wanted) > sum(rownames(values) %in% wanted)) {
    fail("The signature's genes are column names. The matrix looks transposed: it must be genes x samples.")
  }
  if (is.null(scale) && already_logged(values, data$notes, layer)) scale <- "log"
  if (!signature$log_before_collapse) {
    return(training_logs(signature, to_genes(values, signature), scale, collapsed = FALSE))
  }
  collapsed <- length(signature$probes) && "probes" %in% names(data$genes)
  logs <- training_logs(signature, values, scale, collapsed)
  structure(to_genes(logs, signature), partial_library = attr(logs, "partial_library"))
}

training_logs <- function(signature, values, scale, collapsed) {
  if (is.null(scale)) scale <- present_scale(signature, values)
  if (collapsed && scale != "log") {
    fail("These probes were collapsed before logs were taken, and the model's after. Pass the probes as they are.")
  }
  partial_library <- scale == "counts" && nrow(values) < min_library_share * signature$n_counted
  structure(to_log(values, scale), partial_library = partial_library)
}

layer_values <- function(data, layer) {
  if (!is.null(layer) && !layer %in% names(data$layers)) {
    fail("There is no layer '", layer, "'. The layers are: ", toString(names(data$layers)), ".")
  }
  values <- as.matrix(if (is.null(layer)) data$expression else data$layers[[layer]])
  if (any(is.infinite(values))) fail("Some values are infinite. Replace them with numbers or NA.")
  `dimnames<-`(values, dimnames(data$expression))
}

already_logged <- function(values, notes, layer) {
  steps <- notes$nickbio_steps
  settings <- lapply(steps$params[steps$step == "log_transform"], jsonlite::parse_json)
  last <- Find(function(setting) identical(setting$layer, layer), settings, right = TRUE)
  !is.null(last) && ((last$stated && last$scale == "log") || detect_scale(values) == "log")
}

present_scale <- function(signature, values) {
  found <- detect_scale(values)
  few_zeros <- sum(values == 0, na.rm = TRUE) < 0.05 * length(values)
  if (found != signature$scale && !(setequal(c(found, signature$scale), c("linear", "abundance")) && few_zeros)) {
    fail(
      "The data is on another scale: its values look like \"", found, "\", and the model was trained on \"",
      signature$scale, "\". Give such values, or state theirs with `scale`."
    )
  }
  signature$scale
}

detect_scale <- function(values) {
  values <- sort(values[is.finite(values)])
  q <- as.list(stats::setNames(stats::quantile(values, c(0, 0.25, 0.5, 0.99)), c("low", "quartile", "median", "upper")))
  high <- values[length(values) - if (length(values) > 1000) 4 else 0]
  whole <- sum(values == round(values) & values != 0) / max(sum(values != 0), 1)
  fits <- c(
    counts = isTRUE(q$low >= 0 & ((whole >= 0.5 & high > 30) | (whole >= 0.95 & q$median == 0 & high > 2))),
    abundance = isTRUE(q$low == 0 & high > 50),
    linear = isTRUE(q$upper > 100 | (high - q$low > 50 & q$quartile > 0)),
    log = TRUE
  )
  names(which(fits))[1]
}

to_log <- function(values, scale) {
  if (scale %in% c("abundance", "counts") && any(values < 0, na.rm = TRUE)) {
    fail("Some values are negative, so their scale is not \"", scale, "\". State the right `scale`.")
  }
  depth <- colSums(values, na.rm = TRUE)
  switch(scale,
    log = values,
    linear = log2(replace(values, which(values <= 0), NA)),
    abundance = log2(values + 1),
    counts = log2(sweep(values, 2, 1e6 / ifelse(depth > 0, depth, NA), "*") + 1),
    fail("scale is \"", scale, "\". Use \"log\", \"linear\", \"abundance\" or \"counts\".")
  )
}

to_genes <- function(values, signature) {
  probes <- strsplit(if (length(signature$probes)) signature$probes else signature$genes, "///", fixed = TRUE)
  known <- unique(data.frame(gene = rep(signature$genes, lengths(probes)), probe = unlist(probes)))
  pairs <- merge(data.frame(probe = rownames(values), row = seq_len(nrow(values))), known)
  as_genes <- sum(signature$genes %in% rownames(values))
  if (length(unique(pairs$gene)) <= max(as_genes, length(signature$genes) / 2)) {
    pairs <- data.frame(gene = rownames(values), row = seq_len(nrow(values)))
  }
  values <- values[pairs$row, , drop = FALSE]
  if (signature$collapse == "median") {
    medians <- function(rows) apply(values[rows, , drop = FALSE], 2, stats::median, na.rm = TRUE)
    return(do.call(rbind, lapply(split(seq_along(pairs$gene), pairs$gene), medians)))
  }
  rowsum(values + 0, pairs$gene, na.rm = TRUE) / rowsum(1 - is.na(values), pairs$gene)
}

checked_deviations <- function(signature, values, allow_missing) {
  absent <- setdiff(signature$genes, rownames(values))
  if (length(absent) && !allow_missing) {
    fail(
      length(absent), " of the signature's ", length(signature$genes), " genes are not in the data, such as ",
      toString(absent, 50), "; the data has ", toString(rownames(values), 50),
      ". If those are probes, use nick_predict() with `probes`. To score without them, set allow_missing = TRUE."
    )
  }
  if (attr(values, "partial_library") && !allow_missing) {
    fail(
      "The counts lack features: the model's library sizes were summed over ", signature$n_counted,
      ". Give the whole table, or accept the difference with allow_missing = TRUE."
    )
  }
  deviations <- values[match(signature$genes, rownames(values)), , drop = FALSE] - signature$center
  observed <- !is.na(deviations)
  lost <- colSums(weight_shares(signature) * !observed)
  if (max(lost) > max_lost_weight) {
    fail(sprintf(
      "Sample '%s' has no values for genes that carry %.0f%% of the signature's weight, and the limit is %.0f%%.",
      names(which.max(lost)), 100 * max(lost), 100 * max_lost_weight
    ))
  }
  varies <- signature$spread > 1e-9
  distance <- apply(abs(deviations[varies, , drop = FALSE]) / signature$spread[varies], 2, stats::median, na.rm = TRUE)
  if (any(distance > 3 + 6 / sqrt(max(sum(varies), 1)), na.rm = TRUE)) {
    fail(
      "Sample '", names(which.max(distance)), "' is on another scale or platform: its typical gene lies ",
      round(max(distance, na.rm = TRUE), 1), " standard deviations from the training mean. Leave out or renormalise ",
      "such samples, or use nick_validate()."
    )
  }
  replace(deviations, !observed, 0)
}
