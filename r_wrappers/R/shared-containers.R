# Bioconductor containers and igraph networks to and from plain lists.
#
# A data set is a list of `expression` (genes x samples), `layers` (more such matrices), `samples` and `genes`
# (data frames), `networks` (sparse, genes x genes), `embeddings` (a row for each sample) and `notes`.
# Gene ids may repeat and the row names of a data frame may not, so the ids cross to Python as `gene_ids`.

container_classes <- c("SingleCellExperiment", "SummarizedExperiment", "ExpressionSet")
# limma's and edgeR's containers are lists. Each has its values and its sample table under these names.
list_containers <- list(
  DGEList = c("counts", "samples"), EList = c("E", "targets"), EListRaw = c("E", "targets"), MAList = c("M", "targets")
)

# The kinds of fault are listed in ?nick_conditions.
fail <- function(..., kind = "argument") {
  stop(errorCondition(paste0(...), kind = kind, class = c(paste0("nick_", kind, "_error"), "nick_error")))
}

need_package <- function(package, purpose) {
  if (!requireNamespace(package, quietly = TRUE)) {
    bioconductor <- package %in% c("limma", "edgeR", "Biobase", container_classes)
    fail(kind = "setup", sprintf(
      "%s needs the R package %s. In R, run %s(\"%s\"); on Debian or Ubuntu, apt-get install r-%s-%s.",
      purpose, package, if (bioconductor) "BiocManager::install" else "install.packages", package,
      if (bioconductor) "bioc" else "cran", tolower(package)
    ))
  }
}

read_rds_file <- function(path) {
  refuse <- function(condition) {
    fail(
      path, " is not a complete .rds file (", conditionMessage(condition), "). ",
      "Write it with saveRDS(), not save().",
      kind = "file"
    )
  }
  tryCatch(readRDS(path), error = refuse)
}

container_class <- function(x) {
  package <- attr(class(x), "package")
  if (isS4(x) && !identical(package, ".GlobalEnv")) need_package(package, paste("An object of class", class(x)))
  Find(function(class) methods::is(x, class), c(container_classes, names(list_containers)))
}

unpack_data <- function(x) {
  class <- container_class(x)
  data <- if (inherits(x, "nick_data")) {
    unclass(x)
  } else if (identical(class, "ExpressionSet")) {
    unpack_expression_set(x)
  } else if (isTRUE(class %in% container_classes)) {
    unpack_experiment(x)
  } else if (!is.null(class)) {
    unpack_list(x, class)
  } else if (length(dim(x)) == 2) {
    unpack_table(x)
  } else {
    fail(
      "Expression data must be a genes x samples matrix, an ExpressionSet, a SummarizedExperiment, a ",
      "SingleCellExperiment, a DGEList or an EList, not an object of class ", class(x)[1], ".",
      kind = "data"
    )
  }
  expression <- numeric_matrix(data$expression)
  genes <- checked_names(rownames(expression), "row", "gene")
  samples <- checked_names(colnames(expression), "column", "sample")
  refuse_repeats(samples, "sample", "Samples are matched by name.")
  list(
    expression = expression,
    layers = numeric_layers(data$layers, dim(expression)),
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
  assays <- stats::setNames(as.list(SummarizedExperiment::assays(x)), assay_names(x))
  if (!length(assays)) fail("The ", class(x), " holds no assay.", kind = "data")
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
      weights <- c(Filter(is.numeric, as.list(S4Vectors::mcols(pairs))), 1)[[1]]
      Matrix::sparseMatrix(S4Vectors::from(pairs), S4Vectors::to(pairs), x = weights, dims = rep(nrow(x), 2))
    })
  }
  data
}

assay_names <- function(x) {
  names <- SummarizedExperiment::assayNames(x)
  numbered <- paste0("assay", seq_along(SummarizedExperiment::assays(x, withDimnames = FALSE)), recycle0 = TRUE)
  if (is.null(names)) numbered else ifelse(nzchar(names), names, numbered)
}

unpack_list <- function(x, class) {
  parts <- list_containers[[class]]
  values <- x[[parts[1]]]
  weights <- if (!is.null(x[["weights"]])) limma::asMatrixWeights(x[["weights"]], dim(values))
  data <- c(
    list(
      expression = values, samples = x[[parts[2]]], genes = x[["genes"]],
      layers = c(list(weights = weights), x[["other"]])
    ),
    x[["nickbio"]]
  )
  if (class == "DGEList") data$notes$X_name <- "counts"
  if (class == "DGEList" && !is.null(x[["offset"]])) {
    offset <- as.matrix(edgeR::makeCompressedMatrix(x[["offset"]], dim(values), byrow = TRUE))
    data$layers$offset <- `dimnames<-`(offset, dimnames(values))
  }
  data
}

annotation_names <- paste0(
  "^((gene|probe|probeset|feature|transcript|entrez|entrezgene|ensembl|ensemblgene|ncbi|ncbigene|eg)?(id|ids|idref)",
  "|genes?|probes?|probeset|features?|entrez|entrezgene|ensembl|(gene|hgnc|hugo)?(symbol|name)|description|rownames",
  "|chr|chromosome|start|end|strand|(gene)?length)$"
)

# A table that was read from a file has its gene ids, and perhaps more annotation, among its columns.
unpack_table <- function(table) {
  if (methods::is(table, "DataFrame")) table <- plain_table(table)
  if (is.data.frame(table)) table[] <- lapply(table, read_undetected) else table <- read_undetected(table)
  annotation <- is_annotation(table)
  if (!any(annotation) || all(annotation)) {
    return(list(expression = table))
  }
  named <- if (is.matrix(table)) !is.null(rownames(table)) else is.character(attr(table, "row.names"))
  genes <- as.data.frame(table)[annotation]
  values <- numeric_matrix(table[, !annotation, drop = FALSE])
  if (!named && annotation[1]) rownames(values) <- id_text(genes[[1]])
  list(expression = values, genes = genes)
}

