# Each target sets up what it needs in .venv. Only Python 3.11 or newer has to be there.

PYTHON ?= python3
BIN := .venv/bin
INSTALL := -m pip install --quiet --disable-pip-version-check --no-compile -c constraints.txt

export HF_HUB_DISABLE_TELEMETRY := 1
# Compiling all of torch and the rest takes minutes, so each module is compiled when first imported.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint

demo: .venv/has-local
	$(BIN)/mathglot eval --model HuggingFaceTB/SmolLM2-135M-Instruct --datasets ladder \
		--languages en de es --levels 1 2 --limit 24 --eval-batch-size 36 \
		--generation-config max_tokens=128

test: .venv/has-dev .venv/verifiers/ready
	MATHGLOT_VF_EVAL=$(CURDIR)/.venv/verifiers/bin/vf-eval $(BIN)/pytest --numprocesses auto --maxprocesses 4

lint: .venv/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# One stamp for each extra, so that the demo does not wait for the test tools.
.venv/has-%: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python $(INSTALL) --editable ".[$*]"
	touch $@

# verifiers and openreward need different versions of one library, so it has an environment apart.
.venv/verifiers/ready: pyproject.toml | $(BIN)/python
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python $(INSTALL) --editable ".[verifiers]" uv
	touch $@

$(BIN)/python:
	$(PYTHON) -m venv .venv
