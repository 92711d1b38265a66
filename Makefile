PYTHON ?= python3
PORT ?= 8000
# One more than two cores, since tests also wait for leases, browsers and databases.
JOBS ?= 3
PIP_FLAGS ?=
BIN := .venv/bin
NEURAL := .venv-neural/bin
DENO := DENO_NO_UPDATE_CHECK=1 $(BIN)/deno
# Now, so that the first upload does not wait for the compiler.
COMPILE := $(BIN)/python -m compileall -q backend && $(BIN)/toship compare --lang de-en --reference .gitignore \
	--metrics bleu,ter,character .gitignore > /dev/null

.PHONY: demo setup test setup-neural test-neural lint format constraints

demo: .venv/.product  ## Install, load the demo and serve it
	$(BIN)/toship demo --port $(PORT)

setup: .venv/.development  ## Only install, with the tools for tests

test: .venv/.development
	$(BIN)/pytest -n $(JOBS) --dist loadfile --no-loadscope-reorder $(ARGS)

setup-neural: .venv-neural/.product  ## The product with COMET and the other learned metrics

test-neural: .venv-neural/.development
	$(NEURAL)/pytest -n 2 --dist loadfile tests/neural $(ARGS)

lint: .venv/.development
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy .ci/*.py
	$(BIN)/lint-imports --no-logo
	$(BIN)/djangofmt --check frontend/templates
	$(BIN)/djangofmt check frontend/templates
	$(DENO) fmt --check
	$(DENO) lint
	$(BIN)/python .ci/lint_frontend.py

format: .venv/.development
	$(BIN)/ruff check --select I --fix .
	$(BIN)/ruff format .
	$(BIN)/djangofmt frontend/templates
	$(DENO) fmt

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit("toship needs Python 3.11 or later: make PYTHON=python3.12" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv || { rm -rf .venv; exit 1; }

.venv/.product: pyproject.toml constraints/core.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet $(PIP_FLAGS) --constraint constraints/core.txt --editable .
	$(COMPILE)
	touch $@

.venv/.development: pyproject.toml constraints/core.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet $(PIP_FLAGS) --constraint constraints/core.txt --editable '.[dev]'
	$(COMPILE)
	touch $@ .venv/.product

$(NEURAL)/python:
	@$(PYTHON) -c 'import sys; sys.exit(0 if (3, 11) <= sys.version_info < (3, 13) else "COMET needs Python 3.11 or 3.12: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv-neural || { rm -rf .venv-neural; exit 1; }

.venv-neural/.product: pyproject.toml constraints/neural.txt | $(NEURAL)/python
	$(NEURAL)/python -m pip install --quiet $(PIP_FLAGS) --constraint constraints/neural.txt --editable '.[neural]'
	touch $@

.venv-neural/.development: pyproject.toml constraints/neural.txt | $(NEURAL)/python
	$(NEURAL)/python -m pip install --quiet $(PIP_FLAGS) --constraint constraints/neural.txt --editable '.[neural,neural-dev]'
	touch $@ .venv-neural/.product

constraints:  ## Pin the versions that are installed now, less the build (+cpu) that depends on the machine
	$(BIN)/python -m pip freeze --exclude-editable --exclude bleuscore > constraints/core.txt
	$(NEURAL)/python -m pip freeze --exclude-editable | sed 's/+.*//' > constraints/neural.txt
