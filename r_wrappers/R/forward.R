# The one path to Python. nickbio/bridge is the other end.

# Call `verb` with the arguments that the calling function was given. A named argument left at NULL is not sent,
# so every default lives in Python.
forward <- function(verb, frame = parent.frame()) {
  formals <- names(formals(sys.function(sys.parent())))
  named <- Filter(function(name) !eval(call("missing", as.name(name)), frame), setdiff(formals, "..."))
  arguments <- Filter(Negate(is.null), lapply(stats::setNames(nm = named), get, envir = frame))
  dots <- if ("..." %in% formals) eval(str2lang("list(...)"), frame)
  if (length(dots) > sum(nzchar(names(dots)))) fail("Every further argument needs a name, as in `rng = 1`.")
  call_python(verb, c(arguments, dots))
}

call_python <- function(verb, arguments) {
  if (verb %in% c("tl.validate", "tl.leave_one_cohort_out") && identical(class(arguments[["x"]]), "list")) {
    others <- arguments[names(arguments) != "x"]
    arguments <- c(list(x = named_cohorts(arguments$x)), Map(to_python, others, names(others)))
    if (!is_string(arguments$target)) fail("For several cohorts, `target` must name a column of their sample data.")
  } else {
    arguments <- Map(to_python, arguments, names(arguments))
    if (!is.null(arguments[["x"]])) arguments <- match_to_data(arguments, arguments$x)
  }
  if (!is.null(arguments[["color"]]) && !is.null(samples <- arguments$result$fields$scores$sample)) {
    arguments <- match_columns(arguments, list(NULL, samples))
  }
  request <- encode(lapply(arguments, plain_value))
  python <- bridge()
  reply <- reticulate::py_to_r(python$call(verb, request, function(service, argument) {
    serve(reticulate::py_to_r(service), reticulate::py_to_r(argument))
  }))
  for (note in decode(reply$notes)) message(note)
  for (text in decode(reply$warnings)) warning(warningCondition(text, class = "nick_warning"))
  if (!is.null(reply$error)) fail(decode(reply$error), kind = reply$kind)
  from_python(decode(reply$value))
}

named_cohorts <- function(cohorts) {
  if (!length(cohorts) || length(setdiff(names(cohorts), "")) < length(cohorts)) {
    fail("Several cohorts need a name each, as in list(oslo = a, leiden = b).")
  }
  lapply(cohorts, to_python, "x")
}

to_python <- function(value, name) {
  switch(name,
    training = if (inherits(value, "nick_sources")) lapply(value, outside_model) else to_python(value, "x"),
    x = ,
    reference = c(.kind = "data", unpack_data(value)),
    network = if (is_no_network(value)) FALSE else network_argument(value),
    signature = c(.kind = "signature", stored_form(as_signature(value))),
    borrow = lapply(if (is.object(value)) list(value) else unname(as.list(value)), outside_model),
    results = lapply(value, to_python, "result"),
    analysis = ,
    result = {
      if (!inherits(value, "nick_result")) fail("`", name, "` must be a result, not a ", class(value)[1], ".")
      list(.kind = "result", fields = stored_form(value))
    },
    value
  )
}

outside_model <- function(source) {
  if (is_string(source) || is.data.frame(source)) plain_value(source) else to_python(source, "signature")
}

holds_signature <- function(value) inherits(value, c("nick_result", "nick_signature"))

is_no_network <- function(value) isFALSE(value) || (is_string(value) && identical(tolower(value), "none"))

network_argument <- function(network) {
  if (is_string(network)) {
    return(list(.kind = "network", path = path.expand(network)))
  }
  if (is.object(network) || !is.null(dim(network)) || !(is.list(network) || is.character(network))) {
    return(c(.kind = "network", unpack_network(network)))
  }
  if (!length(network) || length(setdiff(names(network), "")) < length(network)) {
    fail("Several networks need a name each, as in list(string = a, biogrid = b).", kind = "network")
  }
  lapply(as.list(network), network_argument)
}

plain_value <- function(value) {
  if (is.matrix(value)) {
    as.data.frame(unclass(value))
  } else if (methods::is(value, "DataFrame")) {
    plain_table(value)
  } else if (is_string(value) && isTRUE(startsWith(value, "~/"))) {
    path.expand(value)
  } else {
    value
  }
}

from_python <- function(value) {
  if (!is.list(value) || is.data.frame(value)) {
    return(if (inherits(value, "AsIs")) unclass(value) else value)
  }
  kind <- if (is.null(value[[".kind"]])) "list" else value[[".kind"]]
  value[[".kind"]] <- NULL
  switch(kind,
    data = structure(name_data(value), class = "nick_data"),
    network = structure(value, class = "nick_network"),
    result = structure(as_result(value$fields), words = value$words),
    lapply(value, from_python)
  )
}

is_string <- function(value) is.character(value) && length(value) == 1
