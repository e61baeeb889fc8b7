# Risks, risk groups and the joint model in plain R. They follow nickbio/models/_signature/_signature.py.

check_time <- function(signature, at) {
  if (!is.numeric(at) || length(at) != 1 || !isTRUE(at > 0)) fail("`at` must be one time above 0.")
  longest <- signature$baseline$follow_up
  if (!is.null(longest)) {
    if (at > longest) {
      fail(
        "The time ", at, " lies beyond the training cohort's follow-up, which ends at ",
        paste(c(longest, signature$provenance$time_unit), collapse = " "),
        ", so the risk by then is unknown. Give `at` an earlier time, in that unit."
      )
    }
  } else if (signature$kind == "survival") {
    fail("This signature was saved without the risks that `at` needs. Run the analysis again.", kind = "signature")
  } else if (!isTRUE(at == signature$provenance$horizon)) {
    fail("The signature predicts no risk over time. Leave out `at`, or train on the times without a horizon.")
  }
}

with_risks <- function(table, baseline, at) {
  if (is.null(baseline)) {
    return(if (is.null(at)) table else cbind(table, risk = table$probability))
  }
  if (!is.null(at)) {
    hazard <- c(0, unlist(baseline$hazard))[1 + findInterval(at, unlist(baseline$times))]
    if (isTRUE(baseline$gradual)) {
      hazard <- stats::approx(c(0, unlist(baseline$times)), c(0, unlist(baseline$hazard)), at, rule = 2)$y
    }
    table$risk <- -expm1(-hazard * exp(pmin(baseline$slope * (table$score - baseline$center), 300)))
  }
  percentiles <- unlist(baseline$percentiles)
  n_groups <- baseline$n_groups
  cuts <- stats::approx(0:100, percentiles, 100 * seq_len(n_groups - 1) / n_groups)$y
  groups <- c("low risk", if (n_groups == 3) "intermediate risk", "high risk")
  table$risk_group <- groups[1 + findInterval(table$score, cuts, left.open = TRUE)]
  table$percentile <- stats::approx(percentiles, 0:100, table$score, rule = 2, ties = "ordered")$y
  table
}

# The columns of the covariates, or NULL to score by expression alone.
covariate_design <- function(joint, samples, ids, expression_only, allow_missing) {
  if (is.null(joint) || isTRUE(expression_only)) {
    return(NULL)
  }
  wanted <- vapply(joint$covariates, `[[`, "", "name")
  found <- match_spelling(wanted, names(samples))
  if (is.null(expression_only) && all(is.na(found))) {
    message("These scores use expression alone. For the joint model, give `covariates` with ", toString(wanted), ".")
    return(NULL)
  }
  if (anyNA(found)) {
    fail(
      "The joint model needs the covariate ", toString(sQuote(wanted[is.na(found)], FALSE)), ", and the samples have ",
      toString(names(samples), 200), ". Add it, or set expression_only = TRUE.",
      kind = "sample"
    )
  }
  do.call(cbind, Map(covariate_columns, joint$covariates, as.list(samples)[found], list(ids), allow_missing))
}

match_spelling <- function(wanted, known) {
  found <- match(wanted, known)
  ifelse(is.na(found), match(tolower(wanted), tolower(trimws(known))), found)
}

covariate_values <- function(cells, text, levels) {
  if (length(levels)) {
    match_spelling(text, levels)
  } else if (is.numeric(cells)) {
    cells
  } else {
    suppressWarnings(as.numeric(text))
  }
}

# A level that most of many samples have is no rare one, but another coding.
is_rare_level <- function(covariate, unseen, empty) {
  isTRUE(covariate$rare) && any(unseen) && sum(unseen) < max(5, sum(!empty) / 2)
}

covariate_columns <- function(covariate, cells, ids, allow_missing) {
  refuse <- function(rows, fault, remedy) {
    if (any(rows)) fail("The covariate '", covariate$name, "' ", fault, " in sample '", ids[rows][1], "'. ", remedy)
  }
  text <- trimws(as.character(cells))
  empty <- is.na(cells) | !nzchar(text)
  levels <- unlist(covariate$levels)
  values <- covariate_values(cells, text, levels)
  unseen <- !is.finite(values) & !empty
  if (is_rare_level(covariate, unseen, empty)) {
    message("A level of '", covariate$name, "' that was rare or absent in training counts as its training mean.")
    unseen[] <- FALSE
  }
  trained <- if (length(levels)) toString(sQuote(levels, FALSE)) else "numbers"
  refuse(unseen, paste0("has '", text[unseen][1], "'"), paste0("The model was trained on ", trained, "."))
  if (length(limits <- unlist(covariate$limits))) {
    far <- !empty & (values < limits[1] | values > limits[2])
    if (!allow_missing || 2 * sum(far) > sum(!empty)) {
      refuse(far, "lies far outside its training values", "Give it in the unit of training, or as NA if unknown.")
    }
  }
  if (!allow_missing && !covariate$optional) {
    refuse(empty, "is missing", "Fill it in, or set allow_missing = TRUE to count it as its training mean.")
  }
  if (length(levels)) 1 * outer(values, seq_along(levels), "==") else cbind(values)
}

joint_scores <- function(regression, design) {
  deviations <- t(design) - unlist(regression$center)
  weights <- do.call(rbind, lapply(regression$weights, unlist))
  t(weights %*% replace(deviations, is.na(deviations), 0) + unlist(regression$intercept))
}

# The signature with its joint model's means of turning scores into probabilities, calls and risks.
as_joint <- function(signature) {
  parts <- c("calibration", "baseline", "threshold")
  signature[parts] <- signature$joint[parts]
  if (!is.null(signature$calibration)) signature$calibration$offsets <- unlist(signature$calibration$offsets)
  signature
}
