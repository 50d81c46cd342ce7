import numpy as np
import pytest
import torch
import transformers

from arabic_dialects.shared.augmenting.filling import Filler
from arabic_dialects.shared.augmenting.insertion import Insertion, rare_records, with_copies
from arabic_dialects.shared.errors import DataError
from arabic_dialects.shared.hub import locate
from tests.tiny import TWEETS, save_model
from tests.warm import run


@pytest.mark.parametrize("kind", ["bert", "xlm-roberta", "electra"])
def test_gaps_are_scored_as_transformers_scores_them(tmp_path, kind):
    filler = Filler(locate(str(save_model(tmp_path, kind))), "cpu")
    tokenizer = transformers.AutoTokenizer.from_pretrained(tmp_path)
    words = ["انا", tokenizer.mask_token, "في", "البيت", tokenizer.mask_token]
    inputs = tokenizer(words, is_split_into_words=True, return_tensors="pt")
    with torch.no_grad():
        logits = transformers.AutoModelForMaskedLM.from_pretrained(tmp_path)(**inputs).logits
    expected = logits[inputs.input_ids == tokenizer.mask_token_id][:, filler.ids]
    found = filler.logits([["انا", None, "في", "البيت", None]])
    np.testing.assert_allclose(found, expected, atol=1e-3)


def test_only_rare_training_texts_gain_a_copy_with_a_word_or_two_more(tiny_bert):
    texts = list(dict.fromkeys(" ".join(tweet.split()) for tweet in TWEETS))
    labels = ["EG"] * 43 + ["SA"] * 5 + ["QA", "Qatar"]
    records = [{"id": i, "text": texts[i], "label": label} for i, label in enumerate(labels)]
    records += [{"id": s, "text": texts[60], "label": "QA", "split": s} for s in ("dev", "test")]
    result = run("ad-augment", "insert", "-m", tiny_bert, input=records).records
    assert [r for r in result if "augmented_from" not in r] == records
    copies = [r for r in result if "augmented_from" in r]
    assert [(r["id"], r["label"]) for r in copies] == [("48+1", "QA"), ("49+1", "Qatar")]
    for copy in copies:
        before, after = texts[copy["augmented_from"]].split(), copy["text"].split()
        assert len(after) - len(before) in (1, 2)
        rest = iter(after)
        assert all(word in rest for word in before)


def test_copies_are_distinct_seeded_and_keep_names_whole(tiny_bert):
    record = {"id": 1, "text": "عبد الله", "tokens": ["عبد", "الله"], "tags": ["B-PER", "I-PER"]}
    records, insertion = [record | {"label": "a"}, record | {"label": "a"}], Insertion(None, 2, 20)
    assert rare_records(records, insertion) == [0]
    filler = Filler(locate(str(tiny_bert)))
    _, *copies, _ = result = with_copies(records, [0], filler, insertion)
    assert result == with_copies(records, [0], filler, insertion)
    assert 1 < len(copies) == len({copy["text"] for copy in copies}) < 20
    for copy in copies:
        assert copy["text"] == " ".join(copy["tokens"])
        start = copy["tags"].index("B-PER")
        assert copy["tokens"][start : start + 2] == record["tokens"]


def test_an_encoder_that_fills_no_gaps_is_refused(tmp_path):
    with pytest.raises(DataError, match="not a masked language model"):
        Filler(locate(str(save_model(tmp_path, auto="AutoModel"))))
