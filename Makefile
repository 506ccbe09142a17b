PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip install -q --disable-pip-version-check
PYTEST := $(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadgroup
QUICK := not (cluster or browser or tensor or sklearn_suite or slow)
CYTHON_FILES := $(wildcard src/rocsolid/_core/*.pyx src/rocsolid/_core/*.pxd)

.PHONY: demo test test-all lint docs bench simulate core

demo: core
	@mkdir -p build
	$(BIN)/rocsolid report examples/breast_cancer.csv --html build/demo.html

test: $(VENV)/.has-test core
	$(PYTEST) -m '$(QUICK)' $(ARGS)

test-all: $(VENV)/.has-test-all core
	$(PYTEST) $(ARGS)

# cython-lint looks for pycodestyle on the PATH.
lint: $(VENV)/.has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(if $(CYTHON_FILES),PATH="$(abspath $(BIN)):$$PATH" cython-lint $(CYTHON_FILES))
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(VENV)/.has-docs
	@rm -rf build/pages && mkdir -p build/pages/examples
	@cp -r README.md README.zh.md CONTRIBUTING.md docs build/pages
	@cp examples/README.md build/pages/examples
	$(BIN)/mkdocs build

bench: $(VENV)/.has-bench core
	$(BIN)/python benchmarks/run.py $(ONLY)

simulate: core
	$(BIN)/python benchmarks/simulate.py

# setup.py compiles only what has changed, be it a source or ROCSOLID_BOUNDS_CHECK.
core: $(VENV)/.has-rocsolid
	@$(BIN)/python setup.py -q build_ext --inplace

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

# The build tools stay in the environment, so that a rebuild is quick and needs no network.
$(VENV)/.can-build: pyproject.toml | $(BIN)/python
	$(BIN)/python -c 'import tomllib; \
	    print(*tomllib.load(open("$<", "rb"))["build-system"]["requires"], sep="\n")' >$@.txt
	$(PIP) -r $@.txt
	@mv $@.txt $@

$(VENV)/.has-rocsolid: $(VENV)/.can-build
	$(PIP) --no-build-isolation -e .
	@touch $@

$(VENV)/.has-%: $(VENV)/.can-build
	$(PIP) --no-build-isolation -e '.[$*]'
	@touch $@
