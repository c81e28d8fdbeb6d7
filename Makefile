PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
OUTSIDE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/apm-tui-dev

.PHONY: demo test assistants runners test-newest screens lint lowest docs screenshots benchmark fuzz mutants

demo: $(VENV)/.run
	$(BIN)/apm-tui demo

test: $(VENV)/.test
	$(BIN)/pytest -n auto --maxprocesses 4

# The real assistants, at the versions that their folders name as tested. Without them, `make test` skips their tests.
assistants: $(VENV)/.run
	$(BIN)/python -m scripts.assistant_packages $(OUTSIDE)/pinned

# The test runners that our tests drive, pinned. Go and cargo come from the system. Without them, their tests skip.
runners:
	scripts/runners.sh

test-newest: $(VENV)/.test
	$(BIN)/python -m scripts.assistant_packages $(OUTSIDE)/newest latest
	REAL_ASSISTANTS=$(OUTSIDE)/newest NO_SKIPS=1 $(BIN)/pytest -n 2 -m real

screens: $(VENV)/.test assistants
	$(BIN)/python -m scripts.record_screens

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Starts the dashboard in tmux, and runs the parsers, on the lowest versions that pyproject.toml allows.
lowest:
	$(PYTHON) -m venv --clear $(OUTSIDE)/lowest
	$(OUTSIDE)/lowest/bin/pip install --quiet --disable-pip-version-check --editable . pytest hypothesis \
		$$($(PYTHON) -m scripts.lowest)
	$(OUTSIDE)/lowest/bin/pytest -q tests/ui/test_in_tmux.py tests/checks tests/evidence/test_diff_flags.py

docs: $(VENV)/.run
	$(BIN)/python -m scripts.tables

screenshots: $(VENV)/.test
	$(BIN)/python -m scripts.screenshots
	$(BIN)/pytest -q tests/ui/test_snapshots.py --snapshot-update

benchmark: $(VENV)/.run
	$(BIN)/python -m benchmarks $(ARGS)

fuzz: $(VENV)/.test
	FUZZ=long $(BIN)/pytest -n auto tests/documents tests/workflows/apm/test_drift.py

# Breaks the standing, masking, delivery and relay in small ways, and lists the breaks that no test notices.
mutants: $(VENV)/.mutants
	PATH="$(abspath $(BIN)):$$PATH" $(BIN)/mutmut run $(ARGS)
	$(BIN)/mutmut results

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.run: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	@touch $@

$(VENV)/.test $(VENV)/.dev $(VENV)/.mutants: $(VENV)/.%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[$*]'
	@touch $@
