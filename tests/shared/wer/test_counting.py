import jiwer
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from arabic_dialects.shared.wer.counting import count
from arabic_dialects.shared.wer.differences import confusions, marked
from arabic_dialects.shared.wer.multireference import align, merge
from arabic_dialects.shared.wer.uncertainty import interval, paired_p

words = st.lists(st.sampled_from(["لا", "نعم", "و", "يا", "a", "ok"]), max_size=12)
texts = words.map(" ".join)


@given(st.lists(st.tuples(texts, texts), min_size=1, max_size=8))
def test_totals_equal_jiwer_s(pairs):
    references, hypotheses = map(list, zip(*pairs, strict=True))
    w = jiwer.process_words(references, hypotheses)
    c = jiwer.process_characters(references, hypotheses)
    assert count([references], hypotheses).sum(axis=0).tolist() == [
        w.hits + w.substitutions + w.deletions,
        w.substitutions + w.deletions + w.insertions,
        *(w.substitutions, w.deletions, w.insertions),
        c.hits + c.substitutions + c.deletions,
        c.substitutions + c.deletions + c.insertions,
    ]


def align_by_table(reference, hypothesis):
    """The official scorer's method, cell by cell."""
    cost = np.add.outer(range(len(reference) + 1), range(len(hypothesis) + 1))
    for i, j in np.ndindex(len(reference), len(hypothesis)):
        diagonal = cost[i, j] + 2 * (reference[i] != hypothesis[j])
        cost[i + 1, j + 1] = min(diagonal, cost[i, j + 1] + 1, cost[i + 1, j] + 1)
    verdicts, deletions, i, j = [], [], len(reference), len(hypothesis)
    while i or j:
        same = i and j and reference[i - 1] == hypothesis[j - 1]
        if i and j and cost[i, j] == cost[i - 1, j - 1] + 2 * (not same):
            verdicts, i, j = [1 + same, *verdicts], i - 1, j - 1
        elif i and cost[i, j] == cost[i - 1, j] + 1:
            deletions, i = [j, *deletions], i - 1
        else:
            verdicts, j = [0, *verdicts], j - 1
    return verdicts, deletions


@given(words, words)
def test_the_bit_parallel_alignment_equals_the_table_s(reference, hypothesis):
    found = align(reference, hypothesis)
    assert (found.verdicts, found.deletions) == align_by_table(reference, hypothesis)


@pytest.mark.parametrize(
    ("references", "hypothesis", "expected"),
    [
        (["a x", "y b"], "a b", (0, 0, 0, 2)),
        (["a", "a x"], "a b", (0, 0, 1, 1)),
        (["a x", "a"], "a", (0, 0, 0, 1)),
        (["a x", "a y"], "a", (0, 1, 0, 1)),
        (["z a x", "a y"], "a", (0, 0, 0, 1)),  # The same place, but not the same rank.
        (["", ""], "a", (1, 0, 0, 0)),
    ],
)
def test_merging(references, hypothesis, expected):
    assert merge([align(each.split(), hypothesis.split()) for each in references]) == expected


def test_errors_in_words():
    pair = "a b c d e", "x b d e f"
    assert marked(*pair) == "[a]{x} b [c] d e {f}"
    assert list(confusions(*pair)) == [("a", "x"), ("c", ""), ("", "f")]


@pytest.mark.parametrize("size", [400, 20_000])
def test_the_interval_is_as_wide_as_theory_says(size):
    errors = np.random.default_rng(1).binomial(10, 0.3, size)
    low, high = interval(errors, np.full(size, 10), 0)
    assert low < errors.mean() / 10 < high
    assert high - low == pytest.approx(2 * 1.96 * np.sqrt(0.021 / size), rel=0.12)


@pytest.mark.parametrize(("worse", "better"), [(14, 6), (2550, 2450), (0, 0)])
def test_with_single_errors_the_paired_test_is_the_sign_test(worse, better):
    from scipy.stats import binomtest

    expected = binomtest(worse, worse + better).pvalue if worse else 1
    differences = np.repeat([1, -1, 0], [worse, better, 50])
    assert paired_p(differences, 0) == pytest.approx(expected, abs=0.03)
