# Every target sets up .venv on first use. `make test EXTRAS=dev,tagger` also installs PyTorch and tests the tagger.
PYTHON ?= python3
EXTRAS ?= dev
BIN := .venv/bin
SETUP := PYTHON="$(PYTHON)" scripts/setup.sh

.PHONY: demo test test-cluster bench docs

demo:
	@$(SETUP) demo
	$(BIN)/wsd-spark demo

test:
	@$(SETUP) $(EXTRAS)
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
