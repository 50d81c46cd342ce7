PYTHON ?= python3
PINS := .ci/constraints.txt
export PATH := $(CURDIR)/.venv/bin:$(PATH)

.PHONY: demo test bench gpu man install
.DELETE_ON_ERROR:

demo: install
	ad-clean < examples/tweets | ad-did | ad-probe --to table

test: install
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/pytest -q -n 2 --dist loadfile

# docs/performance.md says what DATA holds. ONLY=tweets runs one module of tests/bench.
bench: .venv/bench.done
	$(if $(DATA),,$(error give the data folder: make bench DATA=path))
	.venv/bin/python -m tests.bench $(DATA) $(ONLY)

gpu: install
	.venv/bin/python -m tests.gpu

man: install
	.venv/bin/python -m tests.manpages

install: .venv/dev.done

.venv/%.done: pyproject.toml $(PINS)
	$(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet -c $(PINS) -e '.[$*]'
	touch $@
