PYTHON ?= python3
BIN := .venv/bin
SQL_TESTS := tests/export tests/rules/test_expressions.py

.PHONY: demo test test-quick spark-test mysql-test bigquery-test lint wheel-check bench bench-quick clean

demo: .venv-demo/ready
	.venv-demo/bin/disjunct study german
	.venv-demo/bin/disjunct fit german --out german-study/model.json

test: .venv/ready
	$(BIN)/pytest -q -n auto --maxprocesses 4

test-quick: .venv/ready
	$(BIN)/pytest -q -n auto --maxprocesses 4 -m "not slow" tests

spark-test: .venv/ready
	$(BIN)/pip install -q pyspark
	DISJUNCT_TEST_SPARK=1 $(BIN)/pytest -q $(SQL_TESTS) -k spark

mysql-test: .venv/ready .mysql/bin/mysqld
	DISJUNCT_TEST_MYSQL=$(CURDIR)/.mysql/bin $(BIN)/pytest -q $(SQL_TESTS) -k "mysql and not mariadb"

bigquery-test: .venv/ready
	$(BIN)/pip install -q zetasql
	DISJUNCT_TEST_ZETASQL=1 $(BIN)/pytest -q $(SQL_TESTS) -k zetasql

lint: .venv/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

wheel-check: .venv/ready
	PYTHON=$(PYTHON) bash .ci/check-wheel

bench-quick: QUICK := --quick
bench bench-quick: .venv/ready
	$(BIN)/pip install -q -r benchmarks/requirements.txt
	set -e; for name in speed rule_speed card_costs long_tables export_speed advice logs scaling others commands; do $(BIN)/python benchmarks/$$name.py $(QUICK); done

clean:
	rm -rf .venv .venv-demo .mysql german-study

.mysql/bin/mysqld:
	micromamba create -q -y -p $(CURDIR)/.mysql -c conda-forge "mysql-server=8"

.venv-demo/ready: pyproject.toml
	$(PYTHON) -m venv .venv-demo
	.venv-demo/bin/pip install -q -e .
	touch $@

.venv/ready: pyproject.toml requirements-dev.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -r requirements-dev.txt -e .
	touch $@
