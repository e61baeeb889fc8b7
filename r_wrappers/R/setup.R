session <- new.env()

#' Set up the Python side
#'
#' `nick_setup()` installs the Python package nickbio. Run it once. If the environment variable
#' `RETICULATE_PYTHON` names a Python, that one is used, now and in every call. Otherwise the package gets a
#' virtual environment of its own in `tools::R_user_dir("nickbio")`, which later sessions find by themselves.
#'
#' `nick_available()` says whether the Python side works. Scoring a signature never needs it.
#'
#' @param source What pip should install: a checkout of nickbio, a wheel, or a `git+https://` address.
#'   Without it, the present set-up is only checked.
#' @param python The Python, 3.11 or later, from which the virtual environment is made.
#' @return `nick_setup()`: the path of the Python in use, invisibly. `nick_available()`: `TRUE` or `FALSE`.
#' @examples
#' if (nick_available()) nick_setup()
#' \dontrun{
#' nick_setup("~/src/nickbio")
#' }
#' @export
nick_setup <- function(source = NULL, python = Sys.which("python3")) {
  if (!is.null(source)) {
    target <- Sys.getenv("RETICULATE_PYTHON", own_python())
    if (identical(target, own_python()) && !file.exists(target)) {
      run_python(
        python, c("-c", "import sys; sys.exit(sys.version_info < (3, 11))"),
        "It must be Python 3.11 or later: name one with `python`."
      )
      run_python(python, c("-m", "venv", dirname(dirname(target))), "On Debian or Ubuntu, install python3-venv.")
    }
    run_python(target, c("-m", "pip", "install", "--upgrade", path.expand(source)), "See pip's message above.")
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

own_python <- function() {
  program <- if (.Platform$OS.type == "windows") "Scripts/python.exe" else "bin/python"
  file.path(tools::R_user_dir("nickbio"), "python", program)
}

run_python <- function(python, arguments, remedy) {
  # R's library path can make a Python load the system's libpython in place of its own.
  unset <- if (.Platform$OS.type == "unix") "LD_LIBRARY_PATH=" else character()
  if (!nzchar(python) || system2(python, shQuote(arguments), env = unset) != 0) {
    fail("The Python '", python, "' failed to run: ", paste(arguments, collapse = " "), ". ", remedy)
  }
}

bridge <- function() {
  if (is.null(session$bridge)) {
    if (!nzchar(Sys.getenv("RETICULATE_PYTHON")) && file.exists(own_python()) && !reticulate::py_available()) {
      reticulate::use_python(own_python(), required = TRUE)
    }
    session$bridge <- tryCatch(reticulate::import("nickbio.bridge", convert = FALSE), error = explain_import)
    # Older reticulate skips Python's exit handlers, and joblib then complains of leaked folders.
    run_exit_handlers <- reticulate::import("atexit")$`_run_exitfuncs`
    reg.finalizer(session, function(session) run_exit_handlers(), onexit = TRUE)
  }
  session$bridge
}

explain_import <- function(condition) {
  python <- if (reticulate::py_available()) reticulate::py_config()$python else Sys.getenv("RETICULATE_PYTHON")
  fail(
    "The Python package nickbio cannot be loaded",
    if (nzchar(python)) paste0(" in ", python), ": ",
    trimws(conditionMessage(condition)), "\n",
    "Run nick_setup(\"path/to/nickbio\"), or set RETICULATE_PYTHON to a Python that has it; then restart R.",
    if (utils::packageVersion("reticulate") < "1.29") " This reticulate needs Python 3.11: it cannot start a later one."
  )
}
