"""A corpus of any size as files of token ids, read back as sequences with no padding."""

import hashlib
import zlib
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..encoders.tokenizing import Ints
from ..errors import DataError
from ..progress import Advance
from ..records import Record
from ..records.atomic import atomic_path, file_version
from ..records.fields import split_name
from ..records.source import Source
from .workspace import Workspace, digest

Tokens = NDArray[np.unsignedinteger[Any]]

_PARTS = ("train", "dev")
_MOST_HELD_OUT = 1 << 19  # Tokens enough for a loss good to two decimals.
_FEWEST_TOKENS = 20
_CHUNK = 1 << 24


@dataclass(frozen=True)
class Corpus:
    """Texts end to end, each closed by the separator."""

    train: Tokens
    held_out: Tokens
    digest: str

    def counts(self, size: int) -> Ints:
        """How often each token of the vocabulary occurs in the training text."""
        counts = np.zeros(size, np.int64)
        for start in range(0, len(self.train), _CHUNK):
            counts += np.bincount(self.train[start : start + _CHUNK], minlength=size)
        return counts


@dataclass(frozen=True)
class Blocks:
    """`tokens` in equal pieces. The last reaches back, so that none is short and none is lost."""

    tokens: Tokens
    size: int

    def __len__(self) -> int:
        return -(-len(self.tokens) // self.size)

    def __getitem__(self, number: int) -> Ints:
        stop = min((range(len(self))[number] + 1) * self.size, len(self.tokens))
        return self.tokens[max(0, stop - self.size) : stop].astype(np.int64)


@dataclass(frozen=True)
class Packer:
    encode: Callable[[list[str]], list[list[int]]]
    separator: int
    size: int
    """Of the vocabulary."""
    held_out: float

    def corpus(
        self,
        batches: Iterable[list[Record]],
        key: str | None,
        workspace: Workspace,
        advance: Advance,
    ) -> Corpus:
        """Tokenise into the workspace, unless that is done for the same `key`."""
        folder = workspace.folder
        content = workspace.once("corpus", key, lambda: self._write(batches, folder, advance))
        train, dev = (self._open(folder / f"{part}.tokens") for part in _PARTS)
        return _checked(train, dev, content)

    @property
    def _dtype(self) -> np.dtype[Any]:
        return np.min_scalar_type(self.size)

    def _write(self, batches: Iterable[list[Record]], folder: Path, advance: Advance) -> str:
        hashes, held = {part: hashlib.sha256() for part in _PARTS}, 0
        with ExitStack() as stack:
            paths = {p: stack.enter_context(atomic_path(folder / f"{p}.tokens")) for p in _PARTS}
            files = {part: stack.enter_context(path.open("wb")) for part, path in paths.items()}
            for records in batches:
                rows: dict[str, list[list[int]]] = {part: [] for part in _PARTS}
                encoded = self.encode([record["text"] for record in records])
                for record, ids in zip(records, encoded, strict=True):
                    part = split_name(record.get("split")) or self._draw(record["text"], held)
                    held += len(ids) * (part == "dev")
                    if ids and part != "test":
                        rows[part].append([*ids, self.separator])
                for part, each in rows.items():
                    data = np.fromiter(chain.from_iterable(each), self._dtype).tobytes()
                    files[part].write(data)
                    hashes[part].update(data)
                advance(len(records))
        return digest(each.hexdigest() for each in hashes.values())

    def _draw(self, text: str, held: int) -> str:
        """By the text itself, so that its copies go with it and every model holds out the same."""
        lot = zlib.crc32(text.encode(errors="replace")) / 2**32
        return "dev" if lot < self.held_out and held < _MOST_HELD_OUT else "train"

    def _open(self, path: Path) -> Tokens:
        return np.memmap(path, self._dtype, "r") if path.stat().st_size else np.empty(0, np.uint8)


def source_key(source: Source, *facts: object) -> str | None:
    """None for a pipe, which may bring anything, and where bad records must be counted again."""
    paths = [Path(path) for path in source.paths]
    if "-" in source.paths or source.reading.skip_bad or not all(map(Path.is_file, paths)):
        return None
    return digest([list(map(file_version, paths)), repr(source.reading), *facts])


def _checked(train: Tokens, dev: Tokens, content: str) -> Corpus:
    if not len(train):
        raise DataError("the corpus is empty: no text to train on")
    if len(train) < _FEWEST_TOKENS:
        raise DataError(f"the corpus is too small: {len(train)} tokens to train on")
    if len(dev):
        return Corpus(train, dev, content)
    cut = len(train) - min(len(train) // 10, _MOST_HELD_OUT)
    return Corpus(train[:cut], train[cut:], content)
