PYTHON ?= python3
BIN := .venv/bin
DATA ?= $(SENTEMB_DATA)

.PHONY: run install test lint score tables bench gpu load

run: .venv/.app
	$(BIN)/sentemb $(ARGS)

install: .venv/.tools
	$(BIN)/python tools/chromium.py
	$(BIN)/python tools/nginx.py

# The tests start many processes, which would each compile the source where PYTHONDONTWRITEBYTECODE is set.
# In their own order the slow browser tests come early, so that neither process is left alone with them at the end.
test: install
	$(BIN)/python -m compileall -q sentemb_core pages
	$(BIN)/pytest -n 2 --dist loadfile --no-loadscope-reorder $(ARGS)

lint: .venv/.tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

load: .venv/.tools
	$(BIN)/python -m benchmarks.load $(ARGS)

# These four read the data folder that docs/data.md describes.
bench: install
	$(BIN)/python -m benchmarks.speed --data "$(DATA)" $(ARGS)

gpu: .venv/.tools
	$(BIN)/python -m benchmarks.gpu --data "$(DATA)" $(ARGS)

score: .venv/.app
	$(BIN)/python -m benchmarks.scores --data "$(DATA)" $(ARGS)

tables: .venv/.tools
	$(BIN)/python -m sentemb_core.training.assets.build_assets --data "$(DATA)" $(ARGS)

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
