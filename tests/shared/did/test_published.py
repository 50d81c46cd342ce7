from types import SimpleNamespace

import numpy as np
import pytest

from arabic_dialects.shared.did import camel
from arabic_dialects.shared.did.decision import Decider, Deciding
from arabic_dialects.shared.did.loading import load_identifier
from arabic_dialects.shared.errors import DataError
from tests.conftest import run
from tests.tiny import save_model

MADAR = ["BEI", "CAI", "DOH", "MSA", "RAB", "TUN"]
NADI = """Algeria Bahrain Djibouti Egypt Iraq Jordan Kuwait Lebanon Libya Mauritania Morocco Oman
Palestine Qatar Saudi_Arabia Somalia Sudan Syria Tunisia United_Arab_Emirates Yemen"""


@pytest.mark.parametrize(
    ("labels", "unseen", "fields"),
    [
        (MADAR, [True, False, False], {"city", "region"}),
        (NADI.split(), [True, True, True], {"region"}),
        (["formal", "casual"], [False, False, False], set()),
    ],
)
def test_each_classifier_gets_the_text_that_it_was_trained_on(tmp_path, labels, unseen, fields):
    names = dict(enumerate(labels))
    save_model(tmp_path, "roberta", "AutoModelForSequenceClassification", id2label=names)
    identifier = load_identifier(str(tmp_path))
    predict, seen = identifier._predictor.probabilities, []
    identifier._predictor.probabilities = lambda texts: seen.extend(texts) or predict(texts)
    texts = ["كَتب", "\ufedb\ufe98\ufe90", "@a كتب https://t.co/a", "hello"]
    *records, english = Decider(identifier, Deciding())([{"text": text} for text in texts])
    assert [text.strip() == "كتب" for text in seen] == unseen
    assert all({name for name in ("city", "region") if r.get(name)} == fields for r in records)
    assert all(record["dialect"] for record in records)
    assert english["dialect"] is None


def test_a_tagger_is_refused(tmp_path):
    save_model(tmp_path, auto="AutoModelForTokenClassification")
    with pytest.raises(DataError, match="run it with ad-tag"):
        load_identifier(str(tmp_path))


def test_camel_says_how_to_get_its_data(tmp_path, monkeypatch):
    monkeypatch.setenv("CAMELTOOLS_DATA", str(tmp_path))
    assert run("ad-did", "-m", "camel", input="كتب\n").fails("camel_data -i dialectid-model26")


def test_camels_answers_fill_the_same_fields(monkeypatch):
    def predict(texts):
        scores = dict.fromkeys(identifier.labels, 0) | {"ALX": 0.5, "CAI": 0.25, "RAB": 0.25}
        return [SimpleNamespace(scores=scores) for _ in texts]

    monkeypatch.setattr(camel, "_pretrained", lambda: SimpleNamespace(predict=predict))
    identifier = load_identifier("camel")
    (record,) = Decider(identifier, Deciding())([{"text": "كتب"}])
    found = [record[field] for field in ("city", "dialect", "region", "dialect_score")]
    assert found == ["ALX", "EG", "Nile", 0.75]
    assert np.shape(identifier.probabilities(["hello"])) == (1, 26)
