import numpy as np
import pytest

from tests.conftest import jsonl
from tests.shared.speech.sounds import RATE, write

# A letter is a tone. Each dialect whistles its own note first.
TONES = dict(zip("بتنمسلعد", (300, 1300, 500, 1800, 700, 2400, 1000, 3200), strict=True))
WORDS = ("بت", "نم", "سل", "عد")


def spoken(text, dialect, seed):
    random = np.random.default_rng(seed)
    hertz = np.repeat([TONES.get(letter, 0) for letter in f" {text} "], random.integers(1800, 2200))
    time = np.arange(len(hertz)) / RATE
    hertz[time < 0.1] = 4000 if dialect == "EG" else 6000
    sound = np.sin(2 * np.pi * hertz * time)
    return (0.2 * sound + random.normal(0, 0.003, len(time))).astype(np.float32)


@pytest.fixture(scope="session")
def records(tmp_path_factory):
    folder, made = tmp_path_factory.mktemp("clips"), []
    for n in range(48):
        text, dialect = WORDS[n % 4], ("EG", "Morocco")[n // 4 % 2]
        audio = str(write(folder / f"{n}.wav", spoken(text, dialect, n)))
        split = "train" if n < 32 else "dev" if n < 40 else "test"
        made.append({"id": n, "audio": audio, "text": text, "dialect": dialect, "split": split})
    return made


@pytest.fixture(scope="session")
def manifest(records, tmp_path_factory):
    path = tmp_path_factory.mktemp("manifest") / "clips.jsonl"
    path.write_text(jsonl(records), encoding="utf-8")
    return path
