PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready
DEV_READY := .venv/dev-ready
COMPILE := uv pip compile -q pyproject.toml --universal --python-version 3.11 --no-header --no-annotate
BUILDS := tests/test_notebooks.py tests/test_runner.py tests/report/test_in_a_browser.py tests/report/test_manuscript.py \
	tests/report/test_refit.py tests/test_publishing.py

.PHONY: reports test test-notebooks lint lab bench lock oldest

reports: $(READY)
	$(BIN)/gaze-analysis run

test: $(DEV_READY)
	$(BIN)/pytest -n 2 --dist loadgroup $(addprefix --ignore ,$(BUILDS))

test-notebooks: $(DEV_READY)
	$(BIN)/pytest -n 2 --dist loadgroup $(BUILDS)

lint: $(DEV_READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

lab: $(READY)
	$(BIN)/jupyter lab notebooks

# The peers are the extras lm and bench, and R with lmerTest; a benchmark says so if it lacks one.
bench: $(READY)
	$(BIN)/python -m benchmarks.speed

# These two need uv. The first tests the lowest version of each dependency that pyproject.toml allows.
oldest:
	uv venv -q --clear --python 3.11 .venv-oldest
	uv pip install -q --python .venv-oldest --resolution lowest-direct -e '.[dev,ko,lm,dask]'
	.venv-oldest/bin/pytest -n 2 --dist loadgroup

lock:
	$(COMPILE) --extra dev --extra ko -o requirements-dev.lock
	$(COMPILE) -c requirements-dev.lock -o requirements.lock

$(READY): requirements.lock pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo "Python 3.11 or later is needed. Install it, then: make PYTHON=/path/to/python3.11"; exit 1; }
	@$(PYTHON) -m venv .venv || { echo "Python's venv module is needed. On Debian: apt install python3-venv"; exit 1; }
	$(BIN)/pip install --quiet --disable-pip-version-check --no-deps -r requirements.lock -e .
	@$(BIN)/python -c 'import lightgbm' 2>/dev/null || \
		{ echo "LightGBM needs an OpenMP runtime. Debian: apt install libgomp1. macOS: brew install libomp"; exit 1; }
	touch $@

# The tests also need a browser driver, the linters and a Korean dictionary.
$(DEV_READY): $(READY) requirements-dev.lock
	$(BIN)/pip install --quiet --disable-pip-version-check --no-deps -r requirements-dev.lock
	touch $@
