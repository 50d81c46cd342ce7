# The experiments of the dialectal speech recognition paper; see docs/artst.md.
#
#   make corpus && make -j2             made-up dialects and a tiny model, for two cores
#   make CORPUS=~/speech PRESET=paper TEXT='madar.tsv nadi.tsv' LANGUAGES='en.tsv fr.tsv' \
#        LAUNCH='torchrun --nproc-per-node 4 --no-python'
#
# A manifest is any that ad-asr reads, with `dialect` and `split`. One of DIALECTS is named after
# its dialect. After an interruption, make redoes only what is missing, and training resumes.

CORPUS ?= corpus
OUT ?= out
MSA ?= $(wildcard $(CORPUS)/MSA.*)
DIALECTS ?= $(wildcard $(CORPUS)/dialects/*.*)
# Dialects that no model learns from, code-switched sets, and sets of the languages in those.
UNSEEN ?= $(wildcard $(CORPUS)/unseen/*.*)
SWITCHED ?= $(wildcard $(CORPUS)/switched/*.*)
LANGUAGES ?=
# Unpaired text for pretraining; by default the training transcripts.
TEXT ?=
PRESET ?= tiny
LAUNCH ?=
PYTHON ?= python3

ifeq ($(PRESET),tiny)
PRETRAIN ?= --epochs 8
TUNE ?= --epochs 15 --eval-every 100
export OMP_NUM_THREADS ?= 1
endif

NAMES = $(basename $(notdir $(DIALECTS)))
# Where fine-tuning on a dialect starts: with and without pretraining, and MSA adaptation.
STARTS = scratch pretrained scratch+msa pretrained+msa
BEST = pretrained+msa

from = $(if $(filter scratch,$1),--preset $(PRESET),-m $(OUT)/models/$1)
needs = $(if $(filter scratch,$1),,$(OUT)/models/$1)
tune = $(LAUNCH) ad-train asr $(TUNE) --add-characters
manifest = $(foreach file,$(DIALECTS),$(if $(filter $1,$(basename $(notdir $(file)))),$(file)))
seen = $(MSA) $(DIALECTS)
unseen = $(UNSEEN)
switched = $(SWITCHED)
table = ad-compare $^ --where 'group!=all,macro' --wide -o $@

HERE := $(dir $(lastword $(MAKEFILE_LIST)))
SHELL = bash
.SHELLFLAGS = -o pipefail -c
.DELETE_ON_ERROR:
.SECONDARY:
.SECONDEXPANSION:
.PHONY: all corpus

all: $(addprefix $(OUT)/,adaptation.md joint.md matrix.md dialects.jsonl \
	$(if $(UNSEEN),unseen.md) $(if $(SWITCHED),switched.md))

corpus:
	$(PYTHON) $(HERE)synthesise.py $(CORPUS) $(CLIPS)

ifeq ($(and $(MSA),$(DIALECTS))$(filter corpus,$(MAKECMDGOALS)),)
$(error no manifests in $(CORPUS): give MSA and DIALECTS, or run `make corpus`)
endif

# Models. Each one's evaluations are in its ad-model.json.

$(OUT)/models/pretrained: $(seen) $(TEXT)
	rm -rf $@
	$(LAUNCH) ad-train speech $(seen) $(TEXT:%=--text %) --preset $(PRESET) $(PRETRAIN) -o $@

$(OUT)/models/%+msa: $(MSA) $$(call needs,$$*)
	rm -rf $@
	$(tune) $(MSA) $(call from,$*) -o $@

$(OUT)/models/joint $(OUT)/models/tokens: $(seen) $(OUT)/models/$(BEST)
	rm -rf $@
	$(tune) $(seen) $(call from,$(BEST)) $(if $(filter %/tokens,$@),--dialect-tokens) -o $@

$(OUT)/models/%+switched: $(SWITCHED) $(LANGUAGES) $(OUT)/models/%
	rm -rf $@
	$(tune) $(SWITCHED) $(LANGUAGES) $(call from,$*) -o $@

# For a stem of START/DIALECT.
$(OUT)/models/each/%: $$(call manifest,$$(*F)) $$(call needs,$$(*D))
	rm -rf $@
	$(tune) $< $(call from,$(*D)) -o $@

# Transcripts and scores, for a stem of MODEL.SET. `forced` and `inferred` run the `tokens` model.

model = $(OUT)/models/$(patsubst forced,tokens,$(patsubst inferred,tokens,$(basename $*)))
set = $($(subst .,,$(suffix $*)))

$(OUT)/heard/%.jsonl: $$(model) $$(set)
	mkdir -p $(@D)
	ad-asr $(set) --split test -m $< $(if $(filter forced.%,$*),--dialect given) --resume -o $@

$(OUT)/scores/%.jsonl: $(OUT)/heard/%.jsonl
	mkdir -p $(@D)
	ad-wer $< --by dialect --set model=$(notdir $(basename $*)) -o $@

# Each dialect's own model on that dialect, under the name of its start.
$(OUT)/own/%.jsonl: $(OUT)/scores/each/%.seen.jsonl
	mkdir -p $(@D)
	ad-compare $< --where group=$(*F) --set model=$(*D)+dialect -o $@

# Tables of WER, and the figures.

own = $(foreach start,$1,$(NAMES:%=$(OUT)/own/$(start)/%.jsonl))
scores = $(2:%=$(OUT)/scores/%.$1.jsonl)

$(OUT)/adaptation.md: $(call own,$(STARTS))
	$(table)

$(OUT)/joint.md: $(call scores,seen,$(BEST) joint forced inferred) $(call own,$(BEST))
	$(table)

$(OUT)/matrix.md: $(call scores,seen,$(NAMES:%=each/$(BEST)/%))
	$(table) --plot $(OUT)/matrix.png

$(OUT)/unseen.md: $(call scores,unseen,scratch+msa $(BEST) joint inferred)
	$(table)

$(OUT)/switched.md: $(call scores,switched,joint $(BEST)+switched joint+switched)
	$(table)

$(OUT)/dialects.jsonl: $(OUT)/heard/inferred.seen.jsonl
	ad-score $< --gold dialect_given --pred dialect --plot $(OUT)/confusion.png -o $@
