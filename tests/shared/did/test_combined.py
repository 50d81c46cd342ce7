import random

import numpy as np
from gensim.models import FastText
from sklearn.decomposition import LatentDirichletAllocation
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

from arabic_dialects.shared.did import combined_features
from arabic_dialects.shared.did.combined_training import Combining, train_combined
from arabic_dialects.shared.did.loading import load_identifier
from arabic_dialects.shared.did.modelfile import read_model_file
from arabic_dialects.shared.training.settings import Settings
from arabic_dialects.shared.training.workspace import claim

FILLERS, MARKS = ["في", "من", "علي", "والله", "اليوم"], {"EG": "عايز", "MA": "بزاف"}
_DRAW = random.Random(0)
RECORDS = [
    {"id": i, "text": " ".join([*_DRAW.choices(FILLERS, k=1 + i % 4), MARKS[name]]), "label": name}
    for i, name in enumerate(["EG"] * 50 + ["MA"] * 10)
]


def test_it_learns_a_rare_class_and_reloads(tmp_path):
    (tmp_path / "raw.txt").write_text("كلمة غريبة https://example.org\n", encoding="utf-8")
    settings = Settings(max_steps=16, batch_size=8, learning_rate=3e-3, device="cpu")
    with claim(tmp_path / "m") as workspace:
        train_combined(
            workspace, RECORDS, Combining(settings, None, [f"{tmp_path}/raw.txt"]), print
        )
    assert "غريبة" in read_model_file(tmp_path / "m").arrays["words"].tobytes().decode()
    identifier = load_identifier(str(tmp_path / "m"), "cpu")
    texts = ["من عايز", "في اليوم والله مجهول بزاف", "hello"]
    together = identifier.probabilities(texts)
    assert [identifier.labels[i] for i in together[:2].argmax(1)] == ["EG", "MA"]
    assert not together[2].any()
    alone = np.vstack([identifier.probabilities([text]) for text in texts])
    np.testing.assert_allclose(together, alone, atol=1e-5)


def test_saved_features_equal_the_libraries_own(monkeypatch):
    fitted = {}

    def keeping(kind):
        return lambda *args, **kwargs: fitted.setdefault(kind, kind(*args, **kwargs))

    texts, new = [record["text"] for record in RECORDS], ["عايز في عايزين"]
    with monkeypatch.context() as patch:
        for kind in (FastText, TfidfVectorizer, CountVectorizer, LatentDirichletAllocation):
            patch.setattr(combined_features, kind.__name__, keeping(kind))
        arrays = combined_features.fit_features(texts, [text.split() for text in texts], 80, 0)
    batch = combined_features.Features(arrays).encode(new).batch([0])
    np.testing.assert_allclose(batch["vectors"][0], fitted[FastText].wv[new[0].split()], atol=1e-4)
    grams = fitted[TfidfVectorizer].transform(new).toarray()[0]
    np.testing.assert_allclose(batch["gram_weights"], grams[batch["grams"]], atol=1e-6)
    topics = fitted[LatentDirichletAllocation].transform(fitted[CountVectorizer].transform(new))
    np.testing.assert_allclose(batch["topics"], topics, atol=1e-5)
