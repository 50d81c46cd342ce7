"""Train the n-gram identifier: naive Bayes and a linear SVM, added into one table of weights."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse

from ..scores import Tally, macro_f1
from .features import BITS, JUNCTION, PAIR, WORD, Ints, Words, buckets
from .modelfile import ModelFile
from .ngram import Floats, NgramIdentifier, calibrated

_BLOCK = 2000
_LEAST_TO_TUNE = 30
# Chosen on the development parts of MADAR-26 and NADI 2021.
_SMOOTHING = 0.1
_WORD_WEIGHT = 2  # What a word or a pair counts for in naive Bayes, where an n-gram counts for 1.
_SVM_WEIGHTS = (2, 20)  # Naive Bayes is the better on clean labels, and the SVM on noisy ones.


@dataclass(frozen=True)
class NgramTraining:
    letters_only: bool = False
    most_features: int = 1_000_000
    seed: int = 0


@dataclass(frozen=True)
class Features:
    counts: sparse.csr_matrix
    """(texts, features)"""
    buckets: Ints
    kinds: NDArray[np.int8]


def count_features(texts: Sequence[str], letters_only: bool) -> Features:
    kinds, blocks = np.zeros(1 << BITS, np.int8), []
    for start in range(0, len(texts), _BLOCK):
        words = Words(list(texts[start : start + _BLOCK]), letters_only)
        every, owners = (
            np.arange(len(words.hashes)),
            np.repeat(np.arange(len(words.counts)), words.counts),
        )
        grams, lengths, counts = words.ngrams(every)
        kinds[grams] = lengths
        whole = dict([(WORD, buckets(words.hashes, WORD)), *words.contexts()])
        for kind, found in whole.items():
            kinds[found] = kind
        ones = np.ones(len(whole) * len(every), np.float32)
        values = np.concatenate([np.repeat(words.damping(every), counts), ones])
        rows = np.concatenate([np.repeat(owners, counts), np.tile(owners, len(whole))])
        cells = (rows, np.concatenate([grams, *whole.values()]))
        blocks.append(sparse.csr_matrix((values, cells), (len(words.counts), 1 << BITS)))
    matrix = sparse.vstack(blocks, format="csr")
    used = np.bincount(matrix.indices, minlength=1 << BITS) > 0
    columns = (np.cumsum(used) - 1).astype(np.int32)[matrix.indices]
    compact = sparse.csr_matrix((matrix.data, columns, matrix.indptr), (len(texts), used.sum()))
    return Features(compact, np.flatnonzero(used), kinds[used])


def train_ngram(texts: Sequence[str], labels: Sequence[str], training: NgramTraining) -> ModelFile:
    """Tune the mix and calibrate on a tenth held out from a first fit, then fit on everything."""
    names, classes = np.unique(labels, return_inverse=True)
    features = count_features(texts, training.letters_only)
    held = _last_tenths(texts, classes)

    def fit(rows: NDArray[np.bool_], svm_weights: Sequence[float]) -> Iterator[ModelFile]:
        counts, known = features.counts[rows], classes[rows]
        bayes = naive_bayes(counts, known, len(names))
        bayes[np.isin(features.kinds, (WORD, PAIR))] *= _WORD_WEIGHT
        svm, seen = linear_svm(counts, known, training.seed), replace(features, counts=counts)
        return (
            to_model(bayes + each * svm, seen, names.tolist(), training) for each in svm_weights
        )

    svm_weight, calibration = _SVM_WEIGHTS[0], {}
    if held.sum() >= _LEAST_TO_TUNE:
        unseen = [texts[i] for i in np.flatnonzero(held).tolist()]
        trials = [NgramIdentifier(model).scores(unseen) for model in fit(~held, _SVM_WEIGHTS)]
        f1 = [macro_f1(Tally(classes[held], s.argmax(1), len(names)).counts()) for s, _ in trials]
        best = int(np.argmax(f1))
        svm_weight, calibration = _SVM_WEIGHTS[best], fit_temperature(*trials[best], classes[held])
    (model,) = fit(np.ones(len(texts), bool), [svm_weight])
    return replace(model, settings=model.settings | calibration)


def _last_tenths(texts: Sequence[str], classes: Ints) -> NDArray[np.bool_]:
    """The end of each class, without texts that also came earlier.

    Neighbours in a file share authors, or translate the same sentences, so random rows would be
    less like new text than the last ones are.
    """
    held = np.zeros(len(texts), bool)
    for each in np.unique(classes):
        rows = np.flatnonzero(classes == each)
        held[rows[len(rows) - len(rows) // 10 :]] = True
    earlier = {texts[i] for i in np.flatnonzero(~held).tolist()}
    held &= [text not in earlier for text in texts]
    return held


def naive_bayes(counts: sparse.csr_matrix, classes: Ints, count: int) -> Floats:
    """Log rates, as if all classes were of one size."""
    members = sparse.identity(count, np.float32, "csr")[classes]
    totals = (counts.T @ members).toarray()
    sizes = totals.sum(0) + 1
    weights: Floats = np.log(totals * (sizes.mean() / sizes) + np.float32(_SMOOTHING))
    return weights


def linear_svm(counts: sparse.csr_matrix, classes: Ints, seed: int) -> Floats:
    """Weights for raw counts, from an SVM on TF-IDF, on the scale of naive Bayes' weights."""
    from sklearn.preprocessing import normalize
    from sklearn.svm import LinearSVC

    texts_with = np.bincount(counts.indices, minlength=counts.shape[1])
    idf = np.log((1 + counts.shape[0]) / (1 + texts_with), dtype=np.float32) + 1
    weighted = counts @ sparse.diags(idf)
    scale = np.sqrt(counts.sum() / max(np.square(weighted.data).sum(), 1))
    svm = LinearSVC(
        C=0.3, dual=True, tol=0.3, class_weight="balanced", fit_intercept=False, random_state=seed
    )
    weights = svm.fit(normalize(weighted), classes).coef_.T.astype(np.float32)
    if weights.shape[1] == 1:
        weights = np.hstack([-weights, weights])
    result: Floats = weights * (idf * np.float32(scale))[:, None]
    return result


