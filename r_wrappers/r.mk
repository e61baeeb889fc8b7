# The R package's targets. The including Makefile sets PYTHON, the absolute path of the project's Python.

R_DEBIAN_PACKAGES = r-base-dev libtirpc-dev pandoc \
	r-bioc-all r-bioc-biobase r-bioc-bladderbatch r-bioc-edger r-bioc-limma \
	r-bioc-singlecellexperiment r-bioc-summarizedexperiment \
	r-cran-igraph r-cran-jsonlite r-cran-knitr r-cran-lintr r-cran-matrix r-cran-pkgload \
	r-cran-reticulate r-cran-rmarkdown r-cran-roxygen2 r-cran-statmod r-cran-survival r-cran-testthat r-cran-withr
AS_ROOT = $(if $(filter 0,$(shell id -u)),,sudo)
IN_SCRATCH = scratch=$$(mktemp -d) && trap 'rm -rf "$$scratch"' EXIT && cd "$$scratch"

.PHONY: r-deps r-test r-check r-docs

r-deps:
	$(AS_ROOT) apt-get update
	$(AS_ROOT) env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $(R_DEBIAN_PACKAGES)

r-test:
ifeq ($(shell command -v Rscript),)
	@echo "R is not installed, so the R tests were not run ('make r-deps' installs it)."; test "$$CI" != true
else
	$(IN_SCRATCH) && R CMD INSTALL --no-docs --no-byte-compile --library=. "$(CURDIR)/r_wrappers" && \
	cd "$(CURDIR)/r_wrappers/tests" && \
	R_LIBS="$$scratch:$$R_LIBS" RETICULATE_PYTHON="$(PYTHON)" Rscript testthat.R
endif

# r-test runs the tests. The empty repository keeps the check off the network.
r-check:
	$(IN_SCRATCH) && mkdir -p src/contrib && touch src/contrib/PACKAGES && \
	echo "options(repos = c(CRAN = 'file://$$scratch', BioCsoft = 'file://$$scratch'))" > profile.R && \
	export R_PROFILE_USER="$$scratch/profile.R" RETICULATE_PYTHON="$(PYTHON)" && \
	R CMD build "$(CURDIR)/r_wrappers" && \
	R CMD check --no-manual --no-tests --no-vignettes nickbio_*.tar.gz && \
	grep -qx 'Status: OK' nickbio.Rcheck/00check.log && \
	R_LIBS="$$scratch/nickbio.Rcheck:$$R_LIBS" Rscript \
		-e 'lints <- lintr::lint_package("$(CURDIR)/r_wrappers"); print(lints); quit(status = length(lints) > 0)'

r-docs:
	Rscript -e 'roxygen2::roxygenise("r_wrappers")'
