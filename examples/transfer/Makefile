# The study of Khalak, Issam and Spanakis, "From FusHa to Folk". See docs/transfer.md.
#
#   make                      two small open encoders on the sample beside this file
#   make DATA=folder          the same on samples of the authors' data
#   make DATA=folder PAPER=1  the paper's 13 encoders on all of it
#   make figures-of-paper RESULTS=folder   Figures 3 to 7, from the authors' scores
#
# Every file appears whole or not at all, so a second `make` does only what is missing.

HERE := $(dir $(lastword $(MAKEFILE_LIST)))
OUT = transfer-out
FORMAT = png
SEED = 0

# SETS holds TASK/VARIETY/ folders. PARALLEL lists files of the same sentences, one of them MSA.
ifdef DATA
SETS = $(DATA)/data_cleaned/Probing
PARALLEL = $(filter-out %.index.tsv,$(wildcard $(DATA)/data/CKA/MADAR_Corpus/*.tsv))
else
SETS = $(HERE)sample
PARALLEL = $(wildcard $(HERE)sample/*/*/*.tsv)
endif

ifdef PAPER
BASELINES = camelbert-msa camelbert-da camelbert-mix
MODELS = $(BASELINES) saudibert egybert darijabert dziribert araroberta-sa araroberta-egy \
	araroberta-om araroberta-lb araroberta-jo araroberta-dz
CKA = --native
GEO = --where 'model!=camelbert-*' --covariate pretraining_tokens
EXTRA_FIGURES = size map-msa
else
MODELS = mbert minilm
BASELINES = $(firstword $(MODELS))
# The most that a variety keeps: words for the taggers, sentences for the rest.
LIMIT.POS = 3000
LIMIT.NER = 3000
LIMIT.Sentiment = 400
CKA = --sample 300
# In scenario 2 no model reads a dialect, so only a model of one dialect has a place.
GEO = --where scenario!=2
endif

# A sentence stays if ad-did puts it in its variety's region. A variety that is not listed here
# keeps its own country alone. With `DID=` nothing is filtered.
DID = ad-did
KEEP.Egypt = Nile
KEEP.Jordan = Levant
KEEP.Lebanon = Levant
KEEP.Saudi = Gulf
KEEP.Oman = Gulf
KEEP.Algeria = Maghreb
KEEP.Morocco = Maghreb

folders = $(notdir $(patsubst %/,%,$(filter %/,$(wildcard $1/*/))))
TASKS = $(call folders,$(SETS))
varieties = $(call folders,$(SETS)/$1)
# A hub id or a folder holds slashes, which a file's name cannot.
named = $(subst /,+,$1)
model = $(subst +,/,$1)
BASELINE = $(firstword $(BASELINES))
CLEANED = $(foreach task,$(TASKS),$(addprefix $(OUT)/sets/$(task)/,$(call varieties,$(task))))
BALANCED = $(TASKS:%=$(OUT)/balanced/%.jsonl)
PROBES = $(foreach task,$(TASKS),$(patsubst %,$(OUT)/probes/$(task)/%.jsonl,$(call named,$(MODELS))))
CKAS = $(patsubst %,$(OUT)/cka/%.jsonl,$(call named,$(filter-out $(BASELINE),$(MODELS))))
FIGURES = scores gain rank cka map-probes map-cka $(EXTRA_FIGURES)
# A step depends on a file named after its settings, so that changing them repeats the step.
settings = $(OUT)/settings/$1.$(firstword $(shell echo '$(subst ',,$2)' | cksum))

.PHONY: all sets probes cka figures-of-paper
.SECONDEXPANSION:
.DELETE_ON_ERROR:

all: $(FIGURES:%=$(OUT)/%.$(FORMAT))
sets: $(BALANCED)
probes: $(PROBES)
cka: $(CKAS)

$(OUT)/settings/%:
	@mkdir -p $(@D) && rm -f $(basename $@).* && touch $@

# A variety's folder holds the authors' sentence and label files, or any files of records.
# Their names say which is train and which is test; a lone file is split here. A few of the
# authors' sentences have more words than tags, and go to a .rejects file.
pairs = $(sort $(wildcard $(SETS)/$1/*/*_sentence_*.txt))
inputs = $(or $(call pairs,$1),$(sort $(wildcard $(SETS)/$1/*)))
labels = $(foreach file,$(call pairs,$1),--labels $(subst _sentence_,_label_,$(file)))
keep = $(if $(DID),| $(DID) --keep $(or $(KEEP.$(notdir $1)),$(notdir $1)))

$(CLEANED): $(OUT)/sets/%: $$(call inputs,$$*) \
		$$(call settings,$$(call named,sets/$$*),$$(SETS) $$(call keep,$$*) $$(SEED))
	@mkdir -p $(@D)
	ad-clean $(call inputs,$*) $(call labels,$*) --min-words 1 --rejects $@.rejects \
	$(call keep,$*) \
	| ad-split --fuzzy $(if $(word 2,$(call inputs,$*)),,--ratio 80,20) --seed $(SEED) -o $@

# Each record's `source` is its file's name, and so its variety.
$(BALANCED): $(OUT)/balanced/%.jsonl: $$(addprefix $(OUT)/sets/$$*/,$$(call varieties,$$*)) \
		$$(call settings,balanced+$$*,$$(call varieties,$$*) $$(LIMIT.$$*))
	@mkdir -p $(@D)
	cd $(OUT)/sets/$* && ad-split $(call varieties,$*) --balance source \
	$(addprefix --sample ,$(LIMIT.$*)) --seed $(SEED) -o $(abspath $@)

$(PROBES): $(OUT)/probes/%.jsonl: $(OUT)/balanced/$$(*D).jsonl $(call settings,probes,$(PROBE))
	@mkdir -p $(@D)
	ad-probe $< -m $(call model,$(*F)) --by source --set task=$(*D) $(PROBE) --seed $(SEED) \
	--plot $(@:.jsonl=.$(FORMAT)) -o $@

$(CKAS): $(OUT)/cka/%.jsonl: $(PARALLEL) $(call settings,cka,$(BASELINE) $(CKA) $(SEED) $(PARALLEL))
	@mkdir -p $(@D)
	@test -n '$(PARALLEL)' || { echo 'PARALLEL names no files; check DATA' >&2; false; }
	ad-cka $(PARALLEL) --baseline $(BASELINE) -m $(call model,$*) $(CKA) --seed $(SEED) \
	--plot $(@:.jsonl=.$(FORMAT)) -o $@

$(OUT)/probes.jsonl: $(PROBES) $(call settings,probes+all,$(PROBES) $(BASELINES) $(GEO))
	@test -n '$(PROBES)' || { echo '$(SETS) holds no tasks; check DATA' >&2; false; }
	cat $(PROBES) > $@.tmp && mv $@.tmp $@

$(OUT)/cka.jsonl: $(CKAS) $(call settings,cka+all,$(CKAS) $(GEO))
	cat $(CKAS) /dev/null > $@.tmp && mv $@.tmp $@

# Each figure has its table beside it, and takes its own name only once that is written.
draw = --plot $(@D)/.$(@F) -o $(basename $@).csv && mv $(@D)/.$(@F) $@

$(OUT)/scores.$(FORMAT): $(OUT)/probes.jsonl
	ad-compare $< $(draw)
$(OUT)/gain.$(FORMAT): $(OUT)/probes.jsonl
	ad-compare $< $(addprefix --baseline ,$(BASELINES)) --native $(draw)
$(OUT)/rank.$(FORMAT): $(OUT)/probes.jsonl
	ad-compare $< --rank $(draw)
$(OUT)/size.$(FORMAT): $(OUT)/probes.jsonl
	ad-compare $< --size --where group=MSA $(draw)
$(OUT)/cka.$(FORMAT): $(OUT)/cka.jsonl
	ad-compare $< $(draw)
$(OUT)/map-probes.$(FORMAT): $(OUT)/probes.jsonl
	ad-geo $< --where model=$(BASELINE) $(draw)
$(OUT)/map-msa.$(FORMAT): $(OUT)/probes.jsonl
	ad-geo $< --where group=MSA $(GEO) $(draw)
$(OUT)/map-cka.$(FORMAT): $(OUT)/cka.jsonl
	ad-geo $< $(GEO) $(draw)

ON_MSA = $(RESULTS)/probe_results.tsv --where experiment=msa_full
DIALECT_MODELS = --where 'model!=camelbert-*' --covariate pretraining_tokens
figure = --plot $(OUT)/figure-$1.$(FORMAT) -o $(OUT)/figure-$1.csv

figures-of-paper:
	@mkdir -p $(OUT)
	ad-compare $(ON_MSA) $(call figure,3)
	ad-compare $(ON_MSA) --size $(call figure,4)
	ad-compare $(RESULTS)/probe_results.tsv --where experiment=balanced \
	--baseline camelbert-msa --baseline camelbert-da --baseline camelbert-mix $(call figure,5)
	ad-compare $(RESULTS)/cka_results.tsv $(call figure,6)
	ad-compare $(ON_MSA) | ad-geo $(DIALECT_MODELS) $(call figure,7a)
	ad-geo $(RESULTS)/cka_results.tsv $(DIALECT_MODELS) $(call figure,7b)