def to_model(
    weights: Floats, features: Features, labels: list[str], training: NgramTraining
) -> ModelFile:
    """Keep the features that weigh most, at one byte a weight."""
    low, high = weights.min(1, keepdims=True), weights.max(1, keepdims=True)
    seen = np.bincount(features.counts.indices, minlength=len(weights))
    # Junctions repeat what pairs say, so they are the first to go.
    worth = (high - low)[:, 0] * np.sqrt(seen) / np.where(features.kinds == JUNCTION, 2, 1)
    kept = np.sort(
        np.argsort(-worth, kind="stable")[: min(training.most_features, (seen > 0).sum())]
    )
    scale = max(float((high - low).max(initial=0)), 1e-6) / 254
    rounded = np.rint((weights - (low + high) / 2)[kept] / scale).astype(np.int8)
    settings = {"letters_only": training.letters_only, "scale": scale, "bias": [0.0] * len(labels)}
    settings |= {"temperature": 5.0, "length_power": 0.5}
    arrays = {"buckets": features.buckets[kept].astype(np.uint32), "weights": rounded}
    return ModelFile("ngram", labels, settings, arrays)


def fit_temperature(scores: Floats, words: Ints, classes: Ints) -> dict[str, float]:
    def settings(point: Sequence[float]) -> dict[str, float]:
        return {
            "temperature": round(float(np.exp(point[0])), 3),
            "length_power": round(float(point[1]), 3),
        }

    def loss(point: Sequence[float]) -> float:
        given = calibrated(scores, words, {**settings(point), "bias": 0})
        return float(-np.log(given[np.arange(len(classes)), classes] + 1e-9).mean())

    best = optimize.minimize(loss, (1.6, 0.5), method="Nelder-Mead", bounds=((0, 5), (0, 1)))
    return settings(best.x)
