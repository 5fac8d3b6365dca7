# Each target sets up what it needs in .venv. Only Python 3.11 or newer has to be there.

PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --constraints constraints.txt

export HF_HUB_DISABLE_TELEMETRY := 1
# Compiling all that is installed takes minutes, so each module is compiled when first imported.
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
.venv/has-%: pyproject.toml constraints.txt | $(BIN)/uv
	$(INSTALL) --python $(BIN)/python --editable ".[$*]"
	touch $@

# verifiers and openreward need different versions of one library, so it has an environment apart.
.venv/verifiers/ready: pyproject.toml | $(BIN)/uv
	$(PYTHON) -m venv --without-pip $(@D)
	$(INSTALL) --python $(@D)/bin/python --editable ".[verifiers]" uv
	touch $@

# uv saves minutes on the rest, but torch is left to pip, whose settings may choose a build of it.
$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --no-compile -c constraints.txt torch uv
