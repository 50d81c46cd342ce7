# Rebuild the built-in dialect model from its public sources, and measure it.
# DATA has a folder for each source; docs/model-card.md says where each comes from.
#
#   make -C examples/did DATA=/path/to/dialects
#   make -C examples/did measure DATA=... NADI=NADI2023_TWT.tsv AOC=MultiTest.csv

PYTHON ?= ../../.venv/bin/python
MODEL ?= ../../shared/did/builtin.model

.PHONY: model measure
model:
	$(PYTHON) build.py "$(DATA)" "$(MODEL)"

measure:
	$(PYTHON) measure.py "$(DATA)" "$(NADI)" "$(AOC)" "$(MODEL)"
