PYTHON ?= $(shell for name in python3 python3.14 python3.13 python3.12 python3.11; do \
	$$name -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$name && break; done)
PORT ?= 8000
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check --constraint requirements.txt --editable

.PHONY: run test lint bench

run: .venv/.run
	$(BIN)/posiboard demo --port $(PORT)

test: .venv/.dev
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.dev
	$(BIN)/python -m tests.benchmarks $(ARGS)

$(BIN)/pip:
	$(or $(PYTHON),$(error Posiboard needs Python 3.11 or later)) -m venv .venv

.venv/.run: requirements.txt pyproject.toml | $(BIN)/pip
	$(INSTALL) .
	touch $@

.venv/.dev: requirements.txt pyproject.toml | $(BIN)/pip
	$(INSTALL) '.[dev]'
	touch $@ .venv/.run
