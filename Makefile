# Every target sets up .venv on first use.
PYTHON ?= python3
BIN := .venv/bin
SETUP := PYTHON="$(PYTHON)" scripts/setup.sh

.PHONY: demo test test-cluster bench docs

demo:
	@$(SETUP) demo
	$(BIN)/wsd-spark demo

test:
	@$(SETUP) dev,tagger,encoder
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -q

test-cluster:
	@$(SETUP) dev,cluster-test
	$(BIN)/pytest -q tests/cluster -m cluster

bench:
	@$(SETUP) dev,bench
	$(BIN)/python -m benchmarks $(ONLY)

docs:
	@$(SETUP) dev
	$(BIN)/python -m wsd_spark.config.reference > docs/settings.md
