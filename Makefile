PYTHON ?= python3
BIN := .venv/bin

# The tests start hundreds of processes, and each would otherwise compile the source anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: bench cpp-example docs serve stubs test test-full lint

INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable

.venv/serving: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(INSTALL) . --no-compile
	touch $@

.venv/ready: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(INSTALL) '.[dev]'
	touch $@

# Serving needs none of the tools for development.
serve: $(or $(wildcard .venv/ready),.venv/serving)
	$(BIN)/ptosim serve

stubs: .venv/ready
	$(BIN)/python -m protogen
	$(BIN)/python -m ptosim.schema.scenarios > docs/scenario.schema.json

docs: .venv/ready
	$(BIN)/python -m docs.generate

test: .venv/ready
	$(BIN)/pytest -q -n 2

test-full: .venv/ready
	$(BIN)/pytest -q -n 2 -m full

cpp-example: .venv/ready
	$(MAKE) -C examples/cpp
	$(BIN)/pytest -q -s -m full tests/deploy/test_cpp.py::test_it_prints_what_the_guide_says

bench: .venv/ready
	$(BIN)/python -m benchmarks $(SUBJECTS)

lint: .venv/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
