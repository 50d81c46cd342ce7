"""What NADI 2020's network reads: word vectors, characters, character TF-IDF and topics."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import torch
from gensim.models.fasttext import FastText, ft_ngram_hashes
from numpy.typing import NDArray
from scipy import sparse
from sklearn.decomposition import LatentDirichletAllocation
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from ..text.clean import Cleaner, Cleaning
from ..text.normalize import preset

Arrays = Mapping[str, NDArray[Any]]

TOPICS, WORD_WIDTH = 50, 100
CHARACTERS = 256
"""The Arabic block of Unicode, which is all that cleaning leaves; 0 pads."""
_MOST_WORDS, _LONGEST_WORD = 200, 20
_VOCABULARY, _SUBWORD_BUCKETS, _SUBWORD_SIZES = 200_000, 100_000, (3, 6)
_CHARACTER_GRAMS: dict[str, Any] = {"analyzer": "char", "ngram_range": (1, 5), "dtype": np.float32}
_CHARACTER_GRAMS |= {"sublinear_tf": True, "lowercase": False}


@cache
def _cleaner() -> Cleaner:
    return Cleaner(Cleaning("nadi"))


def prepare(texts: list[str]) -> list[str]:
    """The paper's cleaning and spelling: Arabic words alone."""
    return preset("nadi")(_cleaner()(texts))


def fit_features(
    texts: list[str], sentences: Iterable[list[str]], most_features: int, seed: int
) -> dict[str, NDArray[Any]]:
    """From prepared texts, and for the word vectors `sentences`, which can be read many times."""
    low, high = _SUBWORD_SIZES
    vectors = FastText(
        sentences=sentences,
        vector_size=WORD_WIDTH,
        sg=1,
        min_count=1 if len(texts) < 1000 else 3,
        max_final_vocab=_VOCABULARY,
        min_n=low,
        max_n=high,
        bucket=_SUBWORD_BUCKETS,
        seed=seed,
        workers=1,  # More would make the result depend on their timing.
    ).wv
    grams = TfidfVectorizer(max_features=most_features, **_CHARACTER_GRAMS).fit(texts)
    words = CountVectorizer(analyzer=str.split, max_features=most_features)
    topics = LatentDirichletAllocation(
        TOPICS, learning_method="online", batch_size=1024, max_iter=3, random_state=seed
    ).fit(words.fit_transform(texts))
    return {
        "words": _pack(vectors.index_to_key),
        "word_vectors": vectors.vectors.astype(np.float16),
        "subword_vectors": vectors.vectors_ngrams.astype(np.float16),
        "grams": _pack(grams.get_feature_names_out()),
        "idf": grams.idf_.astype(np.float32),
        "topic_words": _pack(words.get_feature_names_out()),
        "topics": topics.exp_dirichlet_component_.astype(np.float32),
    }


@dataclass(frozen=True)
class Encoded:
    """Texts as the network's inputs. Each distinct word is held once, and row 0 pads."""

    sentences: list[Tensor]
    vectors: Tensor
    spellings: Tensor
    grams: sparse.csr_matrix
    topics: Tensor

    def batch(self, chosen: Sequence[int]) -> dict[str, Tensor]:
        words = pad_sequence([self.sentences[i] for i in chosen], batch_first=True)
        grams = self.grams[chosen]
        return {
            "vectors": self.vectors[words],
            "spellings": self.spellings[words].long(),
            "lengths": (words > 0).sum(1),
            "grams": torch.from_numpy(grams.indices).long(),
            "gram_weights": torch.from_numpy(grams.data),
            "gram_starts": torch.from_numpy(grams.indptr[:-1]).long(),
            "topics": self.topics[list(chosen)],
        }


class Features:
    def __init__(self, arrays: Arrays) -> None:
        self._rows = {word: row for row, word in enumerate(_unpack(arrays["words"]))}
        self._words, self._subwords = arrays["word_vectors"], arrays["subword_vectors"]
        self._grams = TfidfVectorizer(vocabulary=_unpack(arrays["grams"]), **_CHARACTER_GRAMS)
        self._grams.idf_ = arrays["idf"]
        vocabulary = _unpack(arrays["topic_words"])
        self._counts = CountVectorizer(analyzer=str.split, vocabulary=vocabulary)
        self._topics = topics = LatentDirichletAllocation(TOPICS)
        topics.components_ = topics.exp_dirichlet_component_ = arrays["topics"].astype(float)
        topics.doc_topic_prior_ = 1 / TOPICS

    def encode(self, texts: list[str]) -> Encoded:
        """For prepared texts that are not blank."""
        rows = {"": 0}
        sentences = [
            torch.tensor([rows.setdefault(word, len(rows)) for word in text.split()[:_MOST_WORDS]])
            for text in texts
        ]
        codes = np.array(list(rows), f"U{_LONGEST_WORD}").view(np.uint32).reshape(len(rows), -1)
        return Encoded(
            sentences,
            torch.from_numpy(np.array([self._vector(word) for word in rows], np.float32)),
            torch.from_numpy((codes % CHARACTERS).astype(np.uint8)),
            self._grams.transform(texts),
            torch.from_numpy(self._topics.transform(self._counts.transform(texts))).float(),
        )

    def _vector(self, word: str) -> Any:
        """As in fastText, a new word is the mean of its pieces."""
        if word in self._rows:
            return self._words[self._rows[word]]
        pieces = ft_ngram_hashes(word[:100], *_SUBWORD_SIZES, len(self._subwords))
        return self._subwords[pieces].sum(0, np.float32) / max(len(pieces), 1)


def _pack(strings: Iterable[str]) -> NDArray[np.uint8]:
    return np.frombuffer("\n".join(strings).encode(), np.uint8)


def _unpack(packed: NDArray[np.uint8]) -> list[str]:
    return packed.tobytes().decode().split("\n")
