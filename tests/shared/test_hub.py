import json
import shutil

import pytest
from huggingface_hub import constants
from tokenizers import Tokenizer as Backend

from arabic_dialects.shared.encoders.tokenizing import Tokenizer
from arabic_dialects.shared.errors import DataError
from arabic_dialects.shared.hub import locate
from arabic_dialects.shared.speech.pretrained import load_processor
from tests.shared.speech.models import save_ctc
from tests.tiny import TWEETS, save_model


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """Puts files into an empty cache of the hub's, with no network."""
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)

    def put(architecture, *names):
        folder = tmp_path / "models--some--model" / "snapshots" / "abc"
        for each in (folder, folder.parent.with_name("refs")):
            each.mkdir(parents=True)
        (folder.parent.with_name("refs") / "main").write_text("abc")
        for name in ("config.json", *names):
            (folder / name).write_text(json.dumps({"architectures": [architecture]}))

    return put


def test_a_pretrained_speech_model_needs_no_vocabulary(cache):
    cache("Wav2Vec2ForPreTraining", "preprocessor_config.json", "pytorch_model.bin")
    assert locate("some/model").revision == "abc"


def test_a_tokenizer_needs_no_weights_and_a_model_does(cache):
    cache("BertModel", "vocab.txt")
    assert locate("some/model", weights=False).revision == "abc"
    with pytest.raises(DataError, match=r"not cached.*run once with a network"):
        locate("some/model")


def test_a_mistyped_alias_suggests_the_right_one(cache):
    with pytest.raises(DataError, match="did you mean marbert"):
        locate("marbret")


def test_a_bert_with_sentencepiece_pieces_keeps_its_own_tokenizer(tmp_path):
    bert, pieces = save_model(tmp_path / "bert"), save_model(tmp_path / "x", "xlm-roberta")
    (bert / "vocab.txt").unlink()
    saved = Backend.from_file(str(shutil.copy(pieces / "tokenizer.json", bert)))
    expected = [each.ids for each in saved.encode_batch(TWEETS[:9], add_special_tokens=False)]
    assert Tokenizer(locate(str(bert))).ids(TWEETS[:9]) == expected


def test_a_ctc_model_published_with_a_language_model_loads_without_it(tmp_path):
    for path in save_ctc(tmp_path).glob("*_config.json"):
        path.write_text(path.read_text().replace("Wav2Vec2Processor", "Wav2Vec2ProcessorWithLM"))
    assert len(load_processor(locate(str(tmp_path))).tokenizer) == 33
