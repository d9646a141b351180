VENV := .venv
BIN := $(VENV)/bin
PYTHON ?= python3

.PHONY: run test lint kafka extension bench soak

run: $(VENV)/installed
	$(BIN)/ripplerank serve $(ARGS)

test: $(VENV)/installed-test
	$(BIN)/pytest $(ARGS)

lint: $(VENV)/installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

kafka:
	deploy/kafka/run

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/installed-test: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[test]'
	touch $@ $(VENV)/installed
