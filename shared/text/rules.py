"""The spelling rules and their presets, as tables. Rules apply in the order given here."""

import string
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass

from .letters import compatible, is_arabic, is_invisible


@dataclass(frozen=True)
class Rule:
    help: str
    character: Callable[[str], str] | None = None
    """What one character becomes; None for the rules that the engine applies to whole words."""


def _fold(*groups: str) -> Callable[[str], str]:
    """Each group's characters become its first."""
    table = {char: group[0] for group in groups for char in group[1:]}
    return lambda char: table.get(char, char)


def _delete(test: Callable[[str], bool], leaving: str = "") -> Callable[[str], str]:
    return lambda char: leaving if test(char) else char


def _is_punctuation(char: str) -> bool:
    return unicodedata.category(char)[0] == "P" or char in string.punctuation


def _is_decoration(char: str) -> bool:
    quranic = is_arabic(char) and (unicodedata.category(char) == "Mn" or char in "\u06e5\u06e6")
    return (quranic and char not in _DIACRITICS) or "\u0300" <= char <= "\u036f"


def _digit(char: str) -> str:
    return str(int(char)) if "\u0660" <= char <= "\u06f9" and char.isdecimal() else char


_HARAKAT = "\u064b\u064c\u064d\u064e\u064f\u0650\u0651\u0652"
_DIACRITICS = _HARAKAT + "\u0670"
_ALEF, _WAW, _YEH, _HEH = "\u0627", "\u0648", "\u064a", "\u0647"
_HAMZATED_ALEFS = "\u0622\u0623\u0625"
_SEATS = _fold(_WAW + "\u0624", _YEH + "\u0626")

RULES = {
    "unicode": Rule("Unicode NFKC: presentation forms and ligatures become letters.", compatible),
    "invisible": Rule("Delete direction marks and joiners.", _delete(is_invisible)),
    "diacritics": Rule(
        "Delete short vowels, shadda, sukun and dagger alef.", _delete(_DIACRITICS.__contains__)
    ),
    "harakat": Rule("The same, but keep dagger alef.", _delete(_HARAKAT.__contains__)),
    "marks": Rule("Delete Quranic and decorative marks.", _delete(_is_decoration)),
    "tatweel": Rule("Delete the stretching stroke.", _delete("\u0640".__eq__)),
    "persian": Rule(
        "Persian and Urdu forms of yeh, kaf, heh and teh marbuta become Arabic.",
        _fold(
            _YEH + "\u06cc\u06d2",
            "\u0626\u06d3",
            "\u0643\u06a9\u06aa",
            _HEH + "\u06be\u06c0\u06c1\u06c2\u06d5",
            "\u0629\u06c3",
        ),
    ),
    "alef": Rule(
        "Alef with hamza, madda or wasla becomes bare.", _fold(_ALEF + _HAMZATED_ALEFS + "\u0671")
    ),
    "alef-hamza": Rule("The same, but keep alef wasla.", _fold(_ALEF + _HAMZATED_ALEFS)),
    "alef-maksura": Rule("Alef maksura becomes yeh.", _fold(_YEH + "\u0649")),
    "teh-marbuta": Rule("Teh marbuta becomes heh.", _fold(_HEH + "\u0629")),
    "hamza": Rule(
        "Hamza on waw or yeh becomes that letter; a lone hamza goes.",
        lambda char: "" if char == "\u0621" else _SEATS(char),
    ),
    "peh-veh": Rule("Peh becomes beh and veh becomes feh.", _fold("\u0628\u067e", "\u0641\u06a4")),
    "digits": Rule("Arabic-Indic digits become ASCII.", _digit),
    "punctuation": Rule("Punctuation becomes a space.", _delete(_is_punctuation, leaving=" ")),
    "artst-punctuation": Rule(
        "Delete punctuation except @ and %.",
        _delete(lambda char: _is_punctuation(char) and char not in "@%"),
    ),
    "basic-punctuation": Rule(
        "Delete ASCII punctuation and the Arabic comma, semicolon and question mark.",
        _delete((string.punctuation + "\u060c\u061b\u061f").__contains__),
    ),
    "lower": Rule("Lower-case Latin letters.", str.lower),
    "spaces": Rule("Leave single spaces between words.", _delete(str.isspace, leaving=" ")),
    "waw": Rule("Join a lone waw to the next word."),
    "repeats": Rule("Cut a run of one Arabic letter to two."),
}

_BARE = ("unicode", "invisible", "diacritics", "marks", "tatweel")
PRESETS = {
    "default": (*_BARE, "persian", "alef", "alef-maksura", "teh-marbuta"),
    "nadi": (*_BARE, "persian", "alef", "alef-maksura", "punctuation", "spaces", "repeats"),
    "artst": (
        *("diacritics", "alef-hamza", "alef-maksura", "teh-marbuta"),
        *("digits", "artst-punctuation", "lower", "spaces"),
    ),
    "leaderboard": (
        *("harakat", "alef-hamza", "hamza", "peh-veh"),
        *("digits", "basic-punctuation", "spaces", "waw"),
    ),
    "abdul": _BARE,
    "buckwalter": (),
    "none": (),
}
SCHEMES = {"buckwalter": "bw", "safebw": "safebw", "xmlbw": "xmlbw", "hsb": "hsb"}
"""Transliteration schemes, with camel_tools' name for each."""
