PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt
# An editable install leaves compiling to each start, which may not be allowed to keep the result.
COMPILE := @$(BIN)/python -m compileall -q src flows
OXLINT := npx --yes oxlint@1.89.0
# A test opens a build with this release, and fails unless it is the one that publish.py promises.
OLDEST_DUCKDB := .venv/duckdb-1.5.0

.PHONY: install demo test lint notebooks

install: .venv/.has-decklore

demo: .venv/.has-decklore
	$(BIN)/decklore demo

test: .venv/.has-dev $(OLDEST_DUCKDB)
	OLDEST_DUCKDB=$(OLDEST_DUCKDB) $(BIN)/pytest -n 2

lint: .venv/.has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(OXLINT) --deny-warnings src/decklore/site

notebooks: .venv/.has-notebooks
	test -n "$$DECKLORE_DATA" || test -f data/demo/decklore.duckdb || $(BIN)/decklore demo
	$(BIN)/jupyter lab notebooks

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit("decklore needs Python 3.11 or newer: make PYTHON=python3.12" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv

.venv/duckdb-%: | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --no-deps --target $@ duckdb==$*

.venv/.has-decklore: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing decklore into .venv. The first time, this takes a few minutes."
	$(INSTALL) -e .
	$(COMPILE)
	@touch $@

.venv/.has-%: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing decklore[$*] into .venv. The first time, this takes a few minutes."
	$(INSTALL) -e ".[$*]"
	$(COMPILE)
	@touch $@ .venv/.has-decklore
