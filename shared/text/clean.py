"""Take social-media noise out of text."""

import html
import html.entities
import re
import unicodedata
from dataclasses import dataclass
from functools import cache

from .charmap import SEPARATOR, CharMap, combines, join, settle, squeeze, to_block
from .letters import (
    ARABIC_LETTERS,
    compatible,
    composed,
    is_arabic,
    is_invisible,
    is_presentation_form,
)

# Each pattern starts with a literal, which `re` finds far faster than a class or a look-behind.
_URL_REST = r"[!#-(*-;=?-\\^-~]*+(?:(?<=[/=#_-])\w[\w/%=&#.-]*+)?(?:(?<=\w)\)(?=[\w/]))?…?"
_NOISE = {
    "html": (r"<(?:/?[A-Za-z][A-Za-z0-9:-]*+(?:\s[^<>\0]*+)?/?|!(?:--|[Dd][Oo][Cc])[^<>\0]*+)>",),
    "urls": (
        rf"http(?:s?://{_URL_REST}|s?:?/?…)",
        rf"H(?i:ttps?://){_URL_REST}",
        rf"www\.(?<![A-Za-z0-9@.]www\.)(?=[A-Za-z0-9]){_URL_REST}",
        rf"pic\.(?:twitter|x)\.com/{_URL_REST}",
    ),
    "mentions": (
        r"RT(?<![A-Za-z0-9_]RT)\s++@[A-Za-z0-9_]++:?",
        r"@(?<![A-Za-z0-9_]@)[A-Za-z0-9_]++(?:@[A-Za-z0-9_]++)*+",
    ),
}
_PATTERNS = {kind: [re.compile(each) for each in patterns] for kind, patterns in _NOISE.items()}
_ENTITY_PATTERN = r"&(?:amp;)*(#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,31});"
_ENTITY = re.compile(_ENTITY_PATTERN)
_KEYCAP_PATTERN = "[0-9#*]\ufe0f?\u20e3"
_KEYCAP = re.compile(_KEYCAP_PATTERN)
_HASHTAG = re.compile(r"#(?<![A-Za-z0-9]#)(?=[\d_]*+[^\W\d_])(\w[\w\u064b-\u065f\u0670\u200c]*+)")
_NOT_AN_ARABIC_TAG = re.compile(
    rf"#(?![{ARABIC_LETTERS}])|_(?![{ARABIC_LETTERS}])|_(?<![{ARABIC_LETTERS}\u064b-\u0652]_)"
)
_HELD = "\ufdd0"
"""A non-character, which stands in for preserved text while the rest is cleaned."""


@dataclass(frozen=True)
class Cleaning:
    preset: str = "default"
    preserve: tuple[str, ...] = ()
    hashtags: str = "keep"


class Cleaner:
    def __init__(self, cleaning: Cleaning = Cleaning()) -> None:
        self._arabic_only = cleaning.preset == "nadi"
        self._hashtags = cleaning.hashtags
        self._removed = _PATTERNS.keys() - cleaning.preserve
        self._held = _preserved(cleaning.preserve)
        # What may still be noise once its neighbours are gone, as in `&amp;lt;br&amp;gt;`.
        self._suspect = "@&<" + "#" * (self._arabic_only or self._hashtags != "keep")
        self._characters = CharMap(self._character, self._watched)

    def __call__(self, texts: list[str]) -> list[str]:
        if not texts:
            return []
        cleaned, watched = self._step(texts)
        settled = settle(self._step, [cleaned[i] for i in watched], composed)
        for i, text in zip(watched, settled, strict=True):
            cleaned[i] = text
        return cleaned

    def _step(self, texts: list[str]) -> tuple[list[str], list[int]]:
        block = join(texts).replace(_HELD, " ")
        if "html" in self._removed:
            block = self._remove("html", _ENTITY.sub(_unescape, block))
        block = self._remove("urls", block)
        held: list[str] = []
        if self._held:
            parts = self._held.split(block)
            block, held = _HELD.join(parts[::2]), parts[1::2]
        block = self._remove("mentions", block)
        if "\u20e3" in block:
            block = SEPARATOR.join(
                _KEYCAP.sub(" ", text) if "\u20e3" in text else text
                for text in block.split(SEPARATOR)
            )
        if self._hashtags != "keep":
            block = _HASHTAG.sub(" " if self._hashtags == "drop" else _split_hashtag, block)
        if self._arabic_only:
            block = _NOT_AN_ARABIC_TAG.sub(" ", block)
        codes, watched = self._characters(block)
        block = to_block(squeeze(codes))
        if held:
            parts[::2] = block.split(_HELD)
            block = "".join(parts)
        return block.split(SEPARATOR), watched

    def _remove(self, kind: str, block: str) -> str:
        return remove_noise(block, kind) if kind in self._removed else block

    def _character(self, char: str) -> str:
        if char == _HELD:
            return char
        if is_invisible(char):
            return ""
        if is_presentation_form(char) and compatible(char) != char:
            # The isolated forms of short vowels come with a space, which would split a word.
            return "".join(map(self._character, compatible(char).lstrip()))
        if self._arabic_only:
            return char if is_arabic(char) or char in "#_" else " "
        is_debris = unicodedata.category(char) in ("Cc", "Co") or char in "\ufffc\ufffd"
        return " " if char.isspace() or is_debris or (char > "~" and char in _emoji()) else char

    def _watched(self, char: str) -> bool:
        changes_words = is_invisible(char) or combines(char) or is_presentation_form(char)
        return changes_words or char in self._suspect


def remove_noise(block: str, *kinds: str) -> str:
    """Put a space in place of a block's `urls`, `mentions` or `html` tags."""
    for kind in kinds:
        for pattern in _PATTERNS[kind]:
            block = pattern.sub(" ", block)
    return block


@cache
def _emoji() -> frozenset[str]:
    from emoji import EMOJI_DATA

    return frozenset(char for char in "".join(EMOJI_DATA) if char > "~" and not is_invisible(char))


def _preserved(kinds: tuple[str, ...]) -> re.Pattern[str] | None:
    patterns = [pattern for kind in kinds for pattern in _NOISE.get(kind, ())]
    if "html" in kinds:
        patterns.append(_ENTITY_PATTERN.replace("(#", "(?:#"))
    if "emoji" in kinds:
        picture = _character_class(_emoji())
        patterns += [
            _KEYCAP_PATTERN,
            f"{picture}(?:\u200d?{picture}|[\ufe0f\U000e0020-\U000e007f])*+",
        ]
    return re.compile(f"({'|'.join(patterns)})") if patterns else None


def _character_class(chars: frozenset[str]) -> str:
    """As ranges: `re` tries characters beyond the basic plane one by one."""
    codes = set(map(ord, chars))
    starts = sorted(code for code in codes if code - 1 not in codes)
    stops = sorted(code for code in codes if code + 1 not in codes)
    ranges = "".join(f"{chr(a)}-{chr(b)}" for a, b in zip(starts, stops, strict=True))
    return f"(?=[^\0-\xa8\u0600-\u06ff])[{ranges}]"


def _unescape(match: re.Match[str]) -> str:
    entity = f"&{match[1]};"
    if match[1][0] != "#" and entity[1:] not in html.entities.html5:
        return entity
    return html.unescape(entity).replace(_HELD, " ")


def _split_hashtag(match: re.Match[str]) -> str:
    return " " + match[1].replace("_", " ")
