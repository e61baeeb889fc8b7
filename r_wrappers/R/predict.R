# Scoring in plain R. It follows nickbio/scoring/_new_data.py, and the tests hold the two equal.

max_lost_weight <- 0.8
min_library_share <- 0.9

#' Score new samples without Python
#'
#' The values are prepared as the training data was: logarithms or ranks are taken, the probes of the training
#' platform are collapsed, and counts are brought to one depth. A missing or impossible value counts as the gene's
#' training mean. A sample scores the same alone as in a batch. A sample that is mostly missing, or unlike the
#' training samples, gets no prediction and a `reason`. Where Python is set up, it finds renamed genes and tells
#' zero-filled ones. For another probe table use [nick_predict()], and for another platform [nick_validate()] or a
#' signature on ranks.
#'
#' A signature with reference genes needs only its own genes, at any amount of input, and takes Ct values too. Another
#' platform still needs recalibration: use the `recalibrated` signature that [nick_validate()] gives.
#'
#' @param object A signature, or a result that holds one.
#' @param newdata Expression data of any kind that [nick_data()] takes.
#' @param scale The scale of the values, if it is not the training data's: `"log"`, `"linear"`, `"abundance"`,
#'   `"counts"` or `"ct"`.
#' @param allow_missing Score although genes of the signature are absent, up to 80% of its weight. One on ranks
#'   always does. It also lets a missing covariate count as its training mean.
#' @param layer The assay to use in place of the main one.
#' @param type `"table"`; `"link"` (or `"score"`, `"lp"`) for the score; `"prob"` for the probability; `"class"` for the
#'   call; `"risk"` for the hazard ratio of a survival model, against the training mean; or `"response"`, which is the
#'   probability, the hazard ratio or the predicted number.
#' @param at For survival, also give the `risk` of an event by this time, in the unit of training. It then takes the
#'   hazard ratio's place under `type`.
#' @param covariates For a signature that was trained with covariates, a data frame of them, unless the sample data of
#'   `newdata` has them. The scores are then those of the joint model, beside the `expression_score`.
#' @param expression_only `TRUE` to leave out the covariates, `FALSE` to insist on them. By default they are used
#'   unless the data has none of them.
#' @param ... Not used.
#' @return A data frame with `sample` and `score`, and for classes `probability` and `prediction`, and for survival
#'   `risk_group` and `percentile`. For another `type`, a
#'   vector named by sample or, beyond two classes, a matrix with a column for each.
#' @examplesIf nick_available()
#' cohort <- nick_simulate(n_genes = 100)
#' fit <- nick_short_signature(cohort[, -(1:4)], "outcome", n_genes = 10, n_repeats = 1, n_jobs = 1)
#' predict(fit, cohort[, 1:4])
#' predict(fit, cohort[, 1:4], type = "class")
#' @export
predict.nick_signature <- function(object, newdata, scale = NULL, allow_missing = FALSE, layer = NULL,
                                   type = "table", at = NULL, covariates = NULL, expression_only = NULL, ...) {
  if (missing(newdata)) fail("Give `newdata`. The out-of-fold scores of an analysis are in its `cross_validation`.")
  if (...length()) fail("predict() has no argument ", toString(...names()), ". See nick_predict() for more.")
  if (isTRUE(object$cohort_wide)) {
    fail(
      "This signature needs genes standardised within a cohort. Score a cohort with nick_predict(), or for single ",
      "patients train it again with scale = \"ranks\".",
      kind = "signature"
    )
  }
  if (!is.null(at)) check_time(object, at)
  data <- unpack_data(newdata)
  values <- prepared_values(object, data, scale, layer)
  reasons <- sample_reasons(object, values, data$samples, allow_missing)
  if (is_panel(object) && !all(scale == object$scale)) {
    message("Another platform still needs recalibration by nick_validate(), before its risks and calls hold.")
  }
  absent <- !all(object$genes %in% rownames(values))
  if (!is.null(covariates)) {
    if (is.null(object$joint)) fail("This signature was trained without `covariates`. Leave them out.")
    data$samples <- match_table(covariates, dimnames(data$expression), "covariates")
    expression_only <- isTRUE(expression_only)
  }
  if (is_for_python(object, layer_values(data, layer), absent, reasons, type)) {
    table <- withCallingHandlers(
      nick_predict(
        structure(data, class = "nick_data"), object,
        scale = scale, allow_missing = allow_missing, layer = layer, at = at, expression_only = expression_only
      )$table,
      # A wrong scale has the same class of error with Python as without.
      nick_error = function(condition) if (!absent) checked_deviations(object, values, allow_missing, reasons)
    )
    return(typed_python_table(table, object, type))
  }
  deviations <- checked_deviations(object, values, allow_missing, reasons)
  design <- covariate_design(object$joint, data$samples, colnames(values), expression_only, allow_missing)
  typed_predictions(object, deviations, design, colnames(values), reasons, at, type)
}

