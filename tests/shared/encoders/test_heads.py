import numpy as np
import pytest
import torch
import transformers

from arabic_dialects.shared.encoders.heads import Predictor
from arabic_dialects.shared.errors import DataError
from arabic_dialects.shared.hub import locate
from tests.tiny import TWEETS, save_model

TEXTS = [" ".join(tweet.split()[:3]) for tweet in TWEETS[:12]]
LABELS = {"id2label": {0: "O", 1: "B-PER", 2: "I-PER"}}
KINDS = ["bert", "roberta", "xlm-roberta", "electra"]


def reference(folder, auto):
    settings = {"add_prefix_space": True} if "Token" in auto else {}
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder, **settings)
    return tokenizer, getattr(transformers, auto).from_pretrained(folder).eval()


@pytest.mark.parametrize("kind", KINDS)
@torch.no_grad()
def test_classifiers_equal_transformers(tmp_path, kind):
    auto = "AutoModelForSequenceClassification"
    save_model(tmp_path, kind, auto, **LABELS)
    tokenizer, model = reference(tmp_path, auto)
    expected = [model(**tokenizer(t, return_tensors="pt")).logits[0].softmax(-1) for t in TEXTS]
    predictor = Predictor(locate(str(tmp_path)), "cpu")
    assert predictor.labels == ["O", "B-PER", "I-PER"]
    np.testing.assert_allclose(predictor.probabilities(TEXTS), torch.stack(expected), atol=1e-4)


@pytest.mark.parametrize("kind", KINDS)
@torch.no_grad()
def test_taggers_equal_transformers_at_each_first_subword(tmp_path, kind):
    auto = "AutoModelForTokenClassification"
    save_model(tmp_path, kind, auto, **LABELS)
    tokenizer, model = reference(tmp_path, auto)
    sentences, expected = [text.split() for text in TEXTS], []
    for words in sentences:
        inputs = tokenizer(words, is_split_into_words=True, return_tensors="pt")
        firsts = [inputs.word_ids().index(number) for number in range(len(words))]
        expected.append(model(**inputs).logits[0, firsts].softmax(-1))
    found = Predictor(locate(str(tmp_path)), "cpu").probabilities(sentences)
    np.testing.assert_allclose(found, torch.cat(expected), atol=1e-4)


def test_an_encoder_with_no_head_is_refused(tiny_bert):
    with pytest.raises(DataError, match="BertForMaskedLM, not a classifier or a tagger"):
        Predictor(locate(str(tiny_bert)))
