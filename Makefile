PYTHON ?= python3
CORES ?= 8
BIN := .venv/bin
PINNED := --constraint envs/constraints.txt

.PHONY: run test lint

run: .venv/ready
	$(BIN)/snakemake --cores $(CORES)

test: lint
	$(BIN)/python -m compileall -q src  # many tests start a process, which may be told to keep no bytecode
	$(BIN)/pytest --numprocesses auto --dist worksteal

lint: .venv/ready-to-test
	$(BIN)/ruff check --no-cache .
	$(BIN)/ruff format --no-cache --check .
	$(BIN)/snakefmt --check Snakefile
	$(BIN)/mypy

.venv/ready: pyproject.toml envs/constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet $(PINNED) --editable .
	touch $@

.venv/ready-to-test: .venv/ready
	$(BIN)/python -m pip install --quiet $(PINNED) --editable ".[deep,slurm,test]"
	touch $@
