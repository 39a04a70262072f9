PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test verify lint benchmark

demo: .venv/installed
	$(BIN)/autograder demo

test: .venv/installed
	$(BIN)/pytest -n auto --dist loadgroup

verify: .venv/installed
	$(BIN)/autograder verify

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: .venv/installed
	$(BIN)/python -m benchmarks.run --sample 200

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@
