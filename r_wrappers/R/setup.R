session <- new.env()

# This runs at installation, in the package's folder, which in a checkout lies beside the Python package.
installed_from <- if (file.exists("../nickbio/bridge")) normalizePath("..", "/")

#' Set up the Python side
#'
#' `nick_setup()` installs the Python package nickbio, and later sessions find it by themselves.
#'
#' * If the environment variable `RETICULATE_PYTHON` names a Python, that one is used, now and in every call.
#' * With reticulate 1.41 or later, nickbio is declared with `reticulate::py_require()`, and reticulate provides the
#'   Python. If this package was installed from a checkout or by `remotes`, the first call does that by itself.
#' * With an older reticulate, or given `python`, it gets a virtual environment in `tools::R_user_dir("nickbio")`.
#'
#' `nick_available()` says whether the Python side works. It starts no Python that lacks nickbio, so `nick_setup()` can
#' follow it. Scoring a signature needs no Python.
#'
#' @param source What to install: a checkout of nickbio, a wheel, or a `git+https://` address. Without it a working
#'   set-up is only checked, and a missing one is made from where this package came from.
#' @param python The Python, 3.11 or later, from which to make a virtual environment.
#' @return `nick_setup()`: the path of the Python in use, invisibly. `nick_available()`: `TRUE` or `FALSE`.
#' @examples
#' if (nick_available()) nick_setup()
#' \dontrun{
#' nick_setup("~/src/nickbio")
#' }
#' @export
nick_setup <- function(source = NULL, python = NULL) {
  if (is.null(source) && is.null(named_python()) && !nick_available()) source <- known_source()
  if (!is.null(source)) {
    if (file.exists(source)) source <- normalizePath(source, "/")
    if (is.null(c(python, named_python())) && can_require() && !file.exists(own_python())) {
      bridge(source)
      dir.create(dirname(source_record()), showWarnings = FALSE, recursive = TRUE)
      writeLines(source, source_record())
    } else {
      pip_install(source, python)
    }
  }
  bridge()
  used <- reticulate::py_config()$python
  message("nickbio is ready, with ", used, ".")
  invisible(used)
}

#' @rdname nick_setup
#' @export
nick_available <- function() {
  !inherits(try(bridge(), silent = TRUE), "try-error")
}

can_require <- function() utils::packageVersion("reticulate") >= "1.41"

named_python <- function() {
  named <- Sys.getenv("RETICULATE_PYTHON")
  if (!named %in% c("", "managed")) named
}

own_python <- function() {
  program <- if (.Platform$OS.type == "windows") "Scripts/python.exe" else "bin/python"
  file.path(tools::R_user_dir("nickbio"), "python", program)
}

source_record <- function() file.path(tools::R_user_dir("nickbio", "config"), "source")

known_source <- function(description = utils::packageDescription("nickbio")) {
  remote <- function(field) description[[paste0("Remote", field)]]
  by_remotes <- switch(c(remote("Type"), "none")[1],
    local = dirname(remote("Url")),
    github = sprintf("git+https://github.com/%s/%s@%s", remote("Username"), remote("Repo"), remote("Sha")),
    git2r = ,
    xgit = sprintf("git+%s@%s", remote("Url"), remote("Sha"))
  )
  sources <- c(if (file.exists(source_record())) readLines(source_record()), by_remotes, installed_from)
  Find(function(source) grepl("://", source) || file.exists(source), sources)
}

pip_install <- function(source, python) {
  run <- function(python, arguments, remedy) {
    if (!succeeds(python, arguments)) {
      fail("The Python '", python, "' failed to run: ", paste(arguments, collapse = " "), ". ", remedy, kind = "setup")
    }
  }
  target <- c(named_python(), own_python())[1]
  if (identical(target, own_python()) && !file.exists(target)) {
    if (is.null(python)) python <- Sys.which(if (.Platform$OS.type == "windows") "python" else "python3")
    run(
      python, c("-c", "import sys; sys.exit(sys.version_info < (3, 11))"),
      "It must be Python 3.11 or later: name one with `python`."
    )
    run(python, c("-m", "venv", dirname(dirname(target))), "On Debian or Ubuntu, install python3-venv.")
  }
  run(target, c("-m", "pip", "install", "--upgrade", source), "See pip's message above.")
}

succeeds <- function(python, arguments, ...) {
  # R's library path can make a Python load the system's libpython in place of its own.
  unset <- if (.Platform$OS.type == "unix") "LD_LIBRARY_PATH=" else character()
  nzchar(python) && suppressWarnings(system2(python, shQuote(arguments), env = unset, ...)) == 0
}

bridge <- function(source = known_source()) {
  if (is.null(session$bridge)) {
    session$bridge <- tryCatch(start_python(source), error = explain_import)
    # Older reticulate skips Python's exit handlers, and joblib then complains of leaked folders.
    run_exit_handlers <- reticulate::import("atexit")$`_run_exitfuncs`
    reg.finalizer(session, function(session) run_exit_handlers(), onexit = TRUE)
  }
  session$bridge
}

# An R session can start only one Python, so none is started before it is known to have nickbio.
start_python <- function(source) {
  if (!reticulate::py_available()) {
    if (is.null(named_python()) && has_nickbio(own_python())) reticulate::use_python(own_python(), required = TRUE)
    if (!has_nickbio(chosen_python())) start_managed(source)
  }
  reticulate::import("nickbio.bridge", convert = FALSE)
}

# NULL if reticulate would make an environment of its own.
chosen_python <- function() reticulate::py_discover_config("nickbio")$python

start_managed <- function(source) {
  required <- is.null(named_python()) && can_require() && declare(source)
  if (required) {
    # That environment then comes before one that merely lies about. reticulate's check takes a folder for missing.
    settings <- c(RETICULATE_USE_MANAGED_VENV = "yes", RETICULATE_CHECK_REQUIRED_PACKAGES = "false")
    settings <- settings[!nzchar(Sys.getenv(names(settings)))]
    if (length(settings)) do.call(Sys.setenv, as.list(settings))
    on.exit(Sys.unsetenv(names(settings)))
  }
  python <- chosen_python()
  if (!(required && (is.null(python) || has_nickbio(python)))) {
    stop("it is missing or out of date", if (!is.null(python)) paste(" in", python), ".")
  }
  reticulate::py_config()
}

# Whether nickbio is now among reticulate's requirements, where the user may have put it too.
declare <- function(source) {
  py_require <- getExportedValue("reticulate", "py_require")
  if (!is.null(source)) {
    if (!is.null(session$declared)) py_require(session$declared, action = "remove")
    address <- if (file.exists(source)) paste0("file:///", utils::URLencode(sub("^/", "", source))) else source
    session$declared <- paste("nickbio @", address)
    py_require(session$declared, python_version = ">=3.11")
  }
  any(grepl("nickbio", py_require()$packages))
}

has_nickbio <- function(python) {
  code <- "import importlib.util, sys; sys.exit(not importlib.util.find_spec('nickbio.bridge'))"
  !is.null(python) && succeeds(python, c("-c", code), stdout = FALSE, stderr = FALSE)
}

explain_import <- function(condition) {
  started <- reticulate::py_available()
  fail(
    "The Python package nickbio cannot be loaded", if (started) paste0(" in ", reticulate::py_config()$python), ": ",
    trimws(conditionMessage(condition)), "\n",
    "Run nick_setup(\"path/to/nickbio\"), or set RETICULATE_PYTHON to a Python that has it",
    if (started) "; then restart R", ".",
    if (utils::packageVersion("reticulate") < "1.29") " This reticulate can start no Python later than 3.11.",
    kind = "setup"
  )
}
