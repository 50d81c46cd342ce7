# Train and compare the dialect identifiers of the NADI 2020 and 2022 papers; see docs/nadi.md.
#
#   make DATA=~/corpora                 an encoder and schedules that suit two cores
#   make DATA=~/corpora SCALE=paper     MARBERT and the papers' schedules, for a GPU
#
# After an interruption, make redoes only what is missing, and training resumes.

DATA ?= data
OUT ?= out
SCALE ?= small
TRAIN ?= $(DATA)/nadi2020/train_labeled.tsv
DEV ?= $(DATA)/nadi2020/dev_labeled.tsv
AOC_TRAIN ?= $(DATA)/aoc/data/dev/MultiDev.csv
AOC_TEST ?= $(DATA)/aoc/data/test/MultiTest.csv
# Files of raw tweets, for the word vectors of `combined`.
UNLABELLED ?=
PYTHON ?= python3

RUNS ?= $(foreach each,ngram fingerprint combined full adapter,$(each) $(each)-aug)
AOC_SYSTEMS ?= ngram combined

ifeq ($(SCALE),paper)
ENCODER ?= marbert
INSERT ?= -m marbert
else
ENCODER ?= minilm
INSERT ?= -m xlm-r
BRIEF = --dropout 0 --batch-size 32 --favour-rare 0.6
COMBINED ?= --learning-rate 1e-3 --max-steps 600 --eval-every 100
FULL ?= $(BRIEF) --epochs 2 --learning-rate 2e-4
ADAPTER ?= $(BRIEF) --epochs 1 --learning-rate 3e-3 --pool mean
endif

train.ngram = ad-train did
train.fingerprint = ad-train did --method fingerprint
train.combined = ad-train did --method combined $(UNLABELLED:%=--unlabelled %) $(COMBINED)
train.full = ad-train text -m $(ENCODER) --preset nadi $(FULL)
train.adapter = ad-train text -m $(ENCODER) --adapter $(ADAPTER)

# AOC's tasks: MSA against the rest, the three dialects alone, and all four.
AOC_RUNS = $(foreach system,$(AOC_SYSTEMS),$(foreach ways,2 3 4,$(system)-aoc$(ways)))
aoc.2 = sed -E 's/"label":"DIAL_[A-Z]+"/"label":"dialectal"/'
aoc.3 = grep -v '"label":"MSA"'
aoc.4 = cat

HERE := $(dir $(lastword $(MAKEFILE_LIST)))
system = $(firstword $(subst -, ,$*))
SHELL = bash
.SHELLFLAGS = -o pipefail -c
.DELETE_ON_ERROR:
.SECONDARY:
# The tables are always redone, since RUNS may have changed.
.PHONY: all $(OUT)/nadi.md $(OUT)/aoc.md

all: $(OUT)/nadi.md $(OUT)/aoc.md $(OUT)/msa-ratio.png

$(OUT)/models $(OUT)/scores:
	mkdir -p $@

# Checkpoints are chosen on a twentieth of the training set, never on the set that is reported.
$(OUT)/train.jsonl: $(TRAIN) | $(OUT)/models $(OUT)/scores
	ad-clean --preset nadi $< | ad-split --ratio 95,5,0 --stratify label -o $@

$(OUT)/dev.jsonl: $(DEV) | $(OUT)/models $(OUT)/scores
	ad-clean --preset nadi $< -o $@

$(OUT)/train-aug.jsonl: $(OUT)/train.jsonl
	ad-augment insert $(INSERT) $< -o $@

$(OUT)/aoc%-train.jsonl: $(AOC_TRAIN) | $(OUT)/models $(OUT)/scores
	ad-clean $< | $(aoc.$*) > $@

$(OUT)/aoc%-test.jsonl: $(AOC_TEST) | $(OUT)/models $(OUT)/scores
	ad-clean $< | $(aoc.$*) > $@

# A model's name is its system, then the data that it learns from. ad-train overwrites no network.
.SECONDEXPANSION:
variant = $(word 2,$(subst -, ,$*))
material = $(if $(findstring aoc,$*),$(variant)-train,train$(addprefix -,$(variant)))
$(OUT)/models/%: $(OUT)/$$(material).jsonl
	rm -rf $@
	$(train.$(system)) $< -o $@

$(OUT)/scores/%.plain.jsonl: $(OUT)/models/% $(OUT)/dev.jsonl
	ad-did -m $^ | ad-score --set run=$* --set rule=none --plot $(OUT)/scores/$*.png -o $@

$(OUT)/scores/%.names.jsonl: $(OUT)/models/% $(OUT)/dev.jsonl
	ad-did --country-names -m $^ | ad-score --set run=$* --set rule=country-names -o $@

$(OUT)/scores/%.test.jsonl: $(OUT)/models/% $(OUT)/$$(variant)-test.jsonl
	ad-did -m $^ | ad-score --set run=$* -o $@

$(OUT)/nadi.md: $(foreach run,$(RUNS),$(OUT)/scores/$(run).plain.jsonl $(OUT)/scores/$(run).names.jsonl)
	$(PYTHON) $(HERE)summarise.py table $^ > $@

$(OUT)/aoc.md: $(AOC_RUNS:%=$(OUT)/scores/%.test.jsonl)
	$(PYTHON) $(HERE)summarise.py table $^ > $@

$(OUT)/%-ratio.jsonl: $(OUT)/%.jsonl
	ad-did --msa-ratio $< -o $@

$(OUT)/msa-ratio.png: $(OUT)/train-ratio.jsonl $(OUT)/dev-ratio.jsonl
	$(PYTHON) $(HERE)summarise.py ratios $@ $^
