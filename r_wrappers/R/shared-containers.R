# Bioconductor containers and igraph networks to and from plain lists.
#
# A data set is a list of `expression` (genes x samples), `layers` (more such matrices), `samples` and `genes`
# (data frames), `networks` (sparse, genes x genes), `embeddings` (a row for each sample) and `notes`.
# Gene ids may repeat and the row names of a data frame may not, so the ids cross to Python as `gene_ids`.

container_classes <- c("SingleCellExperiment", "SummarizedExperiment", "ExpressionSet")

# The kinds of fault are listed in ?nick_conditions.
fail <- function(..., kind = "argument") {
  stop(errorCondition(paste0(...), kind = kind, class = c(paste0("nick_", kind, "_error"), "nick_error")))
}

need_package <- function(package, purpose) {
  if (!requireNamespace(package, quietly = TRUE)) {
    bioconductor <- package %in% c("limma", "Biobase", container_classes)
    stop(errorCondition(class = c("nick_missing_package", "nick_error"), sprintf(
      "%s needs the R package %s. In R, run %s(\"%s\"); on Debian or Ubuntu, apt-get install r-%s-%s.",
      purpose, package, if (bioconductor) "BiocManager::install" else "install.packages", package,
      if (bioconductor) "bioc" else "cran", tolower(package)
    )))
  }
}

read_rds_file <- function(path) {
  refuse <- function(condition) {
    fail(
      path, " is not a complete .rds file (", conditionMessage(condition), "). ",
      "Write it with saveRDS(), not save()."
    )
  }
  tryCatch(readRDS(path), error = refuse)
}

container_class <- function(x) {
  package <- attr(class(x), "package")
  if (isS4(x) && !identical(package, ".GlobalEnv")) need_package(package, paste("An object of class", class(x)))
  Find(function(class) methods::is(x, class), container_classes)
}

unpack_data <- function(x) {
  class <- container_class(x)
  data <- if (inherits(x, "nick_data")) {
    unclass(x)
  } else if (identical(class, "ExpressionSet")) {
    unpack_expression_set(x)
  } else if (!is.null(class)) {
    unpack_experiment(x)
  } else if (length(dim(x)) == 2) {
    list(expression = x)
  } else {
    fail(
      "Expression data must be a genes x samples matrix, an ExpressionSet, a SummarizedExperiment or a ",
      "SingleCellExperiment, not an object of class ", class(x)[1], "."
    )
  }
  expression <- numeric_matrix(data$expression)
  genes <- checked_names(rownames(expression), "row", "gene")
  samples <- checked_names(colnames(expression), "column", "sample")
  refuse_repeats(samples, "sample", "Samples are matched by name.")
  list(
    expression = expression,
    layers = lapply(data$layers, numeric_matrix),
    samples = annotation_table(data$samples, samples),
    genes = annotation_table(data$genes, make.unique(genes)),
    gene_ids = I(genes),
    networks = lapply(data$networks, align_network, genes),
    embeddings = Filter(Negate(is.null), lapply(data$embeddings, align_embedding, samples)),
    notes = as.list(data$notes)
  )
}

unpack_expression_set <- function(x) {
  layers <- setdiff(Biobase::assayDataElementNames(x), "exprs")
  c(
    list(
      expression = Biobase::exprs(x), samples = Biobase::pData(x), genes = Biobase::fData(x),
      layers = sapply(layers, Biobase::assayDataElement, object = x, simplify = FALSE)
    ),
    Biobase::notes(x)$nickbio
  )
}

