# A signature's preparation in plain R, on genes x samples. It follows nickbio/models/_signature/_preparation.py and
# nickbio/scoring/_new_data.py, and the tests hold the two equal.

largest_log_value <- 30

normalization_of <- function(signature) if (is.null(signature$normalization)) "none" else signature$normalization

needs_counts <- function(signature) normalization_of(signature) %in% c("median_ratio", "library")

prepared_values <- function(signature, data, scale, layer) {
  check_summed(signature, data)
  start <- starting_values(signature, data, scale, layer)
  values <- start$values
  pairs <- training_probes(signature, rownames(values))
  stated <- c(start$scale, if (identical(declared_scale(data, layer), "ct")) "ct")[1]
  if (is.null(stated)) check_direction(signature, as_trained(signature, values, pairs), like_cycles(values))
  if (c(stated, signature$scale)[1] == "ct") {
    signature[c("log_before_collapse", "collapse")] <- list(TRUE, "mean")
    if (normalization_of(signature) == "ranks") {
      values <- to_log(values, "ct")
      stated <- "log"
    }
  }
  scale <- usable_scale(signature, stated, has_probes = !is.null(pairs))
  found <- c(scale, signature$scale)[1]
  logs <- function(values, ...) {
    if (is.null(scale)) check_unstated(signature, values, found, declared_scale(data, layer), ...)
    logs_or_counts(signature, without_impossible(values, found), found)
  }
  if (signature$log_before_collapse) {
    check_order(signature, data, scale)
    genes <- to_genes(logs(values), pairs, signature$collapse)
  } else {
    pairs <- with_whole_library(signature, pairs, rownames(values))
    genes <- logs(to_genes(values, pairs, signature$collapse), values)
  }
  if (all(found == "counts", needs_counts(signature), length(signature$lengths) > 0)) {
    genes <- length_scaled(signature, genes, values, data, pairs)
  }
  if (is_panel(signature)) {
    genes <- relative(signature, genes, found)
    check_base(signature, genes, scale)
    return(structure(genes, library_share = 1))
  }
  structure(normalized(signature, genes), library_share = library_share(signature, values, genes, scale))
}

check_unstated <- function(signature, values, found, declared, ...) {
  any_size <- found == "ct" || (is_panel(signature) && may_be_any_multiple(signature, values))
  if (!any_size) check_scale(signature, list(values, ...), declared)
}

logs_or_counts <- function(signature, values, found) {
  if (found == "counts" && needs_counts(signature)) {
    return(values)
  }
  if (found == "linear" && !has_literal_values(signature)) values <- floored(values, c(signature$floor, 0)[1])
  if (found == "counts" && is_panel(signature)) log2(pmax(values, least_count)) else to_log(values, found)
}

# Counts per million of merged genes need the whole library, of which the signature may name only a part.
with_whole_library <- function(signature, pairs, features) {
  if (is.null(pairs) || signature$n_counted <= length(signature$genes)) {
    return(pairs)
  }
  rest <- setdiff(seq_along(features), pairs$row)
  rbind(pairs, data.frame(gene = features[rest], row = rest))
}

has_literal_values <- function(signature) signature$format_version < 3 || isTRUE(signature$literal_values)

floored <- function(values, floor) {
  values[values %in% c(-999, -9999, -99999)] <- NA
  if (floor > 0) {
    return(pmax(values, floor))
  }
  each_sample(values, function(sample) replace(sample, which(sample < 0), min(1, sample[which(sample > 0)])))
}

length_scaled <- function(signature, genes, counts, data, pairs) {
  if (!"effective_length" %in% names(data$layers)) {
    message("The model's counts were scaled by length, and these have no lengths. Another isoform can move a score.")
    return(genes)
  }
  molecules <- counts / layer_values(data, "effective_length")
  counts[!is.finite(molecules) | molecules <= 0] <- NA
  own <- to_genes(counts, pairs, "sum") / to_genes(replace(molecules, is.na(counts), NA), pairs, "sum")
  factors <- unname(unlist(signature$lengths)[rownames(genes)]) / own[rownames(genes), , drop = FALSE]
  genes * replace(factors, is.na(factors), 1)
}

from_whole <- function(logs) abs(logs - log2(round(2^logs)))