# A column of Ct values is text once it holds "Undetermined", which stands for cycle 40.
read_undetected <- function(cells) {
  if (!is.character(cells) && !is.factor(cells)) {
    return(cells)
  }
  undetected <- grepl("^ *(undet(ermined|ected|[.])?|no ?(ct|cq|amp)|not detected) *$", cells, ignore.case = TRUE)
  numbers <- suppressWarnings(as.numeric(replace(as.character(cells), undetected, "40")))
  all_read <- any(undetected) && all(is.na(cells) | cells == "" | !is.na(numbers))
  are_cycles <- all_read && stats::median(numbers, na.rm = TRUE) >= 15 && mean(numbers > 50, na.rm = TRUE) < 0.1
  if (are_cycles) structure(numbers, dim = dim(cells), dimnames = dimnames(cells)) else cells
}

is_annotation <- function(table) {
  found <- grepl(annotation_names, gsub("[^a-z0-9]", "", tolower(colnames(table)))) & !isS4(table)
  if (is.data.frame(table) && ncol(table) > 1) found[1] <- found[1] || starts_with_ids(table)
  found
}

# Numbers are ids if they are whole and distinct, and no other column comes near that.
starts_with_ids <- function(table) {
  first <- table[[1]]
  if (!is.numeric(first)) {
    return(!is.character(attr(table, "row.names")) && all(is.na(suppressWarnings(as.numeric(as.character(first))))))
  }
  id_likeness <- function(values) mean(is.finite(values) & values > 0 & values == round(values) & !duplicated(values))
  others <- vapply(Filter(is.numeric, table[-1]), id_likeness, 0)
  nrow(table) >= 10 && id_likeness(first) >= 0.98 && all(others < 0.8)
}

numeric_matrix <- function(values) {
  if (methods::is(values, "sparseMatrix")) {
    return(values)
  }
  refuse <- function(...) fail("The expression ", ..., kind = "data")
  if (is.data.frame(values) && !all(numeric <- vapply(values, is.numeric, TRUE))) {
    refuse("table has columns that are not numbers: ", toString(names(values)[!numeric], 80), ". Mend or remove them.")
  }
  values <- as.matrix(values)
  if (!length(values)) refuse("matrix is empty: ", nrow(values), " x ", ncol(values), ".")
  if (!is.numeric(values)) refuse("matrix holds ", typeof(values), " values, not numbers.")
  values
}

# Other assays, such as detection calls or an empty se.exprs, are of no use here and stay in the container.
numeric_layers <- function(layers, shape) {
  layers <- Filter(function(layer) identical(unname(dim(layer)), unname(shape)), layers)
  layers <- lapply(layers, function(layer) if (methods::is(layer, "sparseMatrix")) layer else as.matrix(layer))
  Filter(function(layer) isS4(layer) || is.numeric(layer), layers)
}

checked_names <- function(names, side, what) {
  if (is.null(names) || anyNA(names) || !all(nzchar(names))) {
    fail(
      "The expression matrix lacks ", side, " names. Genes and samples are matched by name: give every ", side,
      " of the genes x samples matrix its ", what, " id.",
      kind = what
    )
  }
  unname(names)
}

refuse_repeats <- function(names, what, reason) {
  if (anyDuplicated(names)) {
    fail(
      "The ", what, " names repeat: ", toString(unique(names[duplicated(names)]), 80), ". ", reason,
      " Merge them, or make them unique.",
      kind = what
    )
  }
}

annotation_table <- function(table, names) {
  if (isS4(table)) table <- plain_table(table)
  structure(as.list(table), names = as.character(names(table)), row.names = names, class = "data.frame")
}

# S4Vectors' own conversion fails on a Surv column.
plain_table <- function(table) {
  columns <- lapply(table, function(column) {
    if (!isS4(column)) column else if (length(dim(column)) == 2) plain_table(column) else plain_column(column)
  })
  rows <- if (is.null(rownames(table))) .set_row_names(nrow(table)) else rownames(table)
  structure(columns, names = names(table), row.names = rows, class = "data.frame")
}

plain_column <- function(column) {
  if (methods::is(column, "Rle")) {
    S4Vectors::decode(column)
  } else if (methods::is(column, "AtomicList") || methods::is(column, "SimpleList")) {
    as.list(column)
  } else {
    tryCatch(as.character(column), error = function(condition) rep(NA, length(column)))
  }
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
    if ("exprs" %in% names(data$layers)) {
      fail("An ExpressionSet keeps the name exprs for itself. Rename that layer.", kind = "data")
    }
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
    if (is.null(genes)) fail("The igraph has no vertex names. Set V(network)$name to the gene ids.", kind = "network")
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
      class(network)[1], ".",
      kind = "network"
    )
  }
}

unpack_adjacency <- function(adjacency) {
  genes <- rownames(adjacency)
  if (is.null(genes) || !setequal(genes, colnames(adjacency)) || nrow(adjacency) != ncol(adjacency)) {
    fail(
      "An adjacency matrix must be square, with the same gene ids as row and column names; this one is ",
      nrow(adjacency), " x ", ncol(adjacency), if (is.null(genes)) " without row names", ".",
      kind = "network"
    )
  }
  list(adjacency = Matrix::Matrix(adjacency[, genes, drop = FALSE], sparse = TRUE), genes = I(genes))
}

edge_table <- function(table) {
  if (ncol(table) < 2) fail("A table of edges needs two columns of gene ids, not ", ncol(table), ".", kind = "network")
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
