import numpy as np
import pytest
from sklearn.metrics import accuracy_score, f1_score

from arabic_dialects.shared import scores


@pytest.mark.parametrize("seed", range(5))
def test_scores_equal_those_of_scikit_learn(seed):
    gold, predicted = np.random.default_rng(seed).integers(0, [[5], [7]], (2, 40))
    counts = scores.Tally(gold, predicted, 9).counts()
    assert scores.macro_f1(counts) == pytest.approx(f1_score(gold, predicted, average="macro"))
    assert scores.accuracy(counts) == pytest.approx(accuracy_score(gold, predicted))


def test_the_interval_has_the_binomial_width_and_grows_when_pairs_share_a_unit():
    gold, predicted = np.zeros(1600, int), np.arange(1600) // 800

    def width(units):
        resampled = scores.Tally(gold, predicted, 2, units).resampled(0)
        low, high = scores.interval(scores.accuracy(resampled))
        return high - low

    assert width(None) == pytest.approx(2 * 1.96 * 0.5 / 40, rel=0.1)
    assert width(np.arange(1600) // 16) == pytest.approx(2 * 1.96 * 0.5 / 10, rel=0.1)


def test_a_span_counts_only_when_whole():
    gold = [["B-PER", "I-PER", "O", "I-LOC"], ["S-LOC", "B-LOC", "E-LOC"]]
    predicted = [["B-PER", "O", "O", "B-LOC"], ["B-LOC", "B-LOC", "I-LOC"]]
    tally, types = scores.span_tally(gold, predicted)
    assert types == ["PER", "LOC"]
    assert tally.counts().tolist() == [[0, 3], [1, 3], [1, 3]]


def test_the_interval_is_centred_when_rare_classes_are_always_missed():
    gold = np.concatenate([np.zeros(500, int), np.arange(1, 10)])
    tally = scores.Tally(gold, np.zeros_like(gold), 10)
    low, high = scores.interval(scores.macro_f1(tally.resampled(0)))
    assert low < scores.macro_f1(tally.counts()) < high < 0.1


@pytest.mark.parametrize("units", [None, np.arange(600) // 2])
def test_a_paired_interval_finds_a_small_steady_lead(units):
    gold, rng = np.arange(600) % 3, np.random.default_rng(0)
    worse = np.where(rng.random(600) < 0.4, (gold + 1) % 3, gold)
    better = np.where(np.arange(600) < 30, gold, worse)
    first, second = (scores.Tally(gold, each, 3, units) for each in (worse, better))
    low, high = scores.paired_interval(first, second, 0)
    assert 0 < low < np.mean(worse != better) < high < 0.05
    apart = [scores.interval(scores.macro_f1(each.resampled(0))) for each in (first, second)]
    assert apart[0][1] > apart[1][0]
