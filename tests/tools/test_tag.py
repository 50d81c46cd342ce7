from arabic_dialects.shared.encoders.heads import Predictor
from arabic_dialects.shared.hub import locate
from arabic_dialects.shared.tagging.annotate import annotate
from arabic_dialects.shared.tagging.tagmap import TagMap
from tests.tiny import TWEETS, save_model
from tests.warm import run


def test_every_word_gets_a_tag_however_long_or_odd_the_text(tmp_path):
    labels = dict(enumerate(["O", "B-PERS", "B-MISC"]))
    save_model(tmp_path, auto="AutoModelForTokenClassification", id2label=labels)
    given = [{"text": " ".join(TWEETS[:30])}, {"text": " "}, {"tokens": ["\u200f", "New York"]}]
    records = run("ad-tag", "-m", tmp_path, "--tag-map", "PERS=PER,MISC=O", input=given).records
    sizes = [len(given[0]["text"].split()), 0, 2]
    assert [len(r["pred_tags"]) for r in records] == [len(r["tokens"]) for r in records] == sizes
    assert set(records[0]["pred_tags"]) == {"O", "B-PER"}


def test_a_classifier_labels_all_but_blank_text(tmp_path):
    labels = dict(enumerate(["bad", "good"]))
    save_model(tmp_path, auto="AutoModelForSequenceClassification", id2label=labels)
    predictor = Predictor(locate(str(tmp_path)))
    batches = [[{"text": ""}], [{"text": " "}, {"text": TWEETS[0], "label": "kept"}]]
    (first,), (second, third) = annotate(batches, predictor, TagMap())
    assert first["pred"] is second["pred"] is None
    (expected,) = predictor.probabilities(TWEETS[:1])
    assert third["pred"] == labels[expected.argmax()]
    assert third["pred_score"] == round(float(expected.max()), 4)
    assert third["label"] == "kept"