# R alone has no table of gene names, and cannot repair a sample.
is_for_python <- function(signature, values, absent, reasons, type) {
  needs_python <- absent || any(nzchar(reasons)) || any(values == 0, na.rm = TRUE)
  needs_all_scores <- nrow(signature$weights) > 1 && !type %in% c("table", "class")
  needs_python && !needs_all_scores && python_is_set_up()
}

typed_predictions <- function(object, deviations, design, ids, reasons, at, type) {
  scores <- own <- t(object$weights %*% deviations + object$intercept)
  if (!is.null(design)) {
    scores <- joint_scores(object$joint$both, cbind(design, own))
    object <- as_joint(object)
  }
  table <- data.frame(sample = ids, score = scores[, 1], row.names = NULL)
  if (length(object$classes)) table <- with_calls(table, object, scores)
  table <- with_risks(table, object$baseline, at)
  if (!is.null(design) && ncol(own) == 1) table$expression_score <- unname(own[, 1])
  if (any(denied <- nzchar(reasons))) {
    scores[denied, ] <- NA
    table[denied, -1] <- NA
    table$reason <- reasons
  }
  if (identical(type, "table")) table else of_type(type, object, table, scores)
}

python_is_set_up <- function() !is.null(session$bridge) || has_nickbio(c(named_python(), own_python())[1])

typed_python_table <- function(table, signature, type) {
  for (name in intersect(c("prediction", "risk_group"), names(table))) table[[name]][is.na(table$score)] <- NA
  if (!is.null(table$expression_score)) signature <- as_joint(signature)
  if (identical(type, "table")) table else of_type(type, signature, table, cbind(table$score))
}

of_type <- function(type, signature, table, scores) {
  offered <- list(link = scores, score = scores, lp = scores, response = scores)
  if (length(signature$classes)) {
    offered$response <- offered$prob <- offered$probability <- class_probabilities(signature, scores)
    offered$class <- factor(table$prediction, signature$classes)
  } else if (signature$kind == "survival") {
    offered$response <- offered$risk <- if (is.null(table[["risk"]])) exp(scores) else table$risk
  }
  if (!is_string(type) || !type %in% names(offered)) {
    fail("This model has no `type` ", deparse1(type), ". Choose from: table, ", toString(names(offered)), ".")
  }
  values <- offered[[type]]
  if (NCOL(values) == 1) {
    return(stats::setNames(c(values), table$sample))
  }
  `dimnames<-`(values, list(table$sample, signature$classes))
}

class_probabilities <- function(signature, scores) {
  if (is.null(signature$calibration)) {
    return(scores * NA)
  }
  logits <- t(signature$calibration$slope * t(scores) + signature$calibration$offsets)
  odds <- exp(logits - apply(logits, 1, max))
  if (ncol(scores) == 1) stats::plogis(logits) else odds / rowSums(odds)
}

with_calls <- function(table, signature, scores) {
  binary <- ncol(scores) == 1
  probabilities <- class_probabilities(signature, scores)
  threshold <- unlist(signature$threshold)
  # Without probabilities, and in format 1, the scores make the call.
  by_score <- is.null(signature$calibration) || signature$format_version == 1
  called <- if (binary) {
    1 + if (by_score) scores[, 1] > 0 else probabilities[, 1] > threshold
  } else {
    max.col(if (by_score) scores else t(t(probabilities) / if (is.null(threshold)) 1 else threshold), "first")
  }
  shown <- cbind(seq_along(called), if (binary) 1 else called)
  table$score <- scores[shown]
  cbind(table, probability = probabilities[shown], prediction = signature$classes[called])
}

