"""Synthetic code-switching: put a share of each sentence's content words into French."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random

from ..records import Record
from ..records.fields import rewrite_text
from ..text.normalize import preset
from .content import content_positions

Translate = Callable[[list[str]], Sequence[str | None]]
"""A translation for each word, or None."""

_MARKS = "\u064b-\u065f\u0670"
_CORE = re.compile(rf"[^\W_](?:.*(?:[^\W_]|[{_MARKS}]))?")
_SPACES = re.compile(r"(\s+)")
_LINKED = ("#", "@")


@dataclass
class _Sentence:
    record: Record
    parts: list[str]
    """Its tokens, or its words and the spaces between them."""
    candidates: list[tuple[int, str]]
    """The place and bare word of each content word not yet tried, in random order."""
    wanted: int


@dataclass
class Switcher:
    """What happens to a record depends on the seed, its id and its words, and on no other."""

    translate: Translate
    rate: float = 0.25
    seed: int = 0
    content_words: int = 0
    switched: int = 0

    @property
    def falls_short(self) -> bool:
        """Whether the rate was missed by more than chance explains, for want of translations."""
        expected = self.rate * self.content_words
        return bool(self.switched < 0.8 * expected - 3 * expected**0.5)

    def __call__(self, records: list[Record]) -> list[Record]:
        sentences = [self._plan(record) for record in records]
        originals = [list(sentence.parts) for sentence in sentences]
        # A word with no translation gives its turn to the next, so that the rate still holds.
        while turns := [(each, *turn) for each in sentences for turn in _take(each)]:
            translations = self.translate([word for _, _, word in turns])
            for (sentence, place, word), french in zip(turns, translations, strict=True):
                if french:
                    sentence.parts[place] = sentence.parts[place].replace(word, french, 1)
                    sentence.wanted -= 1
                    self.switched += 1
        changed = [s for s, before in zip(sentences, originals, strict=True) if s.parts != before]
        for sentence in changed:
            if _has_tokens(sentence.record):
                sentence.record.update(text=" ".join(sentence.parts), tokens=sentence.parts)
            else:
                sentence.record["text"] = "".join(sentence.parts)
        # This splits a translation of several words, and repeats or continues its tag.
        rewrite_text([sentence.record for sentence in changed], list)
        return records

    def _plan(self, record: Record) -> _Sentence:
        worded = _has_tokens(record)
        parts = list(record["tokens"]) if worded else _SPACES.split(record["text"])
        tags = record.get("tags") or record.get("pred_tags") if worded else None
        words = [_bare(part) for part in parts]
        places = content_positions(preset("default")(words), tags and list(map(str, tags)))
        random = Random(f"{self.seed} {record.get('id')} {words}")
        random.shuffle(places)
        self.content_words += len(places)
        wanted = int(self.rate * len(places) + random.random())
        return _Sentence(record, parts, [(place, words[place]) for place in places], wanted)


def _has_tokens(record: Record) -> bool:
    return isinstance(record.get("tokens"), list)


def _bare(part: str) -> str:
    """The word without the punctuation around it. Hashtags and mentions count as none."""
    core = None if part.startswith(_LINKED) else _CORE.search(part)
    return core[0] if core else ""


def _take(sentence: _Sentence) -> list[tuple[int, str]]:
    taken = sentence.candidates[: sentence.wanted]
    del sentence.candidates[: sentence.wanted]
    return taken
