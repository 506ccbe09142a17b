PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test lint bench simulate

demo: $(VENV)/.has-rocsolid
	@mkdir -p build
	$(BIN)/rocsolid report examples/breast_cancer.csv --html build/demo.html

test: $(VENV)/.has-test
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadgroup

lint: $(VENV)/.has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/.has-bench
	$(BIN)/python benchmarks/run.py $(ONLY)

simulate: $(VENV)/.has-rocsolid
	$(BIN)/python benchmarks/simulate.py

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.has-rocsolid: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e .
	@touch $@

$(VENV)/.has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e '.[$*]'
	@touch $@
