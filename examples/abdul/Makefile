# ABDUL's experiment, with the control that the paper lacks; see docs/abdul.md.
#
#   make -j2 DATA=~/corpora             two narrow layers and sampled sets, for two cores
#   make DATA=~/corpora SCALE=paper ARABIC='oscar-ar/*.gz' FRENCH='oscar-fr/*.gz' \
#        LAUNCH='torchrun --nproc-per-node 8 --no-python'
#
# After an interruption, make redoes only what is missing, and training resumes.

DATA ?= data
OUT ?= out
SCALE ?= small
ARABIC ?= $(DATA)/mlm-text/msa_wikipedia.txt
FRENCH ?= $(DATA)/mlm-text/fr_assemblee.txt $(DATA)/mlm-text/fr_ud_gsd.txt
# A header, then an Arabic sentence, a tab and its French on each line.
PAIRS ?= $(DATA)/ar-fr-parallel/all.tsv
PROBING ?= $(DATA)/transfer/data/Probing
FANE ?= $(DATA)/newsfane/NewsFANE_Gold_2014_170K.txt
TWIFIL ?= $(DATA)/twifil/data/dataset/data.csv
LAUNCH ?=
PYTHON ?= python3

ifeq ($(SCALE),paper)
SIZES ?= 20000 30000 40000
BASELINES ?= darijabert dziribert tunis-ai/TunBERT aubmindlab/bert-base-arabertv2 camelbert-da \
	marbert mbert
PRETRAIN ?= --preset paper
CONTINUE ?= --max-length 512
else
SIZES ?= 4000
BASELINES ?= mbert
LEXICON ?= $(OUT)/lexicon.tsv
PRETRAIN ?= --preset tiny --epochs 4
CONTINUE ?= --preset tiny --epochs 2 --learning-rate 5e-4
WORDS ?= --sample 20000
TWEETS ?= --sample 1600
TUNE_OURS ?= --epochs 6 --learning-rate 1e-3 --dropout 0.1
TUNE_BASELINES ?= --epochs 3 --learning-rate 1e-4 --dropout 0
export OMP_NUM_THREADS ?= 1
# Otherwise glibc hands each large tensor back to the kernel, and takes it again a step later.
export MALLOC_MMAP_THRESHOLD_ = 1000000000
export MALLOC_TRIM_THRESHOLD_ = 2000000000
endif

# `unmapped` is the control: the bilingual model's text, size and settings, without the mapping.
LARGEST = $(lastword $(SIZES))
VOCABULARIES = $(SIZES:%=ar-%) $(SIZES:%=ar+fr-%) unmapped-$(LARGEST)
OURS = $(VOCABULARIES) ar+fr+cs
MODELS = $(OURS) $(notdir $(BASELINES))
TASKS = dzner darner fane twifil

corpus.ar = $(ARABIC)
corpus.ar+fr = $(ARABIC) $(FRENCH)
corpus.unmapped = $(corpus.ar+fr)
mapping.unmapped = --mapping none
kind = $(firstword $(subst -, ,$*))

# For a stem of MODEL/TASK.
ours = $(filter $(*D),$(OURS))
start = $(if $(ours),$(OUT)/models/$(*D),$(filter $(*D) %/$(*D),$(BASELINES)))
tuning = --preset $(if $(filter twifil,$(*F)),polarity,ner) $(if $(ours),$(TUNE_OURS),$(TUNE_BASELINES))
test_part = grep '"split":"test"'

HERE := $(dir $(lastword $(MAKEFILE_LIST)))
SHELL = bash
.SHELLFLAGS = -o pipefail -c
.DELETE_ON_ERROR:
.SECONDARY:
.SECONDEXPANSION:
.PHONY: all pretrain

all: pretrain $(addprefix $(OUT)/,coverage.md overlap.md scores.md ranks.md zero-shot.md)
pretrain: $(OURS:%=$(OUT)/models/%/config.json)

$(OUT)/sets $(OUT)/scores:
	mkdir -p $@

# Pretraining. Each model's ad-model.json has its held-out loss.

$(OUT)/vocab/%/config.json:
	ad-train vocab $(corpus.$(kind)) $(mapping.$(kind)) --size $(lastword $(subst -, ,$*)) -o $(@D)

