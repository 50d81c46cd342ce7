import time
from functools import cache

import emoji
import pytest
from camel_tools.utils import dediac, normalize
from camel_tools.utils.charmap import CharMapper
from hypothesis import given, settings
from hypothesis import strategies as st

from arabic_dialects.shared.text.clean import Cleaner, Cleaning
from arabic_dialects.shared.text.normalize import Normalizer, preset
from arabic_dialects.shared.text.rules import PRESETS, SCHEMES
from tests.tiny import TWEETS

PIECES = [
    *"اأويىةءله  @#_&;<>/:.1aeé\0\n",
    *"\u0654\u064e\u0651\u0640\u0301\u200d\u200f\ufe0f\u20e3\ufdd0",
]
PIECES += [
    "😂",
    "👍🏽",
    "ﻻ",
    "ﹰ",
    "ﷺ",
    "RT ",
    "http",
    "://",
    "www.",
    "amp;",
    "lt;",
    "&#x40;",
    "<b>",
    "…",
]
TEXT = st.lists(st.sampled_from(PIECES) | st.characters(codec="utf-8"), max_size=14).map("".join)
CLEANINGS = [
    Cleaning(),
    Cleaning("nadi"),
    Cleaning(hashtags="split"),
    Cleaning(hashtags="drop"),
    Cleaning(preserve=("urls", "emoji")),
    Cleaning(preserve=("mentions", "html")),
]
FOLDING = ["default", "nadi", "artst", "leaderboard"]
cleaner = cache(Cleaner)


def rewriter(kind):
    return preset(kind) if isinstance(kind, str) else cleaner(kind)


@pytest.mark.parametrize("kind", [*CLEANINGS, *FOLDING], ids=str)
@given(st.lists(TEXT, max_size=8))
def test_a_second_pass_changes_nothing(kind, texts):
    once = rewriter(kind)(texts)
    assert rewriter(kind)(once) == once


@pytest.mark.parametrize("kind", [*CLEANINGS, *PRESETS], ids=str)
@settings(max_examples=40)
@given(st.lists(TEXT, max_size=8))
def test_a_block_equals_its_texts_one_by_one(kind, texts):
    assert rewriter(kind)(texts) == [rewriter(kind)([text])[0] for text in texts]


CAMEL = {
    "unicode": normalize.normalize_unicode,
    "diacritics": dediac.dediac_ar,
    "alef": normalize.normalize_alef_ar,
    "alef-maksura": normalize.normalize_alef_maksura_ar,
    "teh-marbuta": normalize.normalize_teh_marbuta_ar,
}
ARABIC = [chr(c) for c in (*range(0x600, 0x700), *range(0xFB50, 0xFE00), *range(0xFE70, 0xFF00))]
SAMPLE = [*TWEETS, *ARABIC, *(f"ا{char}\u0651\u064e" for char in ARABIC), "".join(ARABIC)]


@pytest.mark.parametrize("rule", CAMEL)
def test_rules_equal_those_of_camel_tools(rule):
    assert Normalizer([rule])(SAMPLE) == list(map(CAMEL[rule], SAMPLE))


@pytest.mark.parametrize(("scheme", "name"), SCHEMES.items())
def test_transliteration_equals_that_of_camel_tools(scheme, name):
    there, back = map(CharMapper.builtin_mapper, (f"ar2{name}", f"{name}2ar"))
    latin = Normalizer([], target=scheme)(SAMPLE)
    assert latin == list(map(there, SAMPLE))
    assert Normalizer([], source=scheme)(latin) == list(map(back, latin))


def test_every_emoji_goes_or_stays_whole():
    texts = [f"يا {each} هلا" for each in emoji.EMOJI_DATA]
    assert set(cleaner(Cleaning())(texts)) == {"يا هلا"}
    assert cleaner(Cleaning(preserve=("emoji",)))(texts) == texts


@pytest.mark.parametrize(
    ("cleaning", "text", "expected"),
    [
        (Cleaning(), "شوف https://ar.wikipedia.org/wiki/مصر_القديمة هنا", "شوف هنا"),
        (Cleaning(), "https://t.co/Ab3صباح (www.a.com) https:/…", "صباح ( )"),
        (Cleaning(), "&amp;lt;br&amp;gt;هلا &notit; AT&T", "هلا &notit; AT&T"),
        (Cleaning(), "@\u200fsami @a@b هلا", "هلا"),
        (
            Cleaning(preserve=("urls",), hashtags="drop"),
            "@a #هلا http://m.com/@b#c",
            "http://m.com/@b#c",
        ),
        (Cleaning(preserve=("mentions",)), "RT @a: هلا 😂", "RT @a: هلا"),
        (Cleaning(hashtags="drop"), "#مَصر_الآن C# #1", "C# #1"),
    ],
)
def test_noise_at_its_edges(cleaning, text, expected):
    assert cleaner(cleaning)([text]) == [expected]


@pytest.mark.parametrize(
    "unit",
    [
        "<a ",
        "<",
        "@",
        "a@",
        "#1",
        "#_",
        "&amp;",
        "amp;",
        "RT ",
        " ",
        "و ",
        "e",
        "http://",
        "http://_",
        "www.",
        "\u0301\u0323",
        "😂\u200d",
    ],
)
def test_no_rule_is_slow_on_a_long_line(unit):
    """Quadratic work on a megabyte takes minutes, so the bound is no race against the machine."""
    text = "&" + unit * (2**20 // len(unit.encode())) + "x"
    for kind in [CLEANINGS[1], *CLEANINGS[3:], "nadi", "leaderboard", "abdul"]:
        start = time.process_time()
        rewriter(kind)([text])
        assert time.process_time() - start < 20
