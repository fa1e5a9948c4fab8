PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALLED := $(VENV)/installed

.PHONY: demo test test-installs lint score bench clean

demo: $(INSTALLED)
	$(BIN)/quota-lint fixtures/guides/gateway-dind-fits
	$(BIN)/quota-lint size fixtures/guides/gateway-dind-fits

test: $(INSTALLED)
	$(BIN)/pytest --numprocesses auto $(PYTEST_ARGS)

test-installs: $(INSTALLED)
	$(BIN)/pytest --numprocesses auto -m installs $(PYTEST_ARGS)

lint: $(INSTALLED)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	for system in linux darwin win32; do $(BIN)/mypy --platform $$system --cache-dir .mypy_cache/$$system || exit; done
	$(BIN)/lint-imports

score: export PATH := $(abspath $(BIN)):$(PATH)
score: $(INSTALLED)
	$(BIN)/python tests/score.py admission fixtures/admission
	$(BIN)/python tests/score.py kustomize fixtures/kustomize/kustomize-quota.jsonl
	$(BIN)/python tests/score.py repos fixtures/guides fixtures/field

bench: $(INSTALLED)
	$(BIN)/python tests/benchmark/run.py

clean:
	rm -rf $(VENV) .tools build dist *.egg-info

$(INSTALLED): pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[test,lint]'
	touch $@