# Most of 2^x are whole, far beyond chance.
are_logged_counts <- function(values) {
  logs <- values[, seq(1, ncol(values), by = 1 + ncol(values) %/% 8)]
  logs <- logs[is.finite(logs)]
  if (!length(logs) || min(logs) < 0 || max(logs) > largest_log_value) {
    return(FALSE)
  }
  logs <- utils::head(logs[logs != round(logs)], 20000)
  error <- 0.5 * 10^-c(Find(function(n) all(abs(logs - round(logs, n)) < 1e-6), 2:5), 6)[1] + 1e-6
  runs <- rle(sort(unname(logs)))
  chance <- 2 * error * log(2) * 2^runs$values
  telling <- replace(chance < 0.1, which.max(runs$lengths), FALSE)
  whole <- telling & from_whole(runs$values) <= error
  2 * sum(runs$lengths[whole]) > sum(runs$lengths[telling]) && sum(log10(chance[whole])) < -6
}

unlogged_counts <- function(logs) ifelse(from_whole(logs) <= 0.0051, round(2^logs - 1), 2^logs - 1)

# Genes in the order of expression that training's scale implies.
as_trained <- function(signature, values, pairs) {
  to_genes(if (signature$scale == "ct") -values else values, pairs, "mean")
}

check_summed <- function(signature, data) {
  by <- unlist(signature$pseudobulk)
  summed <- "pseudobulk" %in% data$notes$nickbio_steps$step
  if (length(by) && !summed && all(by %in% names(data$samples)) && anyDuplicated(data$samples[by])) {
    fail("The model was trained on cells summed by ", toString(by), ". Use nick_pseudobulk() first.", kind = "data")
  }
}

check_order <- function(signature, data, scale) {
  collapsed <- length(signature$probes) && "probes" %in% names(data$genes)
  if (collapsed && c(scale, signature$scale)[1] != "log" && normalization_of(signature) == "none") {
    fail(
      "These probes were collapsed before logs were taken, and the model's after. Pass the probes as they are.",
      kind = "scale"
    )
  }
}

library_share <- function(signature, values, genes, scale) {
  if (needs_counts(signature)) {
    return(mean(names(signature$reference) %in% rownames(genes)))
  }
  if (c(scale, signature$scale)[1] == "counts") nrow(values) / signature$n_counted else 1
}

layer_values <- function(data, layer) {
  if (!is.null(layer) && !layer %in% names(data$layers)) {
    fail("There is no layer '", layer, "'. The layers are: ", toString(names(data$layers)), ".")
  }
  `dimnames<-`(as.matrix(if (is.null(layer)) data$expression else data$layers[[layer]]), dimnames(data$expression))
}

# The values to prepare and their scale, if known: the raw counts again, if logs were taken another way.
starting_values <- function(signature, data, scale, layer) {
  if (identical(layer, data$notes$X_name)) layer <- NULL
  values <- layer_values(data, layer)
  wanted <- c(signature$genes, unlist(strsplit(as.character(signature$probes), "///", fixed = TRUE)))
  if (sum(colnames(values) %in% wanted) > sum(rownames(values) %in% wanted)) {
    fail(
      "The signature's genes are column names. The matrix looks transposed: it must be genes x samples.",
      kind = "data"
    )
  }
  record <- earlier_logs(values, data$notes$nickbio_steps, layer, scale)
  if (is.null(record)) {
    if (c(scale, signature$scale)[1] == "counts" && are_logged_counts(values)) {
      return(list(values = unlogged_counts(values), scale = "counts"))
    }
    return(list(values = values, scale = scale))
  }
  again <- needs_counts(signature) || signature$scale == "ranks" ||
    (signature$scale == "counts" && "normalize" %in% data$notes$nickbio_steps$step)
  counts <- if (again) kept_counts(values, data, record$counts)
  if (is.null(counts)) list(values = values, scale = "log") else list(values = counts, scale = "counts")
}

earlier_logs <- function(values, steps, layer, scale) {
  records <- lapply(steps$params[steps$step == "log_transform"], jsonlite::parse_json)
  record <- Find(function(one) identical(one$layer, layer), records, right = TRUE)
  if (is.null(record) || (record$scale == "log" && !all(scale %in% c("log", "ranks")))) {
    return(NULL)
  }
  if ((record$stated && record$scale %in% c("log", "ranks")) || appearance(values) == "log") record
}

kept_counts <- function(logs, data, layer) {
  if (!isTRUE(layer %in% names(data$layers))) {
    return(NULL)
  }
  counts <- layer_values(data, layer)
  unmerged <- if ("probes" %in% names(data$genes)) !grepl("///", data$genes$probes, fixed = TRUE) else TRUE
  in_order <- function(j) all(diff(logs[unmerged, j][order(counts[unmerged, j])]) > -1e-4, na.rm = TRUE)
  if (all(vapply(seq_len(ncol(counts)), in_order, TRUE))) counts
}

