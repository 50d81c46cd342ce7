"""Build the built-in dialect model: `python build.py DATA OUTPUT`.

It is naive Bayes on the features of `ad-train did`, with estimates made for very uneven data.
Some countries have over 100,000 real words and some none, so each country's rates lean on its
region's and on everyone's, and the model-written text counts the same in every country.
"""

import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sources import CLASSES, open_corpora, written

from arabic_dialects.shared.did.features import JUNCTION, PAIR, WORD
from arabic_dialects.shared.did.modelfile import ModelFile
from arabic_dialects.shared.did.ngram import calibrated
from arabic_dialects.shared.did.ngram_training import NgramTraining, count_features, to_model
from arabic_dialects.shared.did.wordlists import ArabicWords
from arabic_dialects.shared.places import find_place

MSA, OTHER = CLASSES.index("MSA"), CLASSES.index("other")
_REGIONS = np.array([place.region if (place := find_place(name)) else name for name in CLASSES])
SAME_REGION = np.equal.outer(_REGIONS, _REGIONS).astype(np.float32)


@dataclass(frozen=True)
class Settings:
    """Chosen on the tuning halves that docs/model-card.md names."""

    formal: float = 1.2  # What a word of translated or literary text counts for, beside a tweet's.
    written_in_pool: float = 0.67
    real_from_region: float = 60_000  # Pseudo-words by which real text leans on its region...
    real_from_all: float = 160_000  # ...and on all Arabic.
    written_from_region: float = 380
    written_from_all: float = 120
    written_share: float = 0.45
    background: float = 0.11
    floor: float = 5e-6
    shared: float = 2  # A word list's sections, beside `own`.
    local: float = 5.3
    listed_word: float = 6e-4  # The rate that an entry of a list adds to its word...
    listed_pair: float = 2.5e-05
    listed_ngram: float = 9e-05  # ...and to its longer n-grams, so that other inflections count.
    word: float = 3  # What each kind of feature counts for, beside a 4-gram.
    pair: float = 1.3
    junction: float = 1.2
    unigram: float = 0.06
    bigram: float = 0.12
    trigram: float = 1
    five_gram: float = 1
    temperature: float = 4.1
    length_power: float = 0.5
    msa_odds: float = 13
    other_odds: float = 0.3

    def calibration(self):
        bias = np.zeros(len(CLASSES))
        bias[[MSA, OTHER]] = np.log([self.msa_odds, self.other_odds])
        scale = {"temperature": self.temperature, "length_power": self.length_power}
        return scale | {"bias": bias.round(4).tolist(), "coarse_first": True}


def tabulate(counts, words, kinds_of_text, shares):
    """For each kind of text: each feature's count in each class, and each class's words."""
    rows = {kind: kinds_of_text == kind for kind in np.unique(kinds_of_text)}
    return {kind: (counts[r].T @ shares[r], words[r] @ shares[r]) for kind, r in rows.items()}


def estimate(tables, kinds, s):
    """(features, classes) weights: the log of each feature's rate a word."""
    real, real_size = (
        a + s.formal * b for a, b in zip(tables["tweets"], tables["formal"], strict=True)
    )
    ours, our_size = tables["written"]
    pool, pool_size = real + s.written_in_pool * ours, real_size + s.written_in_pool * our_size
    everyone = pool[:, :OTHER].sum(1, keepdims=True) / pool_size[:OTHER].sum()

    def leaning(counts, size, regional, regional_size, on_region, on_all):
        region = regional @ SAME_REGION / (regional_size @ SAME_REGION)
        return (counts + on_region * region + on_all * everyone) / (size + on_region + on_all)

    from_real = leaning(real, real_size, pool, pool_size, s.real_from_region, s.real_from_all)
    from_ours = leaning(ours, our_size, ours, our_size, s.written_from_region, s.written_from_all)
    rates = (1 - s.written_share) * from_real + s.written_share * from_ours
    listed = tables["own"][0] + s.shared * tables["shared"][0] + s.local * tables["local"][0]
    adds, worth = np.zeros((2, JUNCTION + 1), np.float32)
    adds[[WORD, PAIR, 4, 5]] = s.listed_word, s.listed_pair, s.listed_ngram, s.listed_ngram
    worth[[WORD, PAIR, JUNCTION]] = s.word, s.pair, s.junction
    worth[1:6] = s.unigram, s.bigram, s.trigram, 1, s.five_gram
    rates += adds[kinds, None] * listed + s.background * everyone + s.floor
    return np.log(rates) * worth[kinds, None]


def resolve(texts, counts, words, kinds, s):
    """Each text's share in each of its possible classes, by one round of self-training."""
    possible = np.array([[name in text.classes for name in CLASSES] for text in texts], np.float32)
    kinds_of_text = np.array([text.kind for text in texts])
    even = possible / possible.sum(1, keepdims=True)
    weights = estimate(tabulate(counts, words, kinds_of_text, even), kinds, s)
    shares = (calibrated(counts @ weights, words, s.calibration()) + 1e-9) * possible
    shares /= shares.sum(1, keepdims=True)
    return shares, tabulate(counts, words, kinds_of_text, shares)


def msa_lexicon(texts, shares):
    """Words that MSA text uses at least twice, and at least half as often as dialects do."""
    counts = (Counter(), Counter())
    for text, share in zip(ArabicWords()([text.text for text in texts]), shares, strict=True):
        if not share[OTHER]:
            counts[bool(share[MSA] > 0.9)].update(text.split())
    dialect, msa = counts
    rarest = msa.total() / dialect.total() / 2
    return sorted(word for word, n in msa.items() if n >= 2 and n > rarest * dialect[word])


def build(folder, s):
    texts = open_corpora(folder) + written()
    features = count_features([text.text for text in texts], letters_only=True)
    words = np.asarray(features.counts[:, features.kinds == WORD].sum(1)).ravel()
    shares, tables = resolve(texts, features.counts, words, features.kinds, s)
    training = NgramTraining(letters_only=True, most_features=520_000)
    model = to_model(estimate(tables, features.kinds, s), features, CLASSES, training)
    lexicon = np.frombuffer("\n".join(msa_lexicon(texts, shares)).encode(), np.uint8)
    arrays = {**model.arrays, "msa_words": lexicon}
    return ModelFile(model.method, model.labels, model.settings | s.calibration(), arrays)


if __name__ == "__main__":
    Path(sys.argv[2]).write_bytes(build(Path(sys.argv[1]), Settings()).to_bytes())
