# `make demo` and `make test` set up everything that they need in .venv.

BASE_PYTHON ?= python3
VENV ?= .venv
PYTHON = $(abspath $(VENV))/bin/python
# rpy2 is built against R, so it can be installed only where R is.
COMMA := ,
EXTRAS := test,lint,docs$(if $(shell command -v R),$(COMMA)r)

.PHONY: demo test lint docs install-check

demo: $(VENV)/.installed
	$(PYTHON) -m nickbio demo --out out/demo

# One BLAS thread each, since the tests already run on all cores.
test: $(VENV)/.installed-$(EXTRAS)
	OPENBLAS_NUM_THREADS=1 $(PYTHON) -m pytest -q -n auto --dist worksteal
	@$(MAKE) --no-print-directory r-test

lint: $(VENV)/.installed-$(EXTRAS)
	$(PYTHON) -m ruff check
	$(PYTHON) -m ruff format --check
	$(PYTHON) -m mypy
	$(VENV)/bin/lint-imports

docs: $(VENV)/.installed-$(EXTRAS)
	PATH="$(dir $(PYTHON)):$$PATH" $(PYTHON) -m sphinx -W --keep-going -q docs docs/_build/html

install-check: $(VENV)/.installed-$(EXTRAS)
	$(PYTHON) scripts/check_installs.py

$(PYTHON):
	$(BASE_PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(PYTHON)
	$(PYTHON) -m pip install --quiet --editable .
	touch $@

$(VENV)/.installed-$(EXTRAS): pyproject.toml | $(PYTHON)
	$(PYTHON) -m pip install --quiet --editable ".[$(EXTRAS)]"
	touch $@

include r_wrappers/r.mk
