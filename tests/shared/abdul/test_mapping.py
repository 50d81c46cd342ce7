import pytest
from hypothesis import given
from hypothesis import strategies as st

from arabic_dialects.shared.abdul.mapping import normalizer, pre_tokenizer
from arabic_dialects.shared.errors import DataError
from arabic_dialects.shared.text.normalize import Normalizer, preset
from arabic_dialects.shared.text.rules import PRESETS
from arabic_dialects.shared.text.scripts import ABDUL, mapped_text_test
from tests.tiny import TWEETS

NORMALIZE = normalizer(ABDUL).normalize_str
BLOCKS = [range(0x20, 0x500), range(0x600, 0x700), range(0x750, 0x780), range(0x1E00, 0x1F00)]
BLOCKS += [
    range(0x2000, 0x2070),
    range(0xFB50, 0xFDF0),
    range(0xFDF0, 0xFDFE),
    range(0xFE70, 0xFF5F),
]


def as_the_preset_writes(text):
    return NORMALIZE(text).replace("＃", "#").replace("％", "%")


def words(text, table=ABDUL):
    mapped = NORMALIZE(text) if table is ABDUL else normalizer(table).normalize_str(text)
    return [word for word, _ in pre_tokenizer(table).pre_tokenize_str(mapped)]


def test_equals_the_preset_on_tweets_and_on_every_character():
    texts = TWEETS + [f"b{chr(code)}b {chr(code)}" for block in BLOCKS for code in block]
    assert list(map(as_the_preset_writes, texts)) == preset("abdul")(texts)


@given(st.text("اأوؤيئةشءب\u064e\u0651\u0654\u0640\u200f\u0301ﻻ aeàÉœÇyb#%3'\t", max_size=12))
def test_equals_the_preset_on_mixtures(text):
    assert [as_the_preset_writes(text)] == preset("abdul")([text])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("الحَياةُ البشرية", ["al7ya#", "alb%ry#"]),
        ("#الجزائر 50%", ["＃", "aljza#r", "50", "％"]),
        ("ؤ ش # %", ["#", "%", "＃", "％"]),
        ("où est l'école", ["a", "st", "l", "'", "cl"]),
        ("الtable، رائع😂", ["altbl", "،", "ra#3", "😂"]),
    ],
)
def test_words(text, expected):
    assert words(text) == expected


def test_the_control_keeps_letters_and_vowels():
    assert words("مَسْؤول École 50%", {}) == ["مسؤول", "ecole", "50", "%"]


def test_another_table_brings_its_own_signs():
    table = {"ش": "$", "ا": "A", "ي": "ee"}
    assert words("شاي 5$ 5%", table) == ["$Aee", "5", "＄", "5", "%"]
    assert Normalizer(PRESETS["abdul"], target="abdul", table=table)(["شاي"]) == ["$Aee"]


@pytest.mark.parametrize("table", [{"a": "b"}, {"أ": "ا", "ا": "a"}])
def test_a_table_that_would_map_twice_is_refused(table):
    with pytest.raises(DataError, match="the map"):
        normalizer(table)


def test_mapped_text_is_told_from_raw():
    is_mapped = mapped_text_test(NORMALIZE)
    assert is_mapped(preset("abdul")(TWEETS))
    assert is_mapped(["al7ya#"])
    for raw in (TWEETS, ["pas mal"], ["50%"], ["la", "vie"], ["al7ya#", "الحياة"]):
        assert not is_mapped(raw)
    assert mapped_text_test(normalizer({}).normalize_str) is None
