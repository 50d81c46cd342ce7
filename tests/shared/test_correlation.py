import numpy as np
import pytest
from scipy import stats

from arabic_dialects.shared.correlation import spearman


@pytest.mark.parametrize("n", [3, 6, 7])
def test_the_exact_test_equals_scipys(n):
    x, y = np.random.default_rng(n).integers(0, 5, (2, n))
    a, b = stats.rankdata(x), stats.rankdata(y)
    expected = stats.permutation_test(
        (a,),
        lambda order, axis: abs(stats.pearsonr(order, b, axis=axis)[0]).round(9),
        permutation_type="pairings",
        alternative="greater",
    )
    assert spearman(x, y) == pytest.approx((stats.spearmanr(x, y)[0], expected.pvalue))


def test_the_sampled_test_is_near_the_t_approximation_and_never_zero():
    x, y = np.random.default_rng(0).normal(size=(2, 30))
    assert spearman(x, y) == pytest.approx(tuple(stats.spearmanr(x, y)), abs=0.01)
    assert spearman(x, x) == pytest.approx((1, 1e-5))


def test_partial_correlation_removes_a_confounder():
    z, *noise = np.random.default_rng(0).normal(size=(3, 40))
    x, y = z + np.array(noise) / 2
    (_, xy, xz), (_, _, yz), _ = stats.spearmanr(np.c_[x, y, z])[0]
    rho, p = spearman(x, y, z)
    assert rho == pytest.approx((xy - xz * yz) / np.sqrt((1 - xz**2) * (1 - yz**2)))
    assert spearman(x, y)[1] < 0.001 < 0.05 < p


@pytest.mark.parametrize(
    "sides",
    [
        ([1, 2], [1, 2]),
        ([0.3, 0.1 + 0.2, 0.3], [1, 2, 3]),
        ([1, 2, 3, 4], [2, 1, 4, 3], [5, 6, 7, 8]),
    ],
)
def test_what_has_no_correlation_gives_none(sides):
    assert spearman(*sides) == (None, None)
