# Reference genes and Ct values in plain R. It follows nickbio/scoring/_levels.py, and the tests hold the two equal.

last_cycle <- 40
least_count <- 0.5

reference_genes <- function(signature) as.character(unlist(signature$reference_genes))

is_panel <- function(signature) length(reference_genes(signature)) > 0

like_cycles <- function(values) {
  known <- values[is.finite(values)]
  length(known) > 0 && stats::median(known) >= 15 && mean(known > 50) < 0.1
}

from_cycles <- function(cycles) {
  undetected <- which(cycles >= 99 | cycles == last_cycle | (cycles == 0 & any(cycles >= 20, na.rm = TRUE)))
  cycles[undetected] <- last_cycle
  last_cycle - replace(cycles, undetected, max(cycles, last_cycle, na.rm = TRUE))
}

# What each sample would have given with the amount of input that was typical in training.
relative <- function(signature, values, scale) {
  references <- intersect(reference_genes(signature), rownames(values))
  centers <- signature$center[match(references, signature$genes)]
  counted <- scale == "counts" && needs_counts(signature)
  least <- c(ct = 0, abundance = 0, counts = if (counted) 0 else log2(least_count))[scale]
  grid <- 10^seq(-2, 9, length.out = 1000)
  typical <- if (counted) stats::approx(thinned_logs(grid, signature$depth), grid, centers, rule = 2)$y
  rows <- match(references, rownames(values))
  mean_or_0 <- function(gaps) if (all(is.na(gaps))) 0 else mean(gaps, na.rm = TRUE)
  at_typical_amount <- function(amounts, typical) amounts / 2^mean_or_0(log2(amounts[rows] / typical))
  each_sample(values, function(sample) {
    if (is_flat(sample, 3)) {
      return(sample * NA)
    }
    sample[rows[which(sample[rows] <= least)]] <- NA
    # Water gives signals after cycle 35 too.
    if (scale == "ct" && all(sample < last_cycle - 35, na.rm = TRUE)) sample[rows] <- NA
    if (counted) {
      sample <- thinned_logs(at_typical_amount(sample, typical), signature$depth)
    } else if (scale == "abundance" && all(centers > 1)) {
      sample <- log2(at_typical_amount(2^sample - 1, 2^centers - 1) + 1)
    }
    sample - mean_or_0(sample[rows] - centers)
  })
}

check_direction <- function(signature, values, cycle_sized) {
  as_high <- signature$scale == "log" && like_cycles(signature$center)
  in_doubt <- cycle_sized != (signature$scale == "ct") && !as_high
  if (!in_doubt && !is_panel(signature)) {
    return(invisible())
  }
  own <- values[match(signature$genes, rownames(values)), seq_len(min(ncol(values), 50)), drop = FALSE]
  each <- apply(own, 2, function(sample) {
    r <- suppressWarnings(stats::cor(rank(sample, na.last = "keep"), rank(signature$center), use = "na.or.complete"))
    r * sqrt(max(sum(!is.na(sample)) - 1, 0))
  })
  telling <- !all(is.na(each)) && levels_tell(signature)
  evidence <- if (telling) stats::median(each, na.rm = TRUE) else 0
  if (evidence < -2 || (in_doubt && evidence < 2.3)) {
    fail(
      "Are these Ct values, of which a higher one means less expression? If they are, say so with scale = \"ct\". ",
      "If not, state their `scale`.",
      kind = "scale"
    )
  }
}

# Where genes differ less than patients do, as among log ratios, their levels tell nothing.
levels_tell <- function(signature) sqrt(population_variance(signature$center)) > stats::median(signature$spread)

is_background <- function(signature, sample) {
  spreads <- vapply(list(sample, sample - signature$center), stats::var, 0, na.rm = TRUE)
  levels_tell(signature) && sum(!is.na(sample)) >= 10 && spreads[1] < spreads[2] / 2
}

population_variance <- function(values) mean((values - mean(values))^2)

may_be_any_multiple <- function(signature, values) {
  if (signature$scale %in% c("log", "ct") || nrow(values) >= 1000) {
    return(FALSE)
  }
  expected <- population_variance(signature$center) + mean(signature$spread^2)
  logs <- log2(values[which(values > 0)])
  appearance(values) != "log" || (!any(values < 0, na.rm = TRUE) && isTRUE(population_variance(logs) > 0.16 * expected))
}

check_base <- function(signature, values, scale) {
  highest <- max(signature$center, unlist(signature$likeness[["center"]]))
  if (signature$scale != "log" || all(scale == "log") || highest >= 7) {
    return(invisible())
  }
  doubt <- "These values are in steps of log2, and the model may have been trained on logarithms to base 10. "
  remedy <- "Recalibrate with nick_validate() on samples of this platform."
  own <- values[match(signature$genes, rownames(values)), , drop = FALSE]
  distances <- abs(own - signature$center) / signature$spread
  if (isTRUE(stats::median(apply(distances, 2, stats::median, na.rm = TRUE), na.rm = TRUE) > 1.4)) {
    fail(doubt, remedy, kind = "scale")
  }
  warning(doubt, remedy, call. = FALSE)
}