usable_scale <- function(signature, scale, has_probes) {
  if (normalization_of(signature) == "ranks") {
    # Only an average of the training platform's probes depends on more than the order of the values.
    return(if (has_probes && signature$scale != "ranks") c(scale, signature$scale)[1] else "ranks")
  }
  if (identical(scale, "ranks")) fail("scale is \"ranks\", but the model was not trained on ranks.", kind = "scale")
  if (!is_panel(signature)) check_stated(signature, scale)
  scale
}

check_stated <- function(signature, scale) {
  if (identical(scale, "ct") && signature$scale != "ct") {
    fail("Ct values depend on the amount of input, and this signature has no reference genes.", kind = "scale")
  }
  if (needs_counts(signature) && !all(scale == "counts")) {
    fail("The data is on another scale, and the model needs the raw counts. Give those as `layer`.", kind = "scale")
  }
}

declared_scale <- function(data, layer) {
  steps <- data$notes$nickbio_steps
  records <- steps$params[steps$step %in% c("read_expression", "pseudobulk")]
  if (length(records) && all(layer %in% data$notes$X_name)) jsonlite::parse_json(records[[length(records)]])$scale
}

# TPM and FPKM add up to a million, or to far less than the training counts did.
per_million <- function(signature, values) {
  totals <- colSums(values, na.rm = TRUE)
  lowest <- if (sum(unlist(signature$reference)) > 5e6) 0 else 0.999e6
  needs_counts(signature) && all(totals > lowest & totals < 1.001e6)
}

looks_trained <- function(signature, values, found) {
  linear <- c("linear", "abundance")
  few_zeros <- sum(values == 0, na.rm = TRUE) < 0.05 * length(values) || any(values < 0, na.rm = TRUE)
  whole <- whole_share(values[which(values != 0)])
  if (found %in% linear && whole < 1 && per_million(signature, values)) {
    return(FALSE)
  }
  counted <- whole == 1 || (found == "abundance" && whole >= 0.2)
  possible <- c(found, if (few_zeros && found %in% linear) linear, if (counted) "counts")
  any(possible %in% c(signature$scale, signature$looks_like))
}

check_scale <- function(signature, views, declared) {
  for (values in views) {
    found <- appearance(values)
    known <- length(declared) && found != "log" && "counts" %in% c(declared, signature$scale)
    if (known) found <- declared
    accepted <- c(signature$scale, intersect(signature$looks_like, "counts"))
    if (if (known) found %in% accepted else looks_trained(signature, values, found)) {
      return(invisible())
    }
  }
  fail(
    "The data is on another scale: its values look like \"", found, "\", and the model was trained on \"",
    signature$scale, "\". Give such values, or state theirs with `scale`.",
    kind = "scale"
  )
}

whole_share <- function(values) sum(values == round(values) & values != 0) / max(sum(values != 0), 1)

# The few values that cannot be logarithms and lie further from all the others than those spread.
far_out <- function(values) {
  large <- !is.na(values) & abs(values) > largest_log_value
  usual <- values[which(abs(values) <= largest_log_value)]
  if (length(usual) < max(8, sum(large)) || length(unique(values[large])) > max(3, length(values) / 1000)) {
    return(logical(length(values)))
  }
  large & (values > 2 * max(usual) - min(usual) | values < 2 * min(usual) - max(usual))
}

appearance <- function(values) {
  values <- values[is.finite(values)]
  values <- sort(values[!far_out(values)])
  negative <- rle(values[values <= -1])$lengths
  n_codes <- if (length(values) > 50) max(negative, 0) else 0
  if (4 * (sum(negative) - n_codes) <= sum(values == 0)) values <- values[values >= 0]
  q <- as.list(stats::setNames(stats::quantile(values, c(0, 0.25, 0.5, 0.99)), c("low", "quartile", "median", "upper")))
  high <- values[length(values) - if (length(values) > 1000) 4 else 0]
  whole <- whole_share(values)
  fits <- c(
    counts = isTRUE(q$low >= 0 & ((whole >= 0.5 & high > 30) | (whole >= 0.95 & q$median == 0 & high > 2))),
    abundance = isTRUE(q$low == 0 & high > 50),
    linear = isTRUE(q$upper > 100 | (high - q$low > 50 & q$quartile > 0)),
    log = TRUE
  )
  names(which(fits))[1]
}