unpack_experiment <- function(x) {
  assays <- as.list(SummarizedExperiment::assays(x))
  if (!length(assays)) fail("The ", class(x), " holds no assay.")
  if (is.null(names(assays))) names(assays) <- character(length(assays))
  names(assays) <- ifelse(nzchar(names(assays)), names(assays), paste0("assay", seq_along(assays)))
  extras <- S4Vectors::metadata(x)$nickbio
  main <- match(intersect(c(extras$main_assay, "logcounts", names(assays)), names(assays))[1], names(assays))
  data <- c(
    list(
      expression = assays[[main]], layers = assays[-main],
      samples = SummarizedExperiment::colData(x), genes = SummarizedExperiment::rowData(x)
    ),
    extras
  )
  data$notes <- utils::modifyList(as.list(data$notes), list(X_name = names(assays)[main]))
  if (methods::is(x, "SingleCellExperiment")) {
    data$embeddings <- lapply(SingleCellExperiment::reducedDims(x), as.matrix)
    data$networks <- lapply(SingleCellExperiment::rowPairs(x), function(pairs) {
      weights <- if (length(S4Vectors::mcols(pairs))) S4Vectors::mcols(pairs)[[1]] else 1
      Matrix::sparseMatrix(S4Vectors::from(pairs), S4Vectors::to(pairs), x = weights, dims = rep(nrow(x), 2))
    })
  }
  data
}

numeric_matrix <- function(values) {
  if (methods::is(values, "sparseMatrix")) {
    return(values)
  }
  if (is.data.frame(values) && !all(numeric <- vapply(values, is.numeric, TRUE))) {
    fail(
      "The expression table has columns that are not numbers: ", toString(names(values)[!numeric], 80),
      ". Make the gene ids its row names."
    )
  }
  values <- as.matrix(values)
  if (!length(values)) fail("The expression matrix is empty: ", nrow(values), " x ", ncol(values), ".")
  if (!is.numeric(values)) fail("The expression matrix holds ", typeof(values), " values, not numbers.")
  values
}

checked_names <- function(names, side, what) {
  if (is.null(names) || anyNA(names) || !all(nzchar(names))) {
    fail(
      "The expression matrix lacks ", side, " names. Genes and samples are matched by name: give every ", side,
      " of the genes x samples matrix its ", what, " id."
    )
  }
  unname(names)
}

refuse_repeats <- function(names, what, reason) {
  if (anyDuplicated(names)) {
    fail(
      "The ", what, " names repeat: ", toString(unique(names[duplicated(names)]), 80), ". ", reason,
      " Merge them, or make them unique."
    )
  }
}

annotation_table <- function(table, names) {
  if (isS4(table)) table <- S4Vectors::as.data.frame(table, optional = TRUE)
  structure(as.list(table), names = as.character(names(table)), row.names = names, class = "data.frame")
}

# Subsetting a container leaves its metadata as it was, so what is kept there is matched by name.
align_network <- function(adjacency, genes) {
  if (is.null(rownames(adjacency)) || identical(rownames(adjacency), genes)) {
    return(`dimnames<-`(adjacency, list(genes, genes)))
  }
  position <- match(genes, rownames(adjacency))
  known <- which(!is.na(position))
  pick <- Matrix::sparseMatrix(known, position[known], x = 1, dims = c(length(genes), nrow(adjacency)))
  `dimnames<-`(pick %*% adjacency %*% Matrix::t(pick), list(genes, genes))
}

align_embedding <- function(embedding, samples) {
  if (!is.character(rownames(embedding))) {
    `rownames<-`(embedding, samples)
  } else if (all(samples %in% rownames(embedding))) {
    embedding[samples, , drop = FALSE]
  }
}

# Matrices cross from Python without their names.
name_data <- function(data) {
  names <- list(as.vector(data$gene_ids), rownames(data$samples))
  rownames(data$genes) <- make.unique(names[[1]])
  data$gene_ids <- NULL
  dimnames(data$expression) <- names
  data$layers <- lapply(data$layers, `dimnames<-`, names)
  data$networks <- lapply(data$networks, `dimnames<-`, names[c(1, 1)])
  data$embeddings <- lapply(data$embeddings, `rownames<-`, names[[2]])
  data
}

