PYTHON ?= python3
MODEL ?= dyck/counter
TASK ?= dyck_language_errors
VENV ?= .venv
BIN := $(VENV)/bin

# The extra that MODEL's provider needs, if any.
EXTRA := $(if $(filter hf/%,$(MODEL)),local,$(filter anthropic google,$(firstword $(subst /, ,$(MODEL)))))

.PHONY: eval view test test-slow lint

eval: $(VENV)/installed $(if $(EXTRA),$(VENV)/installed-$(EXTRA))
	$(BIN)/inspect eval dyck_inspect/$(TASK) --model $(MODEL) $(ARGS)

view: $(VENV)/installed
	$(BIN)/inspect view

test: $(VENV)/installed-dev
	$(BIN)/pytest -n 2 --dist worksteal

test-slow: $(VENV)/installed-dev $(VENV)/installed-train
	$(BIN)/pytest -m slow

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict dyck_inspect
	$(BIN)/inspect-evals-lint dyck_inspect

# The check comes first, so that an older Python leaves no broken environment behind.
$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else "dyck-inspect needs Python 3.11 or \
	later, and this is " + sys.version.split()[0] + ". Name another, as in: make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/installed-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".[$*]"
	touch $@ $(VENV)/installed
