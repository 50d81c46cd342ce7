import numpy as np
import pytest

from tests.conftest import ROOT
from tests.warm import run


def test_bare_arrays_of_any_shape(tmp_path):
    a = np.random.default_rng(0).normal(size=(40, 3, 6))
    np.save(tmp_path / "a.npy", np.asfortranarray(a))
    np.save(tmp_path / "b.npy", np.tile(a[:, 1], 2))
    rows = run("ad-cka", "a.npy", "b.npy", "--all-pairs", "--plot", "a.svg", cwd=tmp_path).records
    assert [(r["layer_a"], r["layer_b"], r["n"]) for r in rows] == [(i, 0, 40) for i in range(3)]
    assert [row["cka"] for row in rows] == pytest.approx([0, 1, 0], abs=0.1)
    assert "estimator:debiased" in rows[0]["signature"]
    assert (tmp_path / "a.svg").exists()


def test_parallel_text(tiny_bert):
    files = sorted((ROOT / "examples/transfer/sample").glob("*/*/*.tsv"))
    options = ["--baseline", tiny_bert, "-m", tiny_bert, "--sample", 10, "--scenario", "1,3"]
    rows = run("ad-cka", *files, *options).records
    assert {(r["dialect"], r["n"]) for r in rows} == {(d, 10) for d in ("EG", "LB", "MA", "SA")}
    assert all((row["cka"] > 0.9999) == (row["scenario"] == 1) for row in rows)


def test_one_dump_is_not_enough():
    assert run("ad-cka", "a.npy").fails("two dumps", status=2)
