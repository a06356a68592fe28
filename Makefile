PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
LOWEST ?= .cache/lowest
WARM_UP := from es_cluster import api; api.warm_up(api.settle())

.PHONY: demo test test-lowest lint bench clean

demo: $(VENV)/.installed  ## Cluster a sample search, then keep serving the sample
	$(BIN)/es-cluster demo

test: $(VENV)/.installed-dev  ## Run every test that this machine can
	@echo "Compiling the hot loops, if they are not compiled yet"
	$(BIN)/python -c "$(WARM_UP)"
	$(BIN)/pytest

test-lowest:  ## Run all but the browser tests with each dependency at its lower bound; needs uv
	uv venv --quiet --clear --seed --python $(PYTHON) $(LOWEST)
	uv pip compile --quiet --python $(LOWEST) --resolution lowest-direct --extra plot pyproject.toml -o $(LOWEST)/pins.txt
	uv pip install --quiet --python $(LOWEST) --constraint $(LOWEST)/pins.txt --extra dev -r pyproject.toml
	export NUMBA_CACHE_DIR=$(abspath $(LOWEST))/compiled && $(LOWEST)/bin/python -c "$(WARM_UP)" && \
	$(LOWEST)/bin/pytest --ignore tests/web --ignore tests/kibana/test_panels.py

lint: $(VENV)/.installed-dev  ## Style, types and the import rule
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/.installed-dev  ## Time clustering beside its peers; needs micromamba and DATA (see docs/speed.md)
	$(BIN)/pip install --quiet --editable ".[peers]"
	$(BIN)/python -m benchmarks.speed $(or $(DATA),$(error give DATA=FOLDER; see docs/speed.md))
	$(BIN)/python -m benchmarks.meaning $(DATA)

$(VENV)/.installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/.installed-dev: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@ $(VENV)/.installed

clean:
	rm -rf $(VENV) .cache build dist
