import json
import subprocess
from pathlib import Path

import numpy as np
import pytest
import torch

from arabic_dialects.shared.errors import DataError
from arabic_dialects.shared.training import trainer
from arabic_dialects.shared.training.batches import Data
from arabic_dialects.shared.training.checkpoints import Metric
from arabic_dialects.shared.training.settings import Settings
from tests.conftest import BIN
from tests.shared.training.toy import fit


def test_a_resumed_run_ends_as_an_unbroken_one(tmp_path, capfd):
    whole, expected = fit(tmp_path / "whole")
    for dies_at in (9, 16):
        with pytest.raises(KeyboardInterrupt):
            fit(tmp_path / "broken", dies_at)
        assert not (tmp_path / "broken").exists()
    (tmp_path / "broken.partial/training/checkpoint-19").mkdir()  # Cut short while saving.
    resumed, outcome = fit(tmp_path / "broken")
    assert outcome == expected
    assert outcome.best["loss"] < 0.05
    assert resumed.calls == whole.calls - 22
    weights = [(tmp_path / run / "model.safetensors").read_bytes() for run in ("whole", "broken")]
    assert weights[0] == weights[1]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["broken", "whole"]
    assert json.loads((tmp_path / "broken/ad-model.json").read_text())["format"] == 1
    assert capfd.readouterr() == ("", "")


def test_a_different_run_is_not_resumed_and_loses_nothing(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        fit(tmp_path / "model", 9)
    with pytest.raises(DataError, match="seed was 0, is 1"):
        fit(tmp_path / "model", seed=1)
    assert fit(tmp_path / "model")[0].calls == 48 - 8


@pytest.mark.parametrize("name", ["model", "model.partial"])
def test_a_folder_in_the_way_is_left_alone(tmp_path, name):
    (tmp_path / name).mkdir()
    (tmp_path / name / "config.json").write_text("mine")
    with pytest.raises(DataError, match=r"already holds a model|in the way"):
        fit(tmp_path / "model", dies_at=1)
    assert [path.read_text() for path in tmp_path.glob("*/*")] == ["mine"]


def test_it_stops_early_with_the_best_weights(tmp_path):
    scores, seen = iter([0.1, 0.5, 0.5, 0.2, 0.9]), []

    def evaluate(model):
        seen.append(model.layers[0].weight.clone())
        return {"f1": next(scores)}

    metric = Metric(evaluate, "f1", higher_is_better=True)
    model, outcome = fit(tmp_path / "model", metric=metric, epochs=9, patience=2)
    assert (outcome.steps, outcome.best["step"]) == (24, 12)
    assert torch.equal(model.layers[0].weight, seen[1])
    assert not torch.equal(seen[1], seen[3])


def test_divergence_publishes_nothing(tmp_path):
    with pytest.raises(DataError, match="diverged"):
        fit(tmp_path / "model", examples=[float("nan")] * 9, warmup=0)
    assert not any(tmp_path.iterdir())


def test_grouped_batches_cover_each_example_with_little_padding():
    lengths = np.random.default_rng(0).integers(1, 100, 800)
    data = Data(range(800), lambda rows: {"rows": rows}, lengths)
    loader = iter(data.loader(Settings(batch_size=8), 0))
    epochs = np.array([next(loader)["rows"] for _ in range(200)]).reshape(2, 100, 8)
    assert sorted(epochs[0].ravel()) == sorted(epochs[1].ravel()) == list(range(800))
    assert not np.array_equal(*epochs)
    assert lengths[epochs].max(axis=2).mean() < 1.05 * lengths.mean()


@pytest.mark.parametrize(("has_it", "chosen"), [(True, "bf16"), (False, "fp32")])
def test_precision_follows_the_hardware(monkeypatch, has_it, chosen):
    monkeypatch.setattr(trainer, "cpu_has_bf16", lambda: has_it)
    assert trainer.choose_precision("auto", torch.device("cpu")) == chosen


def test_two_processes_share_the_work_and_agree(tmp_path):
    script = Path(__file__).with_name("toy.py")
    launch = [BIN / "torchrun", "--standalone", "--local-addr=127.0.0.1", "--nproc-per-node=2"]
    done = subprocess.run(
        [*launch, script, tmp_path / "model"], capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 0, done.stderr
    first, second = done.stdout.splitlines()
    assert first == second
    assert first.startswith("24 ")
    assert [path.name for path in tmp_path.iterdir()] == ["model"]


def test_batches_by_duration_stay_in_budget_and_differ_by_epoch():
    seconds = np.random.default_rng(0).uniform(0.5, 20, 500)
    data, settings = Data(range(500), lambda r: {"r": r}, seconds), Settings(batch_seconds=60)
    loader, steps = iter(data.loader(settings, 0)), data.steps_per_epoch(settings)
    first, second = ([next(loader)["r"] for _ in range(steps)] for _ in range(2))
    assert sorted(np.concatenate(first)) == sorted(np.concatenate(second)) == list(range(500))
    assert max(len(batch) * seconds[batch].max() for batch in first) <= 60
    assert 60 * steps < 1.3 * seconds.sum()
    assert len({*map(frozenset, first)} & {*map(frozenset, second)}) < steps / 4


def test_the_three_stage_schedule(tmp_path, monkeypatch):
    rates, step = [], torch.optim.AdamW.step

    def noting(self, *args):
        rates.append(self.param_groups[0]["lr"])
        return step(self, *args)

    monkeypatch.setattr(torch.optim.AdamW, "step", noting)
    fit(tmp_path / "model", schedule="three-stage", max_steps=40, warmup=0.1, accumulate=1)
    shares = np.array(rates) / max(rates)
    assert shares[[0, 2, 4, 20, 30]] == pytest.approx([0.01, 0.505, 1, 1, 0.05**0.5])
