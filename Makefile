PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt
FOLDERS := bot models plugins processors

.PHONY: demo test lint kafka

demo: .venv/.base
	@$(BIN)/python ops/demo.py

test: .venv/.dev
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	@mkdir -p build/typing/nivaradi
	@for folder in $(FOLDERS); do ln -sfn ../../../$$folder build/typing/nivaradi/$$folder; done
	$(BIN)/mypy
	$(BIN)/lint-imports

kafka:
	@$(PYTHON) ops/kafka/broker.py --port $(or $(KAFKA_PORT),9092)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.base: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing into .venv."
	$(PIP) --editable .
	@touch $@

.venv/.dev: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --editable '.[dev,train]'
	@touch $@ .venv/.base
