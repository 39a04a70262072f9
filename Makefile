PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test verify lint benchmark

demo: .venv/installed
	$(BIN)/autograder demo

test: .venv/installed
	$(BIN)/python tests/browser.py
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
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo "This needs Python 3.11 or later. Name one, like: make demo PYTHON=python3.12"; exit 1; }
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || .ci/apt-install $(notdir $(PYTHON))-venv
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@
