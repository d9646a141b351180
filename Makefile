VENV := .venv
BIN := $(VENV)/bin
PYTHON ?= python3
WORKERS ?= 3
# uv finds or fetches the Python that .python-version names. Without a uv on PATH, one is installed into .uv.
UV := $(or $(shell command -v uv),.uv/bin/uv)
INSTALL := $(UV) pip install --quiet --compile-bytecode --python $(VENV) --editable

.PHONY: run test test-bounds lint lint-js kafka extension bench soak

run: $(VENV)/installed
	$(BIN)/ripplerank serve $(ARGS)

test: $(VENV)/installed-test
	$(BIN)/pytest --numprocesses=$(WORKERS) --dist=loadfile $(ARGS)

# Compiled code checks no array index unless it is built to.
test-bounds: $(VENV)/installed-test
	NUMBA_BOUNDSCHECK=1 $(BIN)/pytest tests/scorer

bench: $(VENV)/installed-test
	$(BIN)/python -m bench $(ARGS)

lint: $(VENV)/installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo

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
		$(BIN)/pytest -v -s tests/faults tests/test_kafka_stream.py tests/scorer/slow_new_attribute.py $(ARGS)

# From outside the checkout, where .python-version does not tell pyenv which python3 to run.
.uv/bin/uv:
	cd / && $(PYTHON) -m venv "$(CURDIR)/.uv"
	.uv/bin/pip install --quiet --disable-pip-version-check uv

$(VENV)/pyvenv.cfg: .python-version | $(UV)
	$(UV) venv --quiet --clear $(VENV)

$(VENV)/installed: pyproject.toml $(VENV)/pyvenv.cfg | $(UV)
	$(INSTALL) .
	touch $@

$(VENV)/installed-test: pyproject.toml $(VENV)/pyvenv.cfg | $(UV)
	$(INSTALL) '.[test]'
	touch $@ $(VENV)/installed
