# Every target sets up .venv on first use.
PYTHON ?= python3
BIN := .venv/bin
OLDEST_SPARK := pyspark==3.5.10
SETUP := PYTHON="$(PYTHON)" scripts/setup.sh

.PHONY: demo test test-cluster test-hub test-kubernetes bench docs

demo:
	@$(SETUP) demo
	$(BIN)/wsd-spark demo

test:
	@$(SETUP) dev,tagger,encoder
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -q --numprocesses auto --maxprocesses 4 --dist loadfile

test-cluster:
	@$(SETUP) dev,cluster-test,encoder
	@[ -d .venv/oldest-spark ] || $(BIN)/pip install --quiet --target .venv/oldest-spark $(OLDEST_SPARK)
	$(BIN)/pytest -q tests/cluster -m cluster

test-kubernetes:
	@$(SETUP) dev,cluster-test,encoder
	@[ -d .venv/kubernetes ] || micromamba create --quiet --yes --prefix $(CURDIR)/.venv/kubernetes \
		--override-channels --channel conda-forge kubernetes-server etcd
	$(BIN)/pytest -q tests/cluster -m kubernetes

test-hub:
	@$(SETUP) dev,tagger,encoder
	$(BIN)/pytest -q tests/encoding -m hub

bench:
	@$(SETUP) dev,bench,encoder
	$(BIN)/python -m benchmarks $(ONLY)

docs:
	@$(SETUP) dev
	$(BIN)/python -m wsd_spark.config.reference > docs/settings.md
