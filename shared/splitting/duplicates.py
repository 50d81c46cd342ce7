"""Which texts are the same, exactly or but for spelling."""

from collections.abc import Iterable, Iterator
from functools import cache
from hashlib import blake2b
from itertools import chain

from ..records import Record
from ..text.normalize import Normalizer
from ..text.rules import PRESETS

_BATCH = 1024


@cache
def _folding() -> Normalizer:
    return Normalizer([*PRESETS["default"], "digits", "punctuation", "lower", "spaces", "repeats"])


def text_keys(texts: list[str]) -> list[str]:
    """Equal for texts that differ only in spelling, letter case, spacing or punctuation."""
    batches = (texts[start : start + _BATCH] for start in range(0, len(texts), _BATCH))
    folded = chain.from_iterable(map(_folding(), batches))
    return [key or text for key, text in zip(folded, texts, strict=True)]


def without_repeats(batches: Iterable[list[Record]], normalize: bool) -> Iterator[list[Record]]:
    """The first record of each text. Only a digest of each is remembered."""
    seen: set[bytes] = set()
    for batch in batches:
        texts = [record["text"] for record in batch]
        kept = []
        for record, key in zip(batch, text_keys(texts) if normalize else texts, strict=True):
            digest = blake2b(key.encode(errors="surrogatepass"), digest_size=15).digest()
            if digest not in seen:
                seen.add(digest)
                kept.append(record)
        yield kept
