PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --constraint constraints.txt

.PHONY: demo serve test lint benchmark-tools

demo: .venv/.service
	$(BIN)/linkwise demo

serve: .venv/.service
	$(BIN)/linkwise serve

test: .venv/.dev
	$(BIN)/pytest --numprocesses 2 --dist worksteal

lint: .venv/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark-tools: .venv/.benchmark

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.service: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing Linkwise into .venv. The first time takes a few minutes."
	$(INSTALL) --editable .
	@touch $@

.venv/.dev .venv/.benchmark: .venv/.%: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing Linkwise and its $* tools into .venv. The first time takes a few minutes."
	$(INSTALL) --editable '.[$*]'
	@touch $@
