PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --constraint constraints.txt

.PHONY: demo serve kernels test test-firefox test-generators test-engines lint benchmark-tools

demo: .venv/.service
	$(BIN)/linkwise demo

serve: .venv/.service
	$(BIN)/linkwise serve

# Compiles those that have changed. Every target that runs Linkwise does this first.
kernels: .venv/.cython
	@$(BIN)/python -P app/linkwise/kernels.py

# Where there is no npm, the tests of the TypeScript client skip.
test: .venv/.dev $(if $(shell command -v npm),tests/typescript/node_modules/.installed)
	$(BIN)/pytest --numprocesses 2 --dist worksteal

# `make test` runs the console's tests in Chromium.
test-firefox: .venv/.dev
	$(BIN)/pytest --console-browser firefox tests/console

# Real generators build sites, against which the importer and `check` are checked.
test-generators: .venv/.dev .generators/.installed .generators/node_modules/.installed
	$(BIN)/pytest -m generators tests/generators

# `linkwise mirror` runs against a real OpenSearch, and training on a real Ray cluster, on loopback.
test-engines: .venv/.dev .engines/.installed
	$(BIN)/pytest -m engines tests/engines

lint: .venv/.dev tests/console/node_modules/.installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	tests/console/node_modules/.bin/biome ci --error-on-warnings

benchmark-tools: .venv/.benchmark

.generators/.installed: tests/generators/requirements.txt
	micromamba create --quiet --yes --prefix $(CURDIR)/.generators/conda --channel conda-forge \
	    hugo=0.162 mdbook=0.5 rb-jekyll=3.8
	$(PYTHON) -m venv .generators
	.generators/bin/pip install --quiet --requirement $<
	ln -sf ../conda/bin/hugo ../conda/bin/mdbook .generators/bin
	@touch $@

# Astro needs a later Node.js than Debian's.
.generators/node_modules/.installed: tests/generators/package-lock.json | .generators/.installed
	micromamba create --quiet --yes --prefix $(CURDIR)/.generators/node --channel conda-forge nodejs=24
	ln -sf ../node/bin/node .generators/bin
	cp $(<D)/package.json $< .generators
	cd .generators && PATH="$$PWD/node/bin:$$PATH" npm ci --ignore-scripts --no-audit --no-fund
	@touch $@

.engines/.installed:
	micromamba create --quiet --yes --prefix $(CURDIR)/.engines/opensearch --channel conda-forge \
	    opensearch=3.5
	@touch $@

tests/%/node_modules/.installed: tests/%/package-lock.json
	cd $(<D) && npm ci --ignore-scripts --no-audit --no-fund
	@touch $@

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.cython: constraints.txt | $(BIN)/pip
	$(INSTALL) cython setuptools
	@touch $@

.venv/.service: pyproject.toml constraints.txt | kernels
	@echo "Installing Linkwise into .venv. The first time takes a few minutes."
	$(INSTALL) --editable .
	@touch $@

.venv/.dev .venv/.benchmark: .venv/.%: pyproject.toml constraints.txt | kernels
	@echo "Installing Linkwise and its $* tools into .venv. The first time takes a few minutes."
	$(INSTALL) --editable '.[$*]'
	@touch $@
