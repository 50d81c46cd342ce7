"""Fold spelling by a set of rules, and change script."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from functools import cache

from .charmap import (
    SEPARATOR,
    CharMap,
    combines,
    join,
    limit_repeats,
    settle,
    squeeze,
    to_block,
    to_codes,
)
from .letters import compatible
from .rules import PRESETS, RULES
from .scripts import ABDUL, abdul_rule, transliteration, vowel_word_keeper

_LONE_WAW = re.compile("\u0648(?<![^\\s\0]\u0648) +(?=[^\\s\0])")


def fold_character(rules: Iterable[str]) -> Callable[[str], str]:
    """What one character becomes under these rules, applied in the table's order."""
    chosen = set(rules)
    steps = [rule.character for name, rule in RULES.items() if name in chosen and rule.character]

    def fold(text: str) -> str:
        for step in steps:
            text = "".join(map(step, text))
        return text

    return fold


class Normalizer:
    """`source` names the scheme that the text is in; `target` a scheme, or `abdul`, to write.

    `table` replaces ABDUL's Arabic letters, or without that target is a last mapping of its own.
    """

    def __init__(
        self,
        rules: Iterable[str],
        source: str | None = None,
        target: str | None = None,
        table: Mapping[str, str] | None = None,
    ) -> None:
        self._rules = frozenset(rules)
        self._fold = fold_character(self._rules)
        self._characters = CharMap(self._fold, self._needs_context)
        self._before = [_mapper(transliteration(source, to_arabic=True))] if source else []
        self._after = []
        if target == "abdul":
            self._after = [vowel_word_keeper(), _mapper(abdul_rule(table or ABDUL))]
        elif target:
            self._after = [_mapper(transliteration(target, to_arabic=False))]
        if table and target != "abdul":
            self._after.insert(0, _mapper(lambda char: table.get(char, char)))

    def __call__(self, texts: list[str]) -> list[str]:
        if not texts:
            return []
        texts = _through(self._before, texts)
        if self._rules:
            folded, watched = self._step(texts)
            settled = settle(self._step, [texts[i] for i in watched], compatible)
            for i, text in zip(watched, settled, strict=True):
                folded[i] = text
            texts = folded
        return _through(self._after, texts)

    def _step(self, texts: list[str]) -> tuple[list[str], list[int]]:
        codes, watched = self._characters(join(texts))
        if "spaces" in self._rules:
            codes = squeeze(codes)
        if "waw" in self._rules:
            codes = to_codes(_LONE_WAW.sub("\u0648", to_block(codes)))
        if "repeats" in self._rules:
            codes = limit_repeats(codes, 2)
        return to_block(codes).split(SEPARATOR), watched

    def _needs_context(self, char: str) -> bool:
        """NFKC merges a mark into its letter, and puts the marks that remain in order."""
        if "unicode" not in self._rules:
            return False
        folded = self._fold(char)
        merges = any(map(combines, compatible(char) + folded))
        return merges or any(map(unicodedata.combining, folded))


def _mapper(rule: Callable[[str], str]) -> Callable[[str], str]:
    characters = CharMap(rule)
    return lambda block: to_block(characters(block)[0])


def _through(steps: list[Callable[[str], str]], texts: list[str]) -> list[str]:
    if not steps:
        return texts
    block = join(texts)
    for step in steps:
        block = step(block)
    return block.split(SEPARATOR)


def preset_target(name: str) -> str | None:
    return name if name in ("abdul", "buckwalter") else None


@cache
def preset(name: str) -> Normalizer:
    return Normalizer(PRESETS[name], target=preset_target(name))
