import copy
import json

import pytest

from arabic_dialects.shared.abdul.lexicon import Lexicon
from arabic_dialects.shared.abdul.switching import Switcher
from arabic_dialects.shared.abdul.translation import Translator, usable
from arabic_dialects.shared.errors import DataError
from tests.tiny import TWEETS


def everything(words):
    return ["mot"] * len(words)


def tweets():
    return [{"id": i, "text": text} for i, text in enumerate(TWEETS)]


def test_a_quarter_switches_even_where_half_have_no_translation():
    switcher = Switcher(lambda words: ["mot" * (len(word) % 2) for word in words])
    count = sum(record["text"].count("mot") for record in switcher(tweets()))
    assert count / switcher.content_words == pytest.approx(0.25, abs=0.025)
    assert not switcher.falls_short
    helpless = Switcher(lambda words: [None] * len(words))
    assert helpless(tweets()) == tweets()
    assert helpless.falls_short


def test_the_seed_decides_and_the_batches_do_not():
    whole = Switcher(everything)(tweets())
    assert [Switcher(everything)([record])[0] for record in tweets()] == whole
    assert Switcher(everything, seed=1)(tweets()) != whole


def test_function_words_links_spaces_and_punctuation_stay():
    text = "«الكتابُ»  في البيت، وعليها #وسم @اسم table 12 https://a.example/باب"
    (record,) = Switcher(everything, 1)([{"text": text, "embedding": {}}])
    assert record == {"text": text.replace("الكتابُ", "mot").replace("البيت", "mot")}


@pytest.mark.parametrize(
    ("tags", "tokens", "after"),
    [
        ("VERB PROPN ADP NOUN", "ذهب a b إلى a b", "VERB PROPN PROPN ADP NOUN NOUN"),
        ("V+PRON NOUN PREP DET+NOUN", "ذهب a b إلى a b", "V+PRON NOUN NOUN PREP DET+NOUN DET+NOUN"),
        ("O B-PER O B-LOC", "a b a b إلى a b", "O O B-PER I-PER O B-LOC I-LOC"),
    ],
)
def test_tags_choose_the_words_and_follow_them(tags, tokens, after):
    text = "ذهب علي إلى الجزائر"
    record = {"text": text, "tokens": text.split(), "tags": tags.split()}
    switcher = Switcher(lambda words: ["a b"] * len(words), 1)
    expected = {"text": tokens, "tokens": tokens.split(), "tags": after.split()}
    assert switcher([copy.deepcopy(record)]) == [expected]


def test_a_lexicon_matches_other_spellings(tmp_path):
    path = tmp_path / "lexicon"
    path.write_text('ar\tfr\nمدرسة\técole\nمدرسة\tlycée\n\n"terre";أرض\n', encoding="utf-8")
    assert Lexicon(str(path))(["المدرسه", "ارض", "باب"]) == ["école", "terre", None]


@pytest.mark.parametrize(
    ("content", "cause"), [("", "no Arabic"), ("porte\tdoor", "no Arabic"), ("باب\n", ":1: ")]
)
def test_a_bad_lexicon_is_refused(content, cause, tmp_path):
    (tmp_path / "lexicon").write_text(content, encoding="utf-8")
    with pytest.raises(DataError, match=cause):
        Lexicon(str(tmp_path / "lexicon"))


def test_only_a_short_french_phrase_is_usable():
    assert usable("- Le livre.") == "Le livre"
    assert not any(map(usable, ["", "...", "oui, oui", "un deux trois quatre cinq", "le باب"]))


@pytest.fixture
def marian(tmp_path):
    """Taught two words, and saved in the layout of the OPUS models."""
    import sentencepiece
    import torch
    import transformers

    pairs = {"باب": "porte", "كتاب": "le livre"}
    with (tmp_path / "pieces.spm").open("wb") as file:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter([*pairs, *pairs.values()]),
            model_writer=file,
            model_type="char",
            minloglevel=2,
        )
    letters = ["</s>", "<unk>", "\u2581", *sorted(set("".join([*pairs, *pairs.values()]))), "<pad>"]
    (tmp_path / "pieces.json").write_text(json.dumps({x: i for i, x in enumerate(letters)}))
    files = [str(tmp_path / name) for name in ("pieces.spm", "pieces.spm", "pieces.json")]
    tokenizer, pad = transformers.MarianTokenizer(*files), len(letters) - 1
    sizes = {"layers": 1, "attention_heads": 2, "ffn_dim": 32}
    config = transformers.MarianConfig(
        vocab_size=len(letters),
        d_model=32,
        dropout=0.0,
        scale_embedding=True,
        pad_token_id=pad,
        decoder_start_token_id=pad,
        **{f"{side}_{name}": n for side in ("encoder", "decoder") for name, n in sizes.items()},
    )
    torch.manual_seed(0)
    model = transformers.MarianMTModel(config)
    batch = tokenizer([*pairs], text_target=[*pairs.values()], padding=True, return_tensors="pt")
    optimiser = torch.optim.Adam(model.parameters(), 1e-2)
    for _ in range(100):
        model(**batch).loss.backward()
        optimiser.step()
        optimiser.zero_grad()
    model.save_pretrained(tmp_path / "model")
    tokenizer.save_pretrained(tmp_path / "model")
    return str(tmp_path / "model")


def test_a_model_translates_each_distinct_word_once(marian, monkeypatch):
    translator, asked = Translator(marian, "cpu"), []
    generate = translator._generate
    monkeypatch.setattr(translator, "_generate", lambda w: asked.extend(w) or generate(w))
    for _ in range(2):
        (record,) = Switcher(translator, 1)([{"text": "باب في كتاب، باب"}])
        assert record["text"] == "porte في le livre، porte"
    assert asked == ["باب", "كتاب"]
