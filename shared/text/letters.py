"""Classes of characters that cleaning and normalising both need."""

import unicodedata

ARABIC_LETTERS = (
    "\u0620-\u063f\u0641-\u064a\u066e\u066f\u0671-\u06d3\u06d5\u0750-\u077f\u08a0-\u08c8"
)
"""The inside of a regex class."""

# NFKC spells the first with a Persian yeh and leaves the second whole; we follow camel_tools.
_LIGATURES = {"\ufdfc": "ريال", "\ufdfd": "بسم الله الرحمن الرحيم"}
_VISIBLE_FORMATS = "\u0600\u0601\u0602\u0603\u0604\u0605\u06dd"


def compatible(text: str) -> str:
    """Unicode's NFKC."""
    for ligature, words in _LIGATURES.items():
        text = text.replace(ligature, words)
    return unicodedata.normalize("NFKC", text)


def composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def is_presentation_form(char: str) -> bool:
    return "\ufb50" <= char <= "\ufdff" or "\ufe70" <= char <= "\ufefc"


def is_invisible(char: str) -> bool:
    """Direction marks, joiners, soft hyphens and variation selectors."""
    if unicodedata.category(char) == "Cf":
        return char not in _VISIBLE_FORMATS
    return "\ufe00" <= char <= "\ufe0f" or char == "\u034f"


def is_arabic(char: str) -> bool:
    """A letter or mark of the Arabic script."""
    in_block = "\u0600" <= char <= "\u06ff" or "\u0750" <= char <= "\u077f"
    return (in_block or "\u08a0" <= char <= "\u08ff") and unicodedata.category(char)[0] in "LM"
