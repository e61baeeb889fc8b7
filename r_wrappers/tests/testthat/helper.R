needs <- function(...) {
  for (what in c(...)) {
    present <- if (what == "python") nick_available() else requireNamespace(what, quietly = TRUE)
    if (!present && identical(Sys.getenv("CI"), "true")) stop(what, " is missing, and tests do not skip in CI.")
    testthat::skip_if_not(present, paste(what, "is missing"))
  }
}

once <- function(make) {
  value <- NULL
  function() {
    needs("python")
    if (is.null(value)) value <<- make()
    value
  }
}

cohort <- once(function() nick_simulate(n_samples = 60, n_genes = 100, effect = 0.8))

analysis <- once(function() {
  nick_analyze(cohort(), "outcome", n_permutations = 5, n_repeats = 1, signature_size = 10, controls = TRUE, n_jobs = 1)
})

quick <- function(verb, ...) verb(..., n_repeats = 1, n_jobs = 1)

# Run R code in a session of its own, through a pipe that stays open while any process holds it.
run_script <- function(lines, env = character()) {
  script <- withr::local_tempfile(lines = c("library(nickbio)", lines))
  withr::local_envvar(c(R_LIBS = paste(.libPaths(), collapse = .Platform$path.sep), R_TESTS = "", env))
  system(paste(shQuote(file.path(R.home("bin"), "Rscript")), shQuote(script), "2>&1 | cat"), TRUE, timeout = 120)
}

# Writes the files of a study of the Python tests' traps, and gives a function for their paths.
trap <- function(name, envir = parent.frame()) {
  needs("python")
  script <- testthat::test_path("..", "..", "..", "tests", "traps", "make.py")
  testthat::skip_if_not(file.exists(script), "the traps are in the repository only")
  folder <- withr::local_tempdir(.local_envir = envir)
  system2(reticulate::py_exe(), shQuote(c(script, name, folder)))
  function(file) file.path(folder, file)
}
