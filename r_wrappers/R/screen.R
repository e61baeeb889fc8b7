# What R alone can tell of a new sample, from the limits that its signature stores. It follows
# nickbio/scoring/_screen.py, and gives no prediction where Python would repair a sample.

sample_reasons <- function(signature, values, samples, allow_missing) {
  likeness <- if (is.null(signature$likeness)) signature[c("genes", "center", "spread")] else signature$likeness
  likeness <- lapply(likeness, unlist)
  ranks <- normalization_of(signature) == "ranks"
  shares <- weight_shares(signature)
  offered <- signature$genes %in% rownames(values)
  own_rows <- match(signature$genes, rownames(values))
  rows <- match(likeness$genes, rownames(values))
  references <- signature$genes %in% reference_genes(signature)
  # A gene that was not detected lies arbitrarily low, and must not cost the sample its score.
  lowest <- if (is_panel(signature)) likeness[["center"]] - 4 * likeness$spread else -Inf
  reasons <- vapply(seq_len(ncol(values)), function(j) {
    empty <- is.na(values[own_rows, j])
    most_empty <- sum(shares[offered]) * if (allow_missing) max_lost_weight else 0.5
    if (is_flat(values[, j], 10)) {
      "All its genes have the same value."
    } else if (is_panel(signature) && 2 * sum(references & !empty) < max(sum(references & offered), 1)) {
      "It is blank, or most of its reference genes are missing or were not detected."
    } else if (is_panel(signature) && is_background(signature, values[own_rows, j])) {
      "Its genes all lie at about one level, as in a blank."
    } else if (sum(shares[empty & offered]) > most_empty || sum(shares[empty]) > max_lost_weight) {
      "Its values are missing for genes that carry most of the signature's weight."
    } else if (is_unlike(likeness, pmax(values[rows, j], lowest), ranks)) {
      "It is unlike the training samples, as with another tissue, mixed-up gene names or zero-filled genes."
    } else {
      ""
    }
  }, "")
  with_other_cells(reasons, signature, samples)
}

with_other_cells <- function(reasons, signature, samples) {
  for (name in intersect(names(signature$cell_kind), names(samples))) {
    other <- which(tolower(samples[[name]]) != tolower(signature$cell_kind[[name]]))
    reasons[other] <- paste0("The model was trained on the ", name, " '", signature$cell_kind[[name]], "'.")
  }
  reasons
}

is_flat <- function(sample, fewest) {
  known <- sample[!is.na(sample)]
  length(known) >= fewest && all(known == known[1])
}

agreement <- function(a, b) {
  n <- sum(!is.na(a + b))
  r <- if (n >= 30) suppressWarnings(stats::cor(a, b, use = "complete.obs")) else 0
  c(r = if (is.na(r)) 0 else r, least = min(max(3 / sqrt(n), 0.15), 0.2))
}

agrees <- function(a, b) diff(agreement(a, b)) <= 0

lacks_pattern <- function(likeness, sample) {
  center <- likeness[["center"]]
  n <- sum(!is.na(sample))
  if (stats::var(c(center, mean(center))) > 0.64 / 0.36 * mean(likeness$spread^2)) {
    return(n >= 30 && !agrees(sample, center))
  }
  if (!isTRUE(likeness$patterned) || n < max(30, length(center) / 2)) {
    return(FALSE)
  }
  pairs <- matrix(rank(sample, na.last = "keep")[likeness$pairs + 1], 2)
  reach <- abs(sample - stats::median(sample, na.rm = TRUE))
  usual_reach <- sqrt((center - stats::median(center))^2 + likeness$spread^2)
  !(agrees(sample, center) || agrees(reach, usual_reach) || agrees(pairs[1, ], pairs[2, ]))
}

is_unlike <- function(likeness, sample, ranks) {
  if (lacks_pattern(likeness, sample)) {
    return(TRUE)
  }
  center <- likeness[["center"]]
  spread <- likeness$spread
  n <- sum(!is.na(sample))
  if (ranks && !isTRUE(likeness$cells)) {
    high <- sample[center > 0.75 & !is.na(sample)]
    return(length(high) >= 30 && mean(high == min(sample, na.rm = TRUE)) > 0.1)
  }
  floor <- stats::median(spread[spread > 0]) / 2
  distance <- sqrt(mean(pmin((sample - center)^2 / (spread^2 + floor^2), 100), na.rm = TRUE))
  isTRUE(distance > likeness$limit * (1 + 2 / sqrt(n) - 2 / sqrt(length(center)))) ||
    (n >= 200 && isTRUE(agreement(sample, center)[["r"]] < likeness$least_correlation))
}
