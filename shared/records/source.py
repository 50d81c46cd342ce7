"""One or more inputs as a single stream of records, each with an id."""

import os
import re
import stat
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import repeat
from pathlib import Path, PurePath
from typing import Any, NamedTuple, TypeVar

from ..errors import DataError, OptionError
from . import Record
from .blocks import Bad, Block, Parsed, Reading
from .fields import split_name
from .formats import read_blocks
from .lines import read_paired
from .parallel import Claim, ordered_map
from .shards import checksum, take_total
from .streams import display_name
from .writing import to_jsonl

T = TypeVar("T")


_AUDIO_FIELDS = ("audio", "audio_filepath")


class _Done(NamedTuple):
    read: int
    kept: int
    bad: list[Bad]
    checksum: int
    total: str | None
    results: list[Any]


@dataclass(frozen=True)
class _Origin:
    """The file that a block came from."""

    path: str
    one_of_several: bool
    reading: Reading
    earlier: int
    """Records in the files before it."""

    @cached_property
    def name(self) -> str:
        return display_name(self.path)

    def run(self, work: Callable[[list[Record]], object], block: Block, claim: Claim) -> _Done:
        parsed = block()
        records, before = parsed.records, claim(len(parsed.records))
        if not records:
            return _Done(0, 0, parsed.bad, 0, None, [])
        # Before paths are resolved: each shard may have its own copy of the input.
        summed = _checksum(records, self.earlier + before, self.reading)
        self._stamp(parsed, before)
        self._resolve_audio(records)
        total, kept = take_total(records[-1]), _select(records, self.earlier + before, self.reading)
        results = [work(kept)] if kept else []
        return _Done(len(records), len(kept), parsed.bad, summed, total, results)

    def _resolve_audio(self, records: list[Record]) -> None:
        """A path starts from its manifest's folder, which the next command cannot know."""
        for name in records[0].keys() & _AUDIO_FIELDS if self.path != "-" else ():
            folder = Path(self.path).absolute().parent
            for record in records:
                given = record.get(name)
                if isinstance(given, str) and os.path.isfile(folder / given):  # noqa: PTH113
                    record[name] = str(folder / given)

    def _stamp(self, parsed: Parsed, before: int) -> None:
        """Fill in `id`, `source` and `split`."""
        records = parsed.records
        ids = list(map(dict.get, records, repeat("id")))
        unnamed = [] if all(ids) else [i for i, given in enumerate(ids) if given in (None, "")]
        numbers = parsed.numbers or range(before + 1, before + len(records) + 1)
        for i in unnamed:
            given = f"{self.name}:{numbers[i]}" if self.one_of_several else numbers[i]
            record = records[i] = {"id": given, **records[i]}
            record["id"] = given
        if self.one_of_several:
            words = re.findall("[a-z]+", PurePath(self.name).name.lower())
            splits = set(filter(None, map(split_name, words)))
            for record in records:
                if "source" in record:
                    record.setdefault("source_given", record["source"])
                record["source"] = self.name
                if len(splits) == 1 and not record.get("split"):
                    (record["split"],) = splits


def _checksum(records: list[Record], before: int, reading: Reading) -> int:
    return checksum(to_jsonl(records), before) if reading.shard else 0


def _select(records: list[Record], before: int, reading: Reading) -> list[Record]:
    if reading.shard:
        records = reading.shard.take(records, before)
    if reading.split:
        return [record for record in records if split_name(record.get("split")) == reading.split]
    return records


@dataclass
class Source:
    paths: Sequence[str]
    reading: Reading = field(default_factory=Reading)
    on_reject: Callable[[str], object] | None = None
    read: int = 0
    kept: int = 0
    """Of those read, the ones in the wanted shard and split."""
    skipped: int = 0
    first_fault: str = ""
    _checksum: int = 0
    _given_total: str | None = None

    @property
    def total(self) -> str | None:
        """Once a whole shard is read, the size and checksum of the input that it was taken from."""
        own = f"{self.read}:{self._checksum % (1 << 32):08x}"
        return own if self.reading.shard else self._given_total

    def select(self, records: list[Record]) -> list[Record]:
        """For records that were read some other way: those in the wanted shard and split."""
        self._checksum += _checksum(records, self.read, self.reading)
        kept = _select(records, self.read, self.reading)
        self.read, self.kept = self.read + len(records), self.kept + len(kept)
        return kept

    def count(self, measure: Callable[[list[Record]], int]) -> int | None:
        """The sum of `measure` over the batches, read ahead; None where that cannot be done."""
        files = [0 if path == "-" else path for path in (*self.paths, *self.reading.labels)]
        if not all(stat.S_ISREG(os.stat(each).st_mode) for each in files):  # noqa: PTH116
            return None
        start = os.lseek(0, 0, os.SEEK_CUR) if 0 in files else None
        total = sum(Source(self.paths, self.reading).map(measure))
        if start is not None:
            os.lseek(0, start, os.SEEK_SET)
        return total

    def batches(self) -> Iterator[list[Record]]:
        """Records as they arrive: about 256 kB of input at a time, less when it trickles."""
        return self.map(list, parallel=False)

    def __iter__(self) -> Iterator[Record]:
        for batch in self.batches():
            yield from batch

    def map(self, work: Callable[[list[Record]], T], *, parallel: bool = True) -> Iterator[T]:
        """`work` on each batch, in order. In parallel it runs in other processes: keep it pure."""
        labels, shard, skips = self.reading.labels, self.reading.shard, self.reading.skip_bad
        if labels and len(labels) != len(self.paths):
            raise OptionError("give one --labels file for each input file")
        for i, path in enumerate(self.paths):
            origin = _Origin(path, len(self.paths) > 1, self.reading, self.read)
            if labels:
                blocks = read_paired(path, labels[i], self.reading)
            else:
                blocks = read_blocks(path, self.reading)
            for done in ordered_map(partial(origin.run, work), blocks, parallel):
                self.read, self.kept = self.read + done.read, self.kept + done.kept
                self._checksum += done.checksum
                self._given_total = done.total if done.read else self._given_total
                for line, cause, raw in done.bad:
                    # Every shard meets a bad line, and one of them keeps it.
                    if not (shard and skips) or line % shard.count == shard.index:
                        self.reject(f"{origin.name}:{line}: {cause}", raw)
                yield from done.results
        if self.skipped and not self.read:
            raise DataError(f"every record is bad; the first: {self.first_fault}")

    def reject(self, fault: str, raw: str) -> None:
        """Stop at a bad record or, if told to skip, count it and keep its line."""
        if not self.reading.skip_bad:
            raise DataError(fault)
        self.skipped += 1
        self.first_fault = self.first_fault or fault
        if self.on_reject:
            self.on_reject(raw)
