PYTHON ?= python3
BIN := .venv/bin

.PHONY: run install test lint score tables

run: .venv/.app
	$(BIN)/sentemb $(ARGS)

install: .venv/.tools
	$(BIN)/python tools/chromium.py

test: install
	$(BIN)/pytest $(ARGS)

lint: .venv/.tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# These two read the data folder that docs/data.md describes.
score: .venv/.app
	$(BIN)/python -m benchmarks.scores --data "$(DATA)" $(ARGS)

tables: .venv/.tools
	$(BIN)/python -m sentemb_core.training.build_assets --data "$(DATA)" $(ARGS)

# The first half of `install`: running the app needs neither the test tools nor a second browser.
.venv/.app: requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -r requirements.txt
	$(BIN)/python -m pip install --no-deps -e .
	@touch $@

.venv/.tools: .venv/.app requirements-dev.txt
	$(BIN)/python -m pip install -r requirements-dev.txt
	@touch $@
