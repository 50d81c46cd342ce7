import json

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from arabic_dialects.shared.artst.corruption import infill, mask_spans
from tests import warm
from tests.conftest import ROOT
from tests.shared.speech.models import save_ctc, save_speecht5
from tests.shared.speech.sounds import babble, write

TINY = ("--preset", "tiny", "--clusters", 8, "--batch-size", 8, "--precision", "fp32")


@pytest.fixture(scope="module")
def pretrained(manifest, tmp_path_factory):
    model = tmp_path_factory.mktemp("pretrained") / "model"
    options = ("--text", ROOT / "examples/tweets", "--max-steps", 60, "--eval-every", 60)
    return model, warm.run("ad-train", "speech", manifest, *TINY, *options, "-o", model).records


def test_each_held_out_loss_falls(pretrained):
    before, after = pretrained[1]
    for name in ("unit_loss", "mel_loss", "text_loss"):
        assert after[name] < 0.85 * before[name]
    assert after["unit_accuracy"] > after["majority_accuracy"] == before["majority_accuracy"]


def test_it_goes_straight_into_fine_tuning_at_its_own_rate(pretrained, manifest, tmp_path):
    options = ("-m", pretrained[0], "--max-steps", 80, "--batch-size", 8, "--eval-every", 80)
    rows = warm.run("ad-train", "asr", manifest, *options, "-o", tmp_path / "m").records
    assert rows[0]["wer"] >= 1
    assert rows[-1]["wer"] == 0


def test_it_goes_on_with_its_own_heads_and_units(pretrained, manifest, tmp_path):
    model, (_, reached) = pretrained
    options = (manifest, "-m", model, "--max-steps", 1, "--batch-size", 8, "-o", tmp_path / "m")
    assert warm.run("ad-train", "speech", *options, "--clusters", 9).fails("its own", status=2)
    first, _ = warm.run("ad-train", "speech", *options).records
    assert first["unit_loss"] == pytest.approx(reached["unit_loss"], rel=0.05)
    centres = [load_file(m / "pretraining.safetensors")["centres"] for m in (model, tmp_path / "m")]
    assert torch.equal(*centres)


def test_a_long_recording_a_published_model_and_a_teacher(tmp_path):
    for name in ("t5", "teacher"):
        (tmp_path / name).mkdir()
    options = ("speech", write(tmp_path / "long.wav", np.tile(babble(2), 24)), "-o", tmp_path / "m")
    options += ("-m", save_speecht5(tmp_path / "t5"), "--max-steps", 1, "--clusters", 4)
    assert warm.run("ad-train", *options).fails("--text")
    options += ("--text", ROOT / "examples/tweets", "--units-from", save_ctc(tmp_path / "teacher"))
    assert len(warm.run("ad-train", *options, "--accumulate", 1).records) == 2
    assert json.loads((tmp_path / "m/ad-model.json").read_text())["train_hours"] == 36 / 3600
    assert load_file(tmp_path / "m/pretraining.safetensors")["centres"].shape == (4, 32)


def test_masks_cover_the_published_shares():
    np.random.seed(0)
    torch.manual_seed(0)
    assert mask_spans(50, 500).float().mean() == pytest.approx(1 - 0.92**10, abs=0.02)
    assert mask_spans(50, 5).any(1).all()
    noisy = infill(np.arange(1, 1001), 0)
    kept = [token for token in noisy if token]
    assert (kept, len(kept)) == (sorted(kept), pytest.approx(700, abs=10))
    assert 0 < noisy.count(0) < 100
    assert " 0, 0," not in str(noisy)
