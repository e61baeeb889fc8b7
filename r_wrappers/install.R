# Install the R package, its Python side and its vignette from this checkout: Rscript r_wrappers/install.R

script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE))
package <- normalizePath(dirname(gsub("~+~", " ", script, fixed = TRUE)))

# A script is not asked whether to make the personal library.
if (file.access(.libPaths()[1], 2) != 0) {
  dir.create(Sys.getenv("R_LIBS_USER"), showWarnings = FALSE, recursive = TRUE)
  .libPaths(c(Sys.getenv("R_LIBS_USER"), .libPaths()))
}
needed <- c("jsonlite", "knitr", "Matrix", "reticulate", "rmarkdown")
absent <- Filter(function(name) !nzchar(system.file(package = name)), needed)
if (length(absent)) install.packages(absent, repos = sub("@CRAN@", "https://cloud.r-project.org", getOption("repos")))

run <- function(program, ...) if (system2(file.path(R.home("bin"), program), shQuote(c(...))) != 0) quit(status = 1)
setwd(tempdir())
run("R", "CMD", "INSTALL", package)
# A Python that the user has named is left as it is, if it works.
setup <- "library(nickbio); nick_setup(if (Sys.getenv('RETICULATE_PYTHON') == '' || !nick_available()) commandArgs(TRUE))"
run("Rscript", "-e", setup, dirname(package))

# Only a built package has its vignette, which runs on the Python side.
if (rmarkdown::pandoc_available()) {
  run("R", "CMD", "build", package)
  run("R", "CMD", "INSTALL", Sys.glob("nickbio_*.tar.gz"))
} else {
  message("nickbio is installed without its vignette, which needs pandoc. Install that, and run this again.")
}
