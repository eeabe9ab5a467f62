# Every target sets up .venv on first use.
PYTHON ?= python3
BIN := .venv/bin
SETUP := PYTHON="$(PYTHON)" scripts/setup.sh

.PHONY: demo test test-cluster test-hub bench docs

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
	@$(SETUP) dev,cluster-test,encoder
	$(BIN)/pytest -q tests/cluster -m cluster

test-hub:
	@$(SETUP) dev,tagger,encoder
	$(BIN)/pytest -q tests/encoding -m hub

bench:
	@$(SETUP) dev,bench,encoder
	$(BIN)/python -m benchmarks $(ONLY)

docs:
	@$(SETUP) dev
	$(BIN)/python -m wsd_spark.config.reference > docs/settings.md
