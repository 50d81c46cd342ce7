"""Letter-for-letter changes of script: camel_tools' transliterations and the ABDUL mapping."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping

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
_VOWELS = "aeiouœæ"
_LATIN = [chr(code) for code in (*range(0x41, 0x250), *range(0x1E00, 0x1F00))]
_KEPT_VOWEL = "\ufdd0"


def transliteration(scheme: str, *, to_arabic: bool) -> Callable[[str], str]:
    from camel_tools.utils.charmap import CharMapper

    name = f"{SCHEMES[scheme]}2ar" if to_arabic else f"ar2{SCHEMES[scheme]}"
    rule: Callable[[str], str] = CharMapper.builtin_mapper(name).map_string
    return rule


def _unaccented(char: str) -> str:
    parts = unicodedata.normalize("NFD", char.lower())
    return "".join(part for part in parts if not unicodedata.combining(part))


def abdul_rule(table: Mapping[str, str]) -> Callable[[str], str]:
    """Arabic by the table, French without its vowels. One pass, so neither is mapped twice."""
    french = {char: _unaccented(char).strip(_VOWELS) for char in _LATIN if char.isalpha()}
    whole = {**french, _KEPT_VOWEL: "a", **table}
    return lambda char: whole.get(char, char)


def vowel_word_keeper() -> Callable[[str], str]:
    """Marks words of vowels alone (à, eau, où), which become `a` where they would vanish."""
    vowels = "".join(c for c in _LATIN if c.isalpha() and not _unaccented(c).strip(_VOWELS))
    word = re.compile(rf"[{vowels}](?<![^\s\0].)[{vowels}]*+(?![^\s\0])")
    return lambda block: word.sub(_KEPT_VOWEL, block)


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
