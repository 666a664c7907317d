# `make demo` and `make test` work in a fresh clone with only Python 3.11 or later, make and g++.

PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
SAMPLE := samples/vector_add.cs

.PHONY: demo test lint goldens

demo: $(VENV)/installed
	$(BIN)/cs2cu translate $(SAMPLE)
	$(BIN)/cs2cu run $(SAMPLE) --kernel Add --grid 1 --block 4 a=1,2,3,4 b=10,20,30,40 c=zeros:4
	$(BIN)/cs2cu verify $(SAMPLE)

test: $(VENV)/installed-dev
	$(BIN)/pytest -n auto --dist loadfile

lint: $(VENV)/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# Rewrites every golden file from today's output. Read the diff before you commit it.
goldens: $(VENV)/installed-dev
	$(BIN)/pytest -m golden --update-goldens

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	$(BIN)/python -m compileall -q translator cs2cu
	touch $@

$(VENV)/installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable ".[dev]"
	$(BIN)/python -m compileall -q translator cs2cu
	touch $@ $(VENV)/installed
