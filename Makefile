# The versions for which every pin in requirements.txt has a wheel.
PYTHON ?= $(shell for name in python3 python3.14 python3.13 python3.12 python3.11 python3.15; do \
	$$name -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 16))' 2>/dev/null && echo $$name && break; done)
PORT ?= 8000
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check --constraint requirements.txt --editable
# pip compiles what it installs, but not the sources of an editable install.
COMPILE := $(BIN)/python -m compileall -q platform scoring
PYTEST := pytest --numprocesses auto --maxprocesses 4 --dist loadfile
MAIN_PATHS := tests/accounts tests/api tests/cli tests/scoring/results tests/production/test_whole_site.py

.PHONY: run test test-all test-lowest lint bench

run: .venv/.run
	$(BIN)/posiboard demo --port $(PORT)

test: .venv/.dev
	$(BIN)/$(PYTEST) -m "not slow" $(ARGS)

test-all: .venv/.dev
	$(BIN)/$(PYTEST) $(ARGS)

# The main paths, on the oldest version of each dependency that pyproject.toml allows.
test-lowest: .venv/.dev
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv/lowest
	$(BIN)/uv pip install --quiet --python .venv/lowest --compile-bytecode --resolution lowest-direct --editable .
	$(BIN)/uv pip install --quiet --python .venv/lowest hypothesis psutil pytest-django pytest-xdist time-machine
	.venv/lowest/bin/$(PYTEST) $(MAIN_PATHS) $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.dev
	$(BIN)/python -m tests.benchmarks $(ARGS)

$(BIN)/pip:
	$(or $(PYTHON),$(error Posiboard needs Python 3.11 to 3.15. To try another: make PYTHON=PATH)) -m venv .venv

.venv/.run: requirements.txt pyproject.toml | $(BIN)/pip
	$(INSTALL) .
	$(COMPILE)
	touch $@

.venv/.dev: requirements.txt pyproject.toml | $(BIN)/pip
	$(INSTALL) '.[dev]'
	$(COMPILE)
	touch $@ .venv/.run
