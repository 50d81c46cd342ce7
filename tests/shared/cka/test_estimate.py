import numpy as np
import pytest

from arabic_dialects.shared.cka import estimate, products
from arabic_dialects.shared.cka.estimate import Method, compare
from arabic_dialects.shared.cka.layers import Layers
from arabic_dialects.shared.encoders.dumps import Provenance
from arabic_dialects.shared.errors import DataError

ESTIMATORS = ["debiased", "biased"]


def hsic(k, m, estimator):
    """From the definitions: Gretton et al. (2005), and Song et al. (2012), equation 5."""
    n = len(k)
    if estimator == "biased":
        h = np.eye(n) - 1 / n
        return np.trace(k @ h @ m @ h)
    k, m = k - np.diag(np.diag(k)), m - np.diag(np.diag(m))
    return np.trace(k @ m) + k.sum() * m.sum() / (n - 1) / (n - 2) - 2 * (k @ m).sum() / (n - 2)


def plain_cka(x, y, estimator):
    k, m = (each.astype(float) @ each.astype(float).T for each in (x, y))
    return hsic(k, m, estimator) / np.sqrt(hsic(k, k, estimator) * hsic(m, m, estimator))


def related(n, widths=(24, 10), depths=(3, 2), seed=0):
    random = np.random.default_rng(seed)
    common = random.normal(size=(n, 1, 4))
    return [
        (common @ random.normal(size=(4, w)) + random.normal(3, 2, (n, d, w))).astype("f4")
        for w, d in zip(widths, depths, strict=True)
    ]


def run(a, b, **method):
    return compare(Layers.of(a, "a"), Layers.of(b, "b"), Method(**method))


@pytest.fixture(params=["through_grams", "through_features"])
def route(request, monkeypatch):
    chosen = getattr(products, request.param)
    monkeypatch.setattr(estimate, "products", lambda *given: chosen(*given[:-1]))
    monkeypatch.setattr(products, "_TILE", 32)
    monkeypatch.setattr(products, "_BLOCK", 50)
    monkeypatch.setattr(products, "_HELD_BYTES", 40_000)


@pytest.mark.parametrize("estimator", ESTIMATORS)
@pytest.mark.parametrize(("n", "widths"), [(4, (9, 5)), (30, (768, 384)), (131, (24, 1))])
def test_equals_the_definition(route, estimator, n, widths):
    a, b = related(n, widths)
    found = run(a, b, estimator=estimator, all_pairs=True)
    expected = [plain_cka(a[:, i], b[:, j], estimator) for i in range(3) for j in range(2)]
    assert found.cka == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_the_jackknife_equals_recomputing_without_each_row(route, estimator):
    a, b = related(40, depths=(1, 1))
    expected = [
        plain_cka(*(np.delete(x[:, 0], i, 0) for x in (a, b)), estimator) for i in range(40)
    ]
    found = run(a, b, estimator=estimator).leaving_one_out[0]
    assert np.sort(found) == pytest.approx(np.sort(expected), abs=1e-5)


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_the_baseline_is_the_score_of_shuffled_rows(route, estimator):
    a, b = related(30, depths=(1, 1))
    order = np.random.default_rng(0).permutation(30)
    expected = plain_cka(a[order, 0], b[np.roll(order, 1), 0], estimator)
    assert run(a, b, estimator=estimator).shuffled[0] == pytest.approx(expected, abs=1e-5)


def test_sorted_rows_do_not_lift_the_baseline(route):
    a = np.sort(np.random.default_rng(0).normal(size=(600, 5)), 0)
    assert abs(run(a, a).shuffled[0]) < 0.02


def test_only_the_debiased_estimator_finds_nothing_in_noise():
    a, b = np.random.default_rng(0).normal(size=(2, 200, 768))
    assert abs(run(a, b).cka[0]) < 0.02
    biased = run(a, b, estimator="biased")
    assert biased.cka[0] > 0.7
    assert biased.shuffled[0] == pytest.approx(biased.cka[0], abs=0.01)


def test_the_interval_covers_the_population_value_about_95_times_in_100():
    a, b = related(40_000, depths=(1, 1))
    truth = run(a, b).cka[0]
    rows = [run(a[i::200], b[i::200]).rows()[0] for i in range(200)]
    assert 0.9 < np.mean([row["cka_low"] < truth < row["cka_high"] for row in rows]) < 0.99


@pytest.mark.parametrize("change", [lambda x: x * 1e-9, lambda x: x.astype(float) + 1e9])
def test_scale_and_offset_change_nothing(change):
    a, b = related(50)
    assert run(change(a), b).cka == pytest.approx(run(a, b).cka, abs=1e-5)


@pytest.mark.parametrize("dtype", ["f2", "i1", "u1", ">f4"])
def test_any_kind_of_number(dtype):
    a = np.random.default_rng(0).integers(0, 120, (30, 8))
    assert run(a.astype(dtype), a**2).cka[0] == pytest.approx(plain_cka(a, a**2, "debiased"), 1e-5)


def test_unlike_depths_pair_by_relative_depth():
    assert run(*related(9, depths=(5, 3))).pairs == [(0, 0), (1, 0), (2, 1), (3, 2), (4, 2)]
    assert run(*related(9, depths=(1, 2))).pairs == [(0, 0), (0, 1)]


def dumped(array, layers, pooling="mean"):
    made = Provenance("m", "r", layers, pooling, "fp32")
    return Layers("dump", array.shape, Layers.of(array).read, made)


def test_some_layers_pair_by_number():
    a, b = related(9, depths=(5, 2))
    assert compare(Layers.of(a), dumped(b, (1, 3)), Method()).pairs == [(1, 1), (3, 3)]


def test_the_first_tokens_constant_layer_is_passed_over(route):
    a, _ = related(9)
    a[:, 0] = 1
    side = dumped(a, (0, 1, 2), "cls")
    assert [(r["layer_a"], round(r["cka"], 5)) for r in compare(side, side, Method()).rows()] == [
        (1, 1),
        (2, 1),
    ]


def test_four_rows_have_no_interval():
    assert run(*related(4)).rows()[0]["cka_low"] is None


@pytest.mark.parametrize(
    ("a", "rows", "cause"),
    [
        (np.eye(3), 3, "too few"),
        (np.eye(8), 9, "8 rows"),
        (np.full((9, 4), 0.1), 9, "a: layer 0 is the same in every row"),
        (np.r_[np.ones((8, 4)), np.zeros((1, 4))], 9, "apart from one row"),
        (np.where(np.eye(9), np.nan, 1), 9, "NaN"),
        (np.where(np.eye(9), np.inf, 1), 9, "infinity"),
    ],
)
def test_what_has_no_score_is_refused(route, a, rows, cause):
    with pytest.raises(DataError, match=cause):
        run(a, related(rows)[1])
