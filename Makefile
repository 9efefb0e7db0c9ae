PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: demo test lint lock install

demo: install
	$(BIN)/gma-infra sandbox up
	$(BIN)/gma-infra sandbox run -- pulumi up --yes --skip-preview
	$(BIN)/gma-infra sandbox run -- python examples/demo.py

test: install
	$(BIN)/pytest --numprocesses 2 --dist worksteal

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: $(INSTALLED)
	@$(BIN)/python -m compileall -q gma_infra

$(INSTALLED): pyproject.toml requirements.lock
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed: make PYTHON=python3.11")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --no-deps --requirement requirements.lock --editable .
	touch $@

lock:
	$(BIN)/uv export --quiet --no-emit-project --no-hashes --no-annotate --no-header --output-file requirements.lock
