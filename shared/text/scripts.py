"""Letter-for-letter changes of script: camel_tools' transliterations and the ABDUL mapping."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence

from ..errors import DataError
from .rules import SCHEMES

# The paper fixes 17 letters and publishes no table; the rest are ours, by the same merging of
# sounds. Each output is followed by the code points, from U+0600, of the letters that give it.
_ABDUL = """
    a 27 22 23 25 49 71 | b 28 7e | t 2a 2b 37 | j 2c 98 | 7 2d | x 2e | d 2f 30 36 38 | r 31
    z 32 | s 33 35 | % 34 86 | 3 39 | g 3a | f 41 a2 | q 42 a7 a8 ad af 163 | k 43 a9 | l 44
    m 45 | n 46 | h 47 be c1 | w 48 | y 4a cc | # 21 24 26 29 c3 | v a4 a5
"""
ABDUL = {
    chr(0x600 + int(offset, 16)): output
    for output, *offsets in map(str.split, re.split(r"[|\n]", _ABDUL.strip()))
    for offset in offsets
}
VOWELS = "aeiouœæ"
_LATIN = [chr(code) for code in (*range(0x41, 0x250), *range(0x1E00, 0x1F00))]
KEPT_VOWEL = "\ufdd0"
_ACCENT = re.compile("[\u0300-\u036f]")
_NOT_FRENCH = re.compile(r"[a-z][#%37]|[%37][a-z]|(?:[a-z][^a-z]*+){24}")


def transliteration(scheme: str, *, to_arabic: bool) -> Callable[[str], str]:
    from camel_tools.utils.charmap import CharMapper

    name = f"{SCHEMES[scheme]}2ar" if to_arabic else f"ar2{SCHEMES[scheme]}"
    rule: Callable[[str], str] = CharMapper.builtin_mapper(name).map_string
    return rule


def _unaccented(char: str) -> str:
    return unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFD", char.lower())))


def abdul_rule(table: Mapping[str, str]) -> Callable[[str], str]:
    """Arabic by the table, French without its vowels. One pass, so neither is mapped twice."""
    whole = {KEPT_VOWEL: "a", **table}
    return lambda char: whole[char] if char in whole else _unaccented(char).strip(VOWELS)


def vowel_word_keeper() -> Callable[[str], str]:
    """Marks words of vowels alone (à, eau, où), which become `a` where they would vanish."""
    vowels = "".join(c for c in _LATIN if c.isalpha() and not _unaccented(c).strip(VOWELS))
    word = re.compile(rf"[{vowels}](?<![^\s\0].)[{vowels}]*+(?![^\s\0])")
    return lambda block: word.sub(KEPT_VOWEL, block)


def mapped_text_test(normalize: Callable[[str], str]) -> Callable[[Sequence[str]], bool] | None:
    """For a tokenizer's normaliser that holds the ABDUL mapping, a test of whether a batch
    of texts has been through it already. A second pass would read `al7ya#` as French.

    Such a batch holds nothing else that would change, and is too long or too odd to be French.
    """
    if normalize("be") != "b":
        return None
    outputs = set(normalize(" ".join(ABDUL)))

    def is_mapped(texts: Sequence[str]) -> bool:
        block = " ".join(texts)
        others = (f"b{char}" for char in set(block) - outputs)
        return all(normalize(each) == each for each in others) and bool(_NOT_FRENCH.search(block))

    return is_mapped


def parse_map(lines: Iterable[str], name: str) -> dict[str, str]:
    """Tab-separated rows of a character and its output, or columns headed `char` and `output`."""
    table: dict[str, str] = {}
    source, target = 0, 1
    for number, line in enumerate(lines, 1):
        cells = line.split("\t")
        header = [cell.strip().lower() for cell in cells]
        if not table and "char" in header and "output" in header:
            source, target = header.index("char"), header.index("output")
        elif line.strip():
            if len(cells) <= max(source, target) or len(cells[source]) != 1 or "\0" in line:
                raise DataError(f"{name}:{number}: expected one character, a tab and its output")
            if table.setdefault(cells[source], cells[target]) != cells[target]:
                raise DataError(f"{name}:{number}: {cells[source]} already has another output")
    if not table:
        raise DataError(f"{name}: the map is empty")
    return table