#' @rdname predict.nick_signature
#' @export
predict.nick_result <- function(object, newdata, ...) stats::predict(as_signature(object), newdata, ...)

checked_deviations <- function(signature, values, allow_missing, reasons) {
  ranks <- normalization_of(signature) == "ranks"
  if (!allow_missing && !ranks) check_complete(signature, values)
  absent <- !signature$genes %in% rownames(values)
  if ((lost <- sum(weight_shares(signature)[absent])) > max_lost_weight) {
    fail(kind = "gene", sprintf(
      "The data lacks genes that carry %.0f%% of the signature's weight, and the limit is %.0f%%.",
      100 * lost, 100 * max_lost_weight
    ))
  }
  if (any(absent)) message(sum(absent), " genes are absent. Only with Python are they sought under other names.")
  values <- values[match(signature$genes, rownames(values)), , drop = FALSE]
  # Data of which most samples fail is refused if its scale is the cause.
  judged <- !nzchar(reasons) | mean(nzchar(reasons)) > 0.5
  if (!ranks && any(judged)) check_levels(signature, values[, judged, drop = FALSE])
  replace(values - signature$center, is.na(values), 0)
}

check_complete <- function(signature, values) {
  absent <- setdiff(signature$genes, rownames(values))
  if (length(absent)) {
    fail(
      length(absent), " of the signature's ", length(signature$genes), " genes are not in the data, such as ",
      toString(absent, 50), "; the data has ", toString(rownames(values), 50), ". For other probes or another kind ",
      "of gene id, use nick_predict(). To score without them, set allow_missing = TRUE.",
      kind = "gene"
    )
  }
  if (attr(values, "library_share") < min_library_share) {
    fail(
      "The counts lack features that the model's library sizes were summed over. Give the whole table, or accept ",
      "the difference with allow_missing = TRUE.",
      kind = "gene"
    )
  }
}

check_levels <- function(signature, values) {
  remedy <- " Leave out or renormalise such samples, or use nick_validate()."
  varies <- signature$spread > 1e-9
  distances <- (abs(values - signature$center) / signature$spread)[varies, , drop = FALSE]
  distance <- apply(distances, 2, stats::median, na.rm = TRUE)
  if (any(distance > max(3 + 6 / sqrt(max(sum(varies), 1)), 1.1 * signature$farthest), na.rm = TRUE)) {
    fail(
      "Sample '", names(which.max(distance)), "' is on another scale or platform: its typical gene lies ",
      round(max(distance, na.rm = TRUE), 1), " standard deviations from the training mean.", remedy,
      kind = "scale"
    )
  }
  check_amplitudes(signature, values, varies, remedy)
}

# Log ratios lie around 0 in any base, so a wrong base shows only in their size.
check_amplitudes <- function(signature, values, varies, remedy) {
  ratios <- (abs(values) / sqrt(signature$center^2 + signature$spread^2))[varies, , drop = FALSE]
  sizes <- apply(ratios, 2, function(sample) stats::median(sample[which(sample > 0)]))
  margin <- 1.2 + 2 / sqrt(length(signature$genes))
  limits <- c(unlist(signature$amplitude), 0, Inf)
  typical <- c(signature$typical_amplitude, 0.68)[1]
  relative <- sizes / typical
  # Among several samples, a lone flat one is a weak array and no sign of another base.
  odd_alone <- sizes < limits[1]^2 / typical / margin | sizes > max(margin * limits[2], 2.8 * typical)
  odd <- relative[which((length(sizes) < 5 & odd_alone) | sizes > limits[2]^2 / typical * margin)]
  comparable <- length(sizes) >= 5 && (length(signature$amplitude) || mean(values %in% 0) < 0.2)
  if (comparable && isTRUE(abs(log(stats::median(relative, na.rm = TRUE))) > log(margin + 0.9))) odd <- relative
  if (length(odd)) {
    fail(
      "Sample '", names(odd)[1], "' is on another scale: its values are ", signif(odd[1], 2), " times as large as in ",
      "training. Logarithms to base 2 are 3.3 times those to base 10, and 1.4 times natural ones.", remedy,
      kind = "scale"
    )
  }
}
