# Values as nested lists of bytes: the one form in which data cross between R and Python.
# nickbio/r/_wire.py is the other half. Python loads this file too, so it uses base R and Matrix only.

encode <- function(value) {
  if (is.null(value)) {
    list(type = "null")
  } else if (is.data.frame(value)) {
    encode_table(value)
  } else if (methods::is(value, "sparseMatrix")) {
    encode_sparse(value)
  } else if (is.list(value)) {
    node <- list(type = "list", items = unname(lapply(value, encode)))
    if (is.null(names(value))) node else c(node, list(names = encode_vector(names(value))))
  } else if (!is.atomic(value)) {
    fail("An object of class ", class(value)[1], " cannot be passed to Python.")
  } else if (length(dim(value)) > 1) {
    list(type = "array", values = encode_vector(value), shape = integer_bytes(dim(value)))
  } else if (!is.null(names(value))) {
    list(type = "named", values = encode_vector(value), names = encode_vector(names(value)))
  } else {
    c(encode_vector(value), scalar = length(value) == 1 && !inherits(value, "AsIs"))
  }
}

decode <- function(node) {
  switch(node$type,
    null = NULL,
    list = stats::setNames(lapply(node$items, decode), decode_names(node$names)),
    table = structure(
      lapply(node$columns, decode_vector),
      names = decode_vector(node$names), class = "data.frame", lineage = node$lineage,
      row.names = if (is.null(node$rows)) .set_row_names(node$n_rows) else decode_vector(node$rows)
    ),
    named = stats::setNames(decode_vector(node$values), decode_vector(node$names)),
    array = `dim<-`(decode_vector(node$values), read_integers(node$shape)),
    sparse = Matrix::sparseMatrix(
      i = read_integers(node$i), p = read_integers(node$p), x = decode_vector(node$x),
      dims = read_integers(node$shape), index1 = FALSE
    ),
    {
      # I() tells a vector of one from a scalar, should the value go back to Python.
      values <- decode_vector(node)
      if (length(values) == 1 && is.null(node$scalar)) I(values) else values
    }
  )
}

decode_names <- function(node) if (!is.null(node)) decode_vector(node)

integer_bytes <- function(values) writeBin(as.integer(values), raw())

read_integers <- function(bytes) readBin(bytes, "integer", length(bytes) / 4)

encode_vector <- function(values) {
  if (is.factor(values)) {
    # addNA() makes a level of the missing value, which pandas does not allow.
    values <- factor(values, levels = levels(values))
    list(
      type = "factor", data = integer_bytes(values),
      levels = encode_vector(levels(values)), ordered = is.ordered(values)
    )
  } else if (is.logical(values) || (is.numeric(values) && is.integer(values))) {
    list(type = typeof(values), data = integer_bytes(values))
  } else if (is.numeric(values)) {
    list(type = "double", data = writeBin(as.double(values), raw()))
  } else {
    text <- as.character(values)
    # In the C locale enc2utf8() would spell out the bytes of text that is UTF-8 already.
    foreign <- Encoding(text) == "latin1" | !validUTF8(text)
    text[foreign] <- enc2utf8(text[foreign])
    list(type = "character", data = writeBin(text, raw(), useBytes = TRUE), missing = integer_bytes(is.na(text)))
  }
}

decode_vector <- function(node) {
  switch(node$type,
    double = readBin(node$data, "double", length(node$data) / 8),
    integer = read_integers(node$data),
    logical = as.logical(read_integers(node$data)),
    factor = structure(
      read_integers(node$data),
      levels = decode_vector(node$levels), class = c(if (node$ordered) "ordered", "factor")
    ),
    character = {
      missing <- read_integers(node$missing) == 1
      text <- readBin(node$data, "character", length(missing))
      Encoding(text) <- "UTF-8"
      replace(text, missing, NA)
    }
  )
}

encode_table <- function(table) {
  columns <- unlist(lapply(seq_along(table), function(i) flat_columns(table[[i]], names(table)[i])), FALSE)
  node <- list(
    type = "table", columns = unname(lapply(columns, encode_vector)),
    names = encode_vector(as.character(names(columns))), n_rows = nrow(table)
  )
  node$lineage <- attr(table, "lineage")
  if (is.character(attr(table, "row.names"))) c(node, list(rows = encode_vector(rownames(table)))) else node
}

# A column of a data frame may itself be a matrix (a Surv object), a data frame or a list.
flat_columns <- function(column, name) {
  if (length(dim(column)) == 2) {
    parts <- as.list(as.data.frame(unclass(column)))
    return(stats::setNames(parts, if (length(parts) == 1) name else paste(name, names(parts), sep = ".")))
  }
  if (is.list(column) && !inherits(column, "POSIXlt")) {
    column <- vapply(column, function(cell) paste(as.character(cell), collapse = " /// "), "")
  }
  stats::setNames(list(column), name)
}

encode_sparse <- function(matrix) {
  methods::validObject(matrix)
  matrix <- methods::as(methods::as(methods::as(matrix, "dMatrix"), "generalMatrix"), "CsparseMatrix")
  list(
    type = "sparse", x = encode_vector(matrix@x),
    i = integer_bytes(matrix@i), p = integer_bytes(matrix@p), shape = integer_bytes(dim(matrix))
  )
}
