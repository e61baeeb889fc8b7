#' Results
#'
#' Each analysis returns a plain list of numbers, text, data frames and other results, with the names that its
#' JSON form has in Python. It holds no Python object, so it survives `saveRDS()`. `params` holds the settings.
#'
#' `plot()` draws one of the [figures][nick_plots], with Python. For results that hold a signature there is also
#' [predict()][predict.nick_signature], which needs no Python.
#'
#' @param x,object A result.
#' @param row.names,optional Not used.
#' @param table The name of one of the result's tables. By default the main one.
#' @param n How many rows of the main table to show.
#' @param y The figure's name, such as `"roc"` for [nick_plot_roc()]. Each result has a default.
#' @param ... For `plot()`, the named arguments of the figure's own function.
#' @return `as.data.frame()`: the table. `summary()`: a list of the single values and the first rows of the main
#'   table, by p-value if it has one.
#' @examplesIf nick_available()
#' result <- nick_pca(nick_simulate(n_samples = 30, n_genes = 100), 3)
#' result
#' head(as.data.frame(result, table = "scores"))
#' @name nick_result
NULL

as_result <- function(fields) {
  if (fields$type == "Signature") {
    return(parse_signature(fields$json))
  }
  nested <- !vapply(fields, is.atomic, TRUE) & !vapply(fields, is.data.frame, TRUE) & names(fields) != "params"
  fields[nested] <- lapply(fields[nested], as_result)
  kind <- tolower(gsub("([a-z])([A-Z])", "\\1_\\2", fields$type))
  structure(fields, class = unique(c(paste0("nick_", kind), "nick_result")))
}

stored_form <- function(x) {
  if (inherits(x, "nick_signature")) {
    list(type = "Signature", json = signature_json(x))
  } else if (inherits(x, "nick_result")) {
    lapply(result_fields(x), stored_form)
  } else {
    x
  }
}

# The result of nick_limma() also holds the parts of limma's fit.
result_fields <- function(x) {
  fields <- unclass(x)[setdiff(names(x), attr(x, "limma_parts"))]
  if (inherits(x, "nick_limma")) fields$design <- attr(x, "formula")
  fields
}

contents <- function(x) result_fields(x)[setdiff(names(result_fields(x)), c("format_version", "type", "params"))]

single_values <- function(x) Filter(function(field) is.atomic(field) && length(field) %in% 1:2, contents(x))

main_table <- function(x) {
  tables <- names(Filter(is.data.frame, contents(x)))
  intersect(c("table", "genes", "predictions", tables), tables)[1]
}

describe <- function(field) {
  if (is.data.frame(field)) {
    paste0("table of ", nrow(field), " rows (", toString(names(field), 60), ")")
  } else if (is.list(field)) {
    paste0("<", class(field)[1], ">")
  } else if (length(field) %in% 1:2) {
    toString(format(unclass(field), digits = 3, justify = "none"))
  } else {
    paste(length(field), "values")
  }
}

print_fields <- function(title, fields) {
  cat("<", title, ">\n", sep = "")
  writeLines(paste0("  ", format(names(fields)), "  ", vapply(fields, describe, ""), recycle0 = TRUE))
}

#' @rdname nick_result
#' @export
print.nick_result <- function(x, ...) {
  words <- attr(x, "words")
  if (is.null(words)) {
    print_fields(class(x)[1], contents(x))
  } else {
    parts <- paste("Fields:", toString(names(contents(x))))
    writeLines(c(paste0("<", class(x)[1], ">"), words, strwrap(parts, exdent = 2)))
  }
  invisible(x)
}

#' @rdname nick_result
#' @export
summary.nick_result <- function(object, n = 6, ...) {
  table <- if (!is.na(main_table(object))) as.data.frame(object)
  p_value <- intersect(c("P.Value", "PValue", "p_value"), names(table))
  is_ranked <- identical(main_table(object), "genes") # the best marker first
  if (length(p_value) && !is_ranked) table <- table[order(table[[p_value[1]]]), , drop = FALSE]
  structure(
    list(title = class(object)[1], values = single_values(object), table = utils::head(table, n)),
    class = "summary.nick_result"
  )
}

#' @export
print.summary.nick_result <- function(x, ...) {
  print_fields(x$title, x$values)
  if (!is.null(x$table)) print(x$table, digits = 3)
  invisible(x)
}

#' @rdname nick_result
#' @export
as.data.frame.nick_result <- function(x, row.names = NULL, optional = FALSE, table = NULL, ...) { # nolint
  tables <- Filter(is.data.frame, contents(x))
  if (is.null(table) && !is.null(x[["signature"]]) && !length(tables)) {
    return(as.data.frame(x$signature))
  }
  if (is.null(table) && !length(tables)) {
    return(data.frame(as.list(Filter(function(field) length(field) == 1, single_values(x)))))
  }
  table <- if (is.null(table)) main_table(x) else table
  if (!table %in% names(tables)) fail("There is no table '", table, "'. Choose from: ", toString(names(tables)), ".")
  tables[[table]]
}

#' @rdname nick_result
#' @export
plot.nick_result <- function(x, y = NULL, ...) {
  figure <- if (is.null(y)) usual_figure(x) else y
  if (!is_string(figure)) fail("`y` must be the name of a figure, such as \"roc\".")
  show <- function(result, ...) draw(forward(paste0("pl.", figure)))
  show(x, ...)
}

usual_figure <- function(x) {
  switch(x$type,
    Analysis = if (isTRUE(x$n_edges == 0)) usual_figure(x$cross_validation) else "null",
    PermutationTest = "null",
    CrossValidation = ,
    Validation = intersect(c("roc", "survival", "predictions"), names(x))[1],
    BooleanRules = "boolean_network",
    Clustering = "clusters",
    PooledValidation = ,
    CohortValidation = "forest",
    DifferentialExpression = "volcano",
    GeneSetTest = "enrichment",
    PrincipalComponents = "pca",
    sub("^nick_", "", class(x)[1])
  )
}
