"""The `abdul` preset as steps of the tokenizers library, so that a saved model carries it."""

import string
import unicodedata
from collections.abc import Iterable, Mapping
from itertools import chain, groupby

from tokenizers import Regex, normalizers, pre_tokenizers
from tokenizers.normalizers import Normalizer, Replace

from ..errors import DataError
from ..text.letters import compatible
from ..text.normalize import fold_character
from ..text.rules import PRESETS
from ..text.scripts import KEPT_VOWEL, VOWELS, abdul_rule

CONTINUES = "\u2026"
"""Opens a piece inside a word. `##` can be two letters, while NFKC leaves no ellipsis in a text."""

_FULL_WIDTH = 0xFEE0
# Planes 2 to 13 hold only ideographs, and 15 and 16 are private.
_CHARACTERS = (range(0xD800), range(0xF900, 0x20000), range(0xE0000, 0xE0200))


def normalizer(table: Mapping[str, str]) -> Normalizer:
    """With an empty table, everything but the mapping: bare, lower-case letters in their script.

    It differs from the preset in one thing. A `#` or `%` of the raw text becomes full-width, to
    stay punctuation and apart from the letter that the table writes that way.
    """
    _check(table)
    bare = fold_character(PRESETS["abdul"])
    characters = list(map(chr, chain(*_CHARACTERS)))
    ligatures = [c for c in characters if compatible(c) != unicodedata.normalize("NFKC", c)]
    steps = [
        *(Replace(char, compatible(char)) for char in ligatures),
        normalizers.NFKC(),
        _replace((char for char in characters if not bare(char)), ""),
        normalizers.Lowercase(),
        normalizers.NFD(),
        Replace(Regex(r"[\x{300}-\x{36f}]"), ""),
        normalizers.NFC(),
    ]
    if table:
        steps += [Replace(sign, chr(ord(sign) + _FULL_WIDTH)) for sign in _signs(table)]
        steps += [
            Replace(Regex(rf"(?<!\S)[{VOWELS}]+(?!\S)"), KEPT_VOWEL),
            _replace(VOWELS, ""),
        ]
        letters = {**table, KEPT_VOWEL: "a"}
        by_output = groupby(sorted(letters, key=letters.__getitem__), letters.__getitem__)
        steps += [_replace(chars, output) for output, chars in by_output]
    return normalizers.Sequence(steps)


def pre_tokenizer(table: Mapping[str, str]) -> pre_tokenizers.PreTokenizer:
    """BERT's words, but the table's signs are letters, and an emoji cannot make a word unknown."""
    letter = "|".join([r"[^\s\p{P}\p{S}\p{Han}]", *map(_any_of, _signs(table))])
    return pre_tokenizers.Split(Regex(rf"(?:{letter})+|\S"), "removed", invert=True)


def _signs(table: Mapping[str, str]) -> list[str]:
    """The punctuation marks that stand for letters."""
    written = {sign for char, output in table.items() if char.isalpha() for sign in output}
    return sorted(written & set(string.punctuation))


def _check(table: Mapping[str, str]) -> None:
    """The steps run in turn, so none may see what an earlier one wrote or removed."""
    french = abdul_rule({})
    for char, output in table.items():
        if char.isascii() or french(char) != char:
            raise DataError(f"the map changes {char}, but Latin text has a rule of its own")
        if again := [each for each in output if table.get(each, each) != each]:
            raise DataError(f"the map writes {again[0]} for {char}, and then changes {again[0]}")


def _replace(chars: Iterable[str], output: str) -> Normalizer:
    return Replace(Regex(_any_of(chars)), output)


def _any_of(chars: Iterable[str]) -> str:
    codes = enumerate(sorted(map(ord, chars)))
    runs = ([code for _, code in run] for _, run in groupby(codes, lambda each: each[1] - each[0]))
    spans = ("-".join(rf"\x{{{code:x}}}" for code in sorted({run[0], run[-1]})) for run in runs)
    return f"[{''.join(spans)}]"
