"""Every neural trainer in two processes, with the environment that torchrun would give them."""

import socket

import pytest

from tests import warm
from tests.conftest import jsonl
from tests.shared.speech.sounds import babble, write
from tests.tiny import TWEETS

TRAINERS = {
    "text": "-m {bert}",
    "did": "--method combined --max-features 50",
    "asr": "--preset tiny --field label",
    "speech": "--preset tiny --clusters 2",
}


@pytest.mark.parametrize("name", TRAINERS)
def test_two_processes_train_one_model(name, tiny_bert, tmp_path):
    audio = str(write(tmp_path / "a.wav", babble(0.4)))
    records = [{"text": t, "label": "ab"[n % 2], "audio": audio} for n, t in enumerate(TWEETS[:24])]
    (tmp_path / "in.jsonl").write_text(jsonl(records), encoding="utf-8")
    with socket.create_server(("127.0.0.1", 0)) as server:
        shared = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(server.getsockname()[1])}
    shared |= {"WORLD_SIZE": "2", "LOCAL_WORLD_SIZE": "2", "OMP_NUM_THREADS": "1"}
    options = [*TRAINERS[name].format(bert=tiny_bert).split(), "--max-steps", 3, "--batch-size", 4]
    ranks = [shared | {"RANK": n, "LOCAL_RANK": n} for n in "01"]
    first, second = warm.together(
        ranks, "ad-train", name, tmp_path / "in.jsonl", *options, "-o", tmp_path / "model"
    )
    assert (first.status, second.status, second.out) == (0, 0, b""), first.err + second.err
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.wav", "in.jsonl", "model"]
