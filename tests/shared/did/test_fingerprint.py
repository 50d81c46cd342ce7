from collections import Counter

import numpy as np
import pytest

from arabic_dialects.shared.did.fingerprint import (
    FingerprintIdentifier,
    Fingerprinting,
    train_fingerprints,
)
from arabic_dialects.shared.errors import DataError
from tests.conftest import run

DOCUMENTS = {
    "EG": ["عايز ايه", "مش عايز كده", "عايز اروح", "ايه ده"],
    "MA": ["بغيت نمشي", "مزيان بزاف", "بغيت بزاف", "واش بغيت"],
    "SY": ["شو بدك", "بدي روح", "شو هاد", "مش بدي شو"],
}
TEXTS = [text for texts in DOCUMENTS.values() for text in texts]
LABELS = [label for label, texts in DOCUMENTS.items() for _ in texts]


def grams(text):
    padded = f" {text} "
    return [padded[i : i + n] for n in range(1, 8) for i in range(len(padded) - n + 1)]


@pytest.mark.parametrize(("tf", "k"), [(0, 0), (1, 2), (2, 1)])
def test_it_equals_counting_the_patterns_plainly(tf, k):
    counts = [Counter(g for text in texts for g in grams(text)) for texts in DOCUMENTS.values()]
    table = {gram: np.array([each[gram] for each in counts]) for gram in sum(counts, Counter())}
    kept = {g: row + 1 for g, row in table.items() if row.max() > tf and (row == 0).sum() >= k}
    model = train_fingerprints(TEXTS, LABELS, Fingerprinting(tf, k))
    assert len(model.arrays["patterns"]) == len(kept)
    text = "مش عايز بزاف"
    expected = sum(np.log(kept[g] / sum(kept.values())) for g in grams(text) if g in kept)
    scores, _ = FingerprintIdentifier(model).scores(["شو", text, "بغيت"])
    np.testing.assert_allclose(scores[1], expected - expected.mean(), atol=0.05)


def test_the_saved_model_sees_through_presentation_forms(tmp_path):
    records = [{"text": text, "label": label} for text, label in zip(TEXTS, LABELS, strict=True)]
    train = ["ad-train", "did", "--method=fingerprint", "-o", tmp_path / "m"]
    assert run(*train, "--epochs=2", input=records).fails("--epochs is no option", status=2)
    assert run(*train, "--tf=1", input=records).status == 0
    given = [{"text": text} for text in ("بزاف", "\ufe91\ufeb0\ufe8d\ufed1", "123", "@a")]
    plain, shaped, digits, _ = run("ad-did", "-m", tmp_path / "m", input=given).records
    assert plain["dialect"] == "MA"
    assert plain["dialect_score"] == shaped["dialect_score"]
    assert digits["dialect"] is None


def test_too_little_text_is_refused():
    with pytest.raises(DataError, match="lower --tf"):
        train_fingerprints(["شو", "ايه"], ["SY", "EG"], Fingerprinting())
