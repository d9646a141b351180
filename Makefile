VENV := .venv
BIN := $(VENV)/bin
PYTHON ?= python3
WORKERS ?= 3

.PHONY: run test lint lint-js kafka extension bench soak

run: $(VENV)/installed
	$(BIN)/ripplerank serve $(ARGS)

test: $(VENV)/installed-test
	$(BIN)/pytest --numprocesses=$(WORKERS) --dist=loadfile $(ARGS)

bench: $(VENV)/installed-test
	$(BIN)/python -m bench $(ARGS)

lint: $(VENV)/installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

lint-js: .ci/js/node_modules/installed extension
	.ci/js/lint

extension:
	$(PYTHON) server/ripplerank_server/extension_zip.py dist

.ci/js/node_modules/installed: .ci/js/package.json
	cd .ci/js && npm install
	touch $@

kafka:
	deploy/kafka/run

# The fault tests at full length, about 70 minutes. Repeat a run with `make soak SOAK_SEED=...`.
SOAK_KILLS ?= 200
SOAK_CHURN_S ?= 3600
SOAK_SITES ?= *
SOAK_SEED ?= $(shell date +%s)

soak: $(VENV)/installed-test
	SOAK_SEED=$(SOAK_SEED) SOAK_KILLS=$(SOAK_KILLS) SOAK_CHURN_S=$(SOAK_CHURN_S) SOAK_SITES='$(SOAK_SITES)' \
		$(BIN)/pytest -v -s tests/faults tests/test_kafka_stream.py $(ARGS)

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/installed-test: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[test]'
	touch $@ $(VENV)/installed