$(OUT)/models/%/config.json: $(OUT)/vocab/%/config.json
	$(LAUNCH) ad-train mlm $(corpus.$(kind)) --vocab $(<D) $(PRETRAIN) -o $(@D)

$(OUT)/lexicon.tsv: $(PAIRS) | $(OUT)/sets
	$(PYTHON) $(HERE)lexicon.py < $< > $@

$(OUT)/switched.txt: $(PAIRS) $(LEXICON) | $(OUT)/sets
	tail -n +2 $< | cut -f 1 | ad-augment switch --format text $(LEXICON:%=--lexicon %) --to text -o $@

$(OUT)/models/ar+fr+cs/config.json: $(OUT)/models/ar+fr-$(LARGEST)/config.json $(OUT)/switched.txt
	$(LAUNCH) ad-train mlm $(OUT)/switched.txt -m $(<D) $(CONTINUE) -o $(@D)

# The downstream sets keep their published test parts; the others give up a fifth.

$(OUT)/sets/dzner.jsonl: | $(OUT)/sets
	ad-split '$(PROBING)/DzNER_Corpus/3.NER totale data.csv' --dedupe $(WORDS) --ratio 80,20 -o $@

$(OUT)/sets/darner.jsonl: | $(OUT)/sets
	ad-split $(PROBING)/DarNERcorp/DarNERcorp_{train,test}.csv --dedupe $(WORDS) -o $@

$(OUT)/sets/anercorp.jsonl: | $(OUT)/sets
	ad-split $(PROBING)/CLEANANERcorp/cleananercorp_{TRAIN,TEST}.txt --dedupe $(WORDS) -o $@

$(OUT)/sets/fane.jsonl: | $(OUT)/sets
	ad-split $(FANE) --dedupe $(WORDS) --ratio 80,20 -o $@

$(OUT)/sets/twifil.jsonl: | $(OUT)/sets
	ad-clean $(TWIFIL) --min-words 1 | sed 's/"Polarity Class":/"label":/' \
		| ad-split --dedupe $(TWEETS) --ratio 80,20 -o $@

# Vocabulary tables.

tokenizers = $(VOCABULARIES:%=-m vocab/%) $(BASELINES:%=-m %)

$(OUT)/coverage.md: $(VOCABULARIES:%=$(OUT)/vocab/%/config.json) $(TASKS:%=$(OUT)/sets/%.jsonl)
	cd $(OUT) && ad-vocab $(TASKS:%=sets/%.jsonl) $(tokenizers) --by source --only coverage -o $(@F)

$(OUT)/overlap.md: $(VOCABULARIES:%=$(OUT)/vocab/%/config.json)
	cd $(OUT) && ad-vocab $(VOCABULARIES:%=-m vocab/%) --only overlap -o $(@F)

# Fine-tuning, and transfer from MSA news to Algerian comments.

$(OUT)/tuned/%/config.json: $(OUT)/sets/$$(*F).jsonl $$(if $$(ours),$$(start)/config.json)
	ad-train text $< -m $(start) $(tuning) -o $(@D)

$(OUT)/tuned/%.jsonl: $(OUT)/tuned/%/config.json
	grep '"part":"test"' $(<D)/scores.jsonl \
		| sed 's|"model":"[^"]*"|"model":"$(*D)","task":"$(*F)"|' > $@

$(OUT)/scores/zero-shot-%.jsonl: $(OUT)/tuned/%/anercorp/config.json $(OUT)/sets/dzner.jsonl | $(OUT)/scores
	$(test_part) $(OUT)/sets/dzner.jsonl | ad-tag -m $(<D) --tag-map MISC=O \
		| ad-score --set model=$* --set task=zero-shot | tail -n 1 > $@

SCORES = $(foreach model,$(MODELS),$(TASKS:%=$(OUT)/tuned/$(model)/%.jsonl))

$(OUT)/scores.md: $(SCORES)
	cat $^ | ad-compare --wide --by task -o $@

$(OUT)/ranks.md: $(SCORES)
	cat $^ | ad-compare --rank --by task -o $@

$(OUT)/zero-shot.md: $(MODELS:%=$(OUT)/scores/zero-shot-%.jsonl)
	cat $^ | ad-compare --wide --by task -o $@
