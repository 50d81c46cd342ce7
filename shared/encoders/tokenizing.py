"""Texts or lists of words as token ids, cut into windows that fit the model."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from itertools import chain, pairwise
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray
from tokenizers import Tokenizer as Backend

from .. import __version__
from ..errors import DataError
from ..hub import ModelFiles, cache_folder
from ..records.atomic import atomic_path
from ..text.scripts import mapped_text_test
from .loading import load_tokenizer

Ints = NDArray[np.int64]
Text = str | Sequence[str]
"""Running text, or words that are already split."""


@dataclass(frozen=True)
class Windows:
    """The tokens of many windows, end to end, special tokens included."""

    ids: Ints
    words: Ints
    """Each token's word, counted through all texts; -1 for special tokens and in running text."""
    lengths: Ints
    texts: Ints
    """Each window's text."""


class Tokenizer:
    """What transformers' own tokenizer gives, importing transformers only on first use."""

    _backend: Any

    def __init__(self, files: ModelFiles) -> None:
        name = f"{files.revision}-{__version__}-{version('transformers')}"
        cached = cache_folder() / "tokenizers" / name
        try:
            settings, _, serialized = cached.read_bytes().partition(b"\n")
            self._settings, self._backend = orjson.loads(settings), Backend.from_buffer(serialized)
        except (OSError, ValueError):
            self._original = load_tokenizer(files)
            self._settings = _describe(self._original)
            self._backend = getattr(self._original, "backend_tokenizer", None)
            if self._backend is not None:
                self._backend.no_truncation()
                self._backend.no_padding()
                with suppress(OSError, DataError):  # A read-only home costs only time.
                    cached.parent.mkdir(parents=True, exist_ok=True)
                    with atomic_path(cached) as path:
                        serialized = self._backend.to_str().encode()
                        path.write_bytes(orjson.dumps(self._settings) + b"\n" + serialized)

    @property
    def limit(self) -> int:
        """The longest input that the tokenizer's own settings allow, often absurdly large."""
        return int(self._settings["limit"])

    @property
    def unknown(self) -> int:
        return int(self._settings["unknown"])

    @property
    def backend(self) -> Any:
        """The tokenizers library's object; None for the few tokenizers written in Python."""
        return self._backend

    def windows(self, texts: Sequence[Text], size: int) -> Windows:
        """Cover every text with windows of at most `size` tokens. All texts are of one kind."""
        before, after = self._settings["before"], self._settings["after"]
        room = size - len(before) - len(after)
        encoded = self._encode(texts)
        ids: list[int] = []
        if isinstance(texts[0], str) and max(len(own) for own, _ in encoded) <= room:
            # The usual case, which has to keep up with a GPU.
            for own, _ in encoded:
                ids += before + own + after
            sizes = np.array([len(own) for own, _ in encoded]) + size - room
            return Windows(np.array(ids), np.full(len(ids), -1), sizes, np.arange(len(texts)))
        words: list[int] = []
        lengths, owners, first_word = [], [], 0
        for number, (own, own_words) in enumerate(encoded):
            for start, stop in pairwise(_cuts(len(own), own_words, room)):
                ids += before + own[start:stop] + after
                inner = [first_word + w for w in own_words[start:stop]] or [-1] * (stop - start)
                words += [-1] * len(before) + inner + [-1] * len(after)
                lengths.append(len(before) + stop - start + len(after))
                owners.append(number)
            first_word += own_words[-1] + 1 if own_words else 0
        return Windows(*(np.array(each, dtype=np.int64) for each in (ids, words, lengths, owners)))

    def _encode(self, texts: Sequence[Text]) -> list[tuple[list[int], list[int]]]:
        unknown = [self.unknown]
        if isinstance(texts[0], str):
            bare = not (self._settings["before"] or self._settings["after"])
            return [(ids or unknown * bare, []) for ids in self.ids(list(map(str, texts)))]
        # Each word is cut by itself, and one that the tokenizer would drop becomes its unknown
        # token, so that no later word can shift.
        distinct = list(dict.fromkeys(chain.from_iterable(texts)))
        cut = self.ids([self._settings["word_start"] + word for word in distinct])
        pieces = {word: ids or unknown for word, ids in zip(distinct, cut, strict=True)}
        return [
            (
                [piece for word in words for piece in pieces[word]],
                [number for number, word in enumerate(words) for _ in pieces[word]],
            )
            for words in texts
        ]

    def ids(self, texts: list[str]) -> list[list[int]]:
        """Each text's own tokens. A mapping that the texts have been through is not repeated."""
        if self._backend is None:
            return list(self._original(texts, add_special_tokens=False)["input_ids"])
        backend = self._verbatim if self._is_mapped and self._is_mapped(texts) else self._backend
        return [e.ids for e in backend.encode_batch_fast(texts, add_special_tokens=False)]

    @cached_property
    def _is_mapped(self) -> Callable[[Sequence[str]], bool] | None:
        normalizer = self._backend.normalizer
        return mapped_text_test(normalizer.normalize_str) if normalizer else None

    @cached_property
    def _verbatim(self) -> Any:
        backend = Backend.from_str(self._backend.to_str())
        backend.normalizer = None
        return backend


def _describe(tokenizer: Any) -> dict[str, Any]:
    sample = "\u0627 a"
    whole, inner = tokenizer.encode(sample), tokenizer.encode(sample, add_special_tokens=False)
    start = next(i for i in range(len(whole) + 1) if whole[i : i + len(inner)] == inner)
    splitter = repr(getattr(getattr(tokenizer, "backend_tokenizer", None), "pre_tokenizer", ""))
    return {
        "before": whole[:start],
        "after": whole[start + len(inner) :],
        "unknown": tokenizer.unk_token_id or 0,
        "limit": min(tokenizer.model_max_length, 1 << 30),
        # Byte-level vocabularies spell a word with the space before it.
        "word_start": " " * ("ByteLevel" in splitter),
    }


def _cuts(length: int, words: list[int], room: int) -> list[int]:
    """Edges of windows of about equal size, between words where these are known."""
    cuts = [0]
    while (left := length - cuts[-1]) > room:
        cut = even = cuts[-1] - (-left // -(-left // room))
        while words and cut > cuts[-1] and words[cut] == words[cut - 1]:
            cut -= 1
        cuts.append(cut if cut > cuts[-1] else even)
    return [*cuts, length]