without_impossible <- function(values, scale) {
  if (scale != "ranks" && any(is.infinite(values))) {
    fail("Some values are infinite. Replace them with numbers or NA.", kind = "data")
  }
  impossible <- array(FALSE, dim(values))
  if (scale == "log") impossible[] <- apply(values, 2, far_out)
  if (scale %in% c("abundance", "counts")) {
    if (length(unique(values[which(values < 0)])) > max(3, length(values) / 10)) {
      fail("Many values are negative, so their scale is not \"", scale, "\". State the right `scale`.", kind = "scale")
    }
    values[which(values < 0 & values > -1)] <- 0
    impossible <- values < 0
  }
  cells <- which(impossible, arr.ind = TRUE)
  if (nrow(cells)) {
    named <- sprintf(
      "%g for '%s' in sample '%s'", values[cells], rownames(values)[cells[, 1]], colnames(values)[cells[, 2]]
    )
    warning("Treated as missing, being impossible: ", toString(named, 300), ".", call. = FALSE)
  }
  replace(values, cells, NA)
}

each_sample <- function(values, transform) `[<-`(values, TRUE, apply(values, 2, transform))

to_log <- function(values, scale) {
  depth <- colSums(values, na.rm = TRUE)
  switch(scale,
    log = values,
    linear = log2(replace(values, which(values <= 0), NA)),
    abundance = log2(values + 1),
    counts = log2(sweep(values, 2, 1e6 / ifelse(depth > 0, depth, NA), "*") + 1),
    ct = each_sample(values, from_cycles),
    ranks = each_sample(values, function(sample) rank(sample, na.last = "keep")),
    fail("scale is \"", scale, "\". Use \"log\", \"linear\", \"abundance\", \"counts\" or \"ct\".")
  )
}

# The gene of each row, if the rows are the probes that the model was trained on.
training_probes <- function(signature, features) {
  if (!length(signature$probes)) {
    return(NULL)
  }
  genes <- c(signature$genes, names(signature$reference_probes))
  probes <- strsplit(c(signature$probes, unlist(signature$reference_probes, use.names = FALSE)), "///", fixed = TRUE)
  # Each release of an annotation gives some Ensembl ids a new version.
  plain <- function(ids) sub("^(ENS[A-Z]+[0-9]+)[.][0-9]+$", "\\1", ids)
  known <- unique(data.frame(gene = rep(genes, lengths(probes)), probe = plain(unlist(probes))))
  pairs <- merge(data.frame(probe = plain(features), row = seq_along(features)), known)[c("gene", "row")]
  # Ids that are mere numbers may match by chance.
  fewest <- max(sum(genes %in% features), length(genes) / 2 * all(grepl("^[0-9]+$", features)))
  if (length(unique(pairs$gene)) > fewest) pairs
}

to_genes <- function(values, pairs, method) {
  if (is.null(pairs)) pairs <- data.frame(gene = rownames(values), row = seq_len(nrow(values)))
  values <- values[pairs$row, , drop = FALSE]
  if (method == "median") {
    medians <- function(rows) apply(values[rows, , drop = FALSE], 2, stats::median, na.rm = TRUE)
    return(do.call(rbind, lapply(split(seq_along(pairs$gene), pairs$gene), medians)))
  }
  sizes <- rowsum(1 - is.na(values), pairs$gene)
  rowsum(values + 0, pairs$gene, na.rm = TRUE) / if (method == "sum") sign(sizes) else sizes
}

normalized <- function(signature, values) {
  normalization <- normalization_of(signature)
  if (normalization == "none") {
    return(values)
  }
  levels <- unname(unlist(signature$reference)[rownames(values)])
  each_sample(values, function(sample) {
    seen <- which(!is.na(levels) & !is.na(sample))
    if (normalization == "ranks") {
      places <- stats::approx(0:(length(seen) + 1), c(0, sort(levels[seen]), 1), rank(sample[seen]))$y
      return(replace(sample * NA, seen, places))
    }
    size <- if (normalization == "median_ratio") stats::median(sample[seen] / levels[seen]) else 0
    if (!isTRUE(size > 0)) size <- sum(sample[seen]) / sum(levels[seen])
    if (isTRUE(size > 0)) thinned_logs(sample, signature$depth / size) else sample * NA
  })
}

thinned_logs <- function(counts, share) {
  n <- floor(min(max(30 / share, 100), 1e5))
  table <- cumsum((1 - max(1 - share, 0)^seq_len(n)) / seq_len(n))
  scaled <- counts * max(share, 1)
  (stats::approx(0:n, c(0, table), scaled, rule = 2)$y + log((pmax(scaled, n) + 0.5) / (n + 0.5))) / log(2)
}
