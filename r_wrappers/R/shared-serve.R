# What Python may ask of R. It loads the files named shared-*.R, and reaches serve() through rpy2; inside an R
# session it is handed serve() as a callback.

services <- function() {
  list(
    limma = fit_limma,
    camera = test_camera,
    fry = test_fry,
    read_data = function(path) unpack_data(read_rds_file(path)),
    read_network = function(path) unpack_network(read_rds_file(path)),
    unpack_data = unpack_data,
    unpack_network = unpack_network,
    pack_data = function(request) pack_data(name_data(request$data), request$class),
    pack_igraph = pack_igraph,
    write_data = function(request) saveRDS(services()$pack_data(request), request$path)
  )
}

# Conditions come back as values, because one that unwinds through Python's frames can end the process.
# An argument or an answer that is a live R object stands in a list under the name `object`.
serve <- function(service, argument) {
  warnings <- character()
  keep_warning <- function(condition) {
    warnings <<- union(warnings, conditionMessage(condition))
    invokeRestart("muffleWarning")
  }
  answer <- function() {
    value <- services()[[service]](if (is.null(argument$type)) argument$object else decode(argument))
    if (startsWith(service, "pack_")) list(object = value) else list(value = encode(value))
  }
  reply <- tryCatch(
    withCallingHandlers(suppressMessages(answer()), warning = keep_warning),
    error = function(condition) {
      list(error = encode(conditionMessage(condition)), kind = encode(condition[["kind"]]))
    }
  )
  c(reply, list(warnings = encode_vector(warnings)))
}
