import pytest

from arabic_dialects.shared.abdul.coverage import coverage, overlap
from arabic_dialects.shared.abdul.vocabulary import train_vocabulary
from arabic_dialects.shared.encoders.loading import load_tokenizer
from arabic_dialects.shared.encoders.tokenizing import Tokenizer
from arabic_dialects.shared.errors import DataError
from arabic_dialects.shared.hub import locate
from arabic_dialects.shared.text.normalize import preset
from arabic_dialects.shared.text.scripts import ABDUL
from tests.tiny import TWEETS, save_model

SIGNLESS = [tweet for tweet in TWEETS if not {"#", "%"} & set(tweet)]


@pytest.mark.parametrize("size", [64, 700])
def test_has_the_size_asked_for_and_the_same_pieces_each_time(size):
    first, second = (train_vocabulary([TWEETS], size, ABDUL).get_vocab() for _ in range(2))
    assert first == second
    assert sorted(first.values()) == list(range(size))


def test_mapped_input_gives_the_same_vocabulary_and_tokens(vocabulary):
    mapped = preset("abdul")(SIGNLESS)
    raw, again = (train_vocabulary([each], 400, ABDUL).get_vocab() for each in (SIGNLESS, mapped))
    assert raw == again
    tokenizer = Tokenizer(vocabulary)
    assert tokenizer.ids(mapped) == tokenizer.ids(SIGNLESS)


def test_plain_transformers_takes_raw_text(vocabulary, tmp_path):
    import transformers

    load_tokenizer(vocabulary).save_pretrained(tmp_path)
    tokenizer = transformers.AutoTokenizer.from_pretrained(tmp_path)
    ids = tokenizer("الحياة ءء école")["input_ids"]
    assert tokenizer.decode(ids) == "[CLS] al7ya# ## cl [SEP]"
    split = tokenizer(["à", "eau", "الماء"], is_split_into_words=True)
    assert set(split.word_ids()) == {None, 0, 1, 2}


@pytest.mark.parametrize("texts", [[], ["", " \u064e "]])
def test_an_empty_corpus_is_refused(texts):
    with pytest.raises(DataError, match="empty"):
        train_vocabulary([texts], 100, ABDUL)


def test_coverage_counts_what_transformers_gives(vocabulary, tiny_bert):
    records = [{"text": f"{text} 漢", "kind": i % 2} for i, text in enumerate(TWEETS[:40])]
    models = [vocabulary, locate(str(tiny_bert))]
    rows = coverage([records[:7], records[7:]], models, "kind")
    assert [row["group"] for row in rows] == ["0", "1", "all"] * 2
    for files, row in zip(models, rows[1::3], strict=True):
        text = " ".join(record["text"] for record in records[1::2])
        pieces = load_tokenizer(files).tokenize(text)
        assert row["unknown_rate"] == pieces.count("[UNK]") / len(pieces) > 0
        assert row["subwords_per_word"] == len(pieces) / len(text.split())


def test_overlap_is_a_share_of_the_first(tmp_path):
    for name, pieces in {"a": "x y ##y z", "b": "x ##z"}.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / "config.json").write_text('{"model_type": "bert"}')
        special = "[PAD] [UNK] [CLS] [SEP] [MASK] "
        (tmp_path / name / "vocab.txt").write_text((special + pieces).replace(" ", "\n"))
    rows = overlap([locate(str(tmp_path / name)) for name in "ab"])
    assert [row["overlap"] for row in rows] == [1 / 4, 1 / 2]


@pytest.mark.parametrize("kind", ["roberta", "xlm-roberta"])
def test_overlap_sees_through_each_kinds_spelling(kind, tiny_bert, tmp_path):
    row, _ = overlap([locate(str(tiny_bert)), locate(str(save_model(tmp_path, kind)))])
    assert row["overlap"] > 0.2