pack_data <- function(data, class) {
  need_package(if (class == "ExpressionSet") "Biobase" else class, paste("An object of class", class))
  name <- data$notes$X_name
  data$notes$X_name <- NULL
  extras <- data[c("networks", "embeddings", "notes")]
  if (class == "ExpressionSet") {
    if ("exprs" %in% names(data$layers)) fail("An ExpressionSet keeps the name exprs for itself. Rename that layer.")
    refuse_repeats(rownames(data$expression), "gene", "An ExpressionSet does not allow that.")
    assays <- lapply(c(list(exprs = data$expression), data$layers), as.matrix)
    return(Biobase::ExpressionSet(
      do.call(Biobase::assayDataNew, assays), Biobase::AnnotatedDataFrame(data$samples),
      Biobase::AnnotatedDataFrame(data$genes), Biobase::MIAME(other = list(nickbio = extras))
    ))
  }
  assays <- c(stats::setNames(list(data$expression), if (is.null(name)) "X" else name), data$layers)
  parts <- list(
    assays = assays,
    colData = S4Vectors::DataFrame(data$samples, check.names = FALSE),
    rowData = `rownames<-`(S4Vectors::DataFrame(data$genes, check.names = FALSE), rownames(data$expression))
  )
  # Otherwise a layer named logcounts would be taken for the main assay on the way back.
  if ("logcounts" %in% names(data$layers)) extras$main_assay <- names(assays)[1]
  if (class == "SummarizedExperiment") {
    return(do.call(SummarizedExperiment::SummarizedExperiment, c(parts, list(metadata = list(nickbio = extras)))))
  }
  do.call(SingleCellExperiment::SingleCellExperiment, c(parts, list(
    metadata = list(nickbio = extras[!names(extras) %in% c("networks", "embeddings")]),
    reducedDims = data$embeddings, rowPairs = lapply(data$networks, `dimnames<-`, list(NULL, NULL))
  )))
}

# A network is a list of `edges` (two columns of gene ids, and perhaps `weight`) and `genes`, or of `adjacency`
# and `genes`.
unpack_network <- function(network) {
  container_class(network)
  if (inherits(network, "nick_network")) {
    list(edges = network$edges, genes = I(network$genes))
  } else if (inherits(network, "igraph")) {
    need_package("igraph", "An igraph network")
    genes <- igraph::vertex_attr(network, "name")
    if (is.null(genes)) fail("The igraph network has no vertex names. Set V(network)$name to the gene ids.")
    edges <- as.data.frame(igraph::as_edgelist(network))
    edges$weight <- igraph::edge_attr(network, "weight")
    list(edges = edge_table(edges), genes = I(id_text(genes)))
  } else if (is.data.frame(network) || (is.matrix(network) && is.character(network))) {
    list(edges = edge_table(as.data.frame(network)))
  } else if (length(dim(network)) == 2) {
    unpack_adjacency(network)
  } else {
    fail(
      "A network must be an igraph, a data frame of edges, an adjacency matrix or a file, not an object of class ",
      class(network)[1], "."
    )
  }
}

unpack_adjacency <- function(adjacency) {
  genes <- rownames(adjacency)
  if (is.null(genes) || !setequal(genes, colnames(adjacency)) || nrow(adjacency) != ncol(adjacency)) {
    fail(
      "An adjacency matrix must be square, with the same gene ids as row and column names; this one is ",
      nrow(adjacency), " x ", ncol(adjacency), if (is.null(genes)) " without row names", "."
    )
  }
  list(adjacency = Matrix::Matrix(adjacency[, genes, drop = FALSE], sparse = TRUE), genes = I(genes))
}

edge_table <- function(table) {
  if (ncol(table) < 2) fail("A table of edges needs two columns of gene ids; this one has ", ncol(table), ".")
  edges <- data.frame(gene_a = id_text(table[[1]]), gene_b = id_text(table[[2]]))
  weight <- match("weight", tolower(names(table)))
  if (!is.na(weight)) edges$weight <- table[[weight]]
  edges
}

# as.character() would turn the Entrez id 100000 into "1e+05".
id_text <- function(ids) {
  if (is.numeric(ids)) replace(sprintf("%.15g", ids), is.na(ids), NA) else as.character(ids)
}

pack_igraph <- function(network) {
  need_package("igraph", "An igraph network")
  igraph::graph_from_data_frame(network$edges, directed = FALSE, vertices = data.frame(name = c(network$genes)))
}
