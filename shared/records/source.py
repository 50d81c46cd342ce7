"""One or more inputs as a single stream of records, each with an id."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import repeat
from pathlib import PurePath
from typing import TypeVar

from ..errors import DataError, OptionError
from . import Record
from .blocks import Bad, Block, Parsed, Reading
from .fields import split_name
from .formats import read_blocks
from .lines import read_paired
from .parallel import Claim, ordered_map
from .streams import display_name

T = TypeVar("T")


@dataclass(frozen=True)
class _Origin:
    """The file that a block came from."""

    name: str
    one_of_several: bool

    def run(
        self, work: Callable[[list[Record]], T], block: Block, claim: Claim
    ) -> tuple[int, list[Bad], list[T]]:
        parsed = block()
        count = len(parsed.records)
        self._stamp(parsed, claim(count))
        return count, parsed.bad, [work(parsed.records)] if count else []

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


@dataclass
class Source:
    paths: Sequence[str]
    reading: Reading = field(default_factory=Reading)
    on_reject: Callable[[str], object] | None = None
    read: int = 0
    skipped: int = 0
    first_fault: str = ""

    def batches(self) -> Iterator[list[Record]]:
        """Records as they arrive: about 256 kB of input at a time, less when it trickles."""
        return self.map(list, parallel=False)

    def __iter__(self) -> Iterator[Record]:
        for batch in self.batches():
            yield from batch

    def map(self, work: Callable[[list[Record]], T], *, parallel: bool = True) -> Iterator[T]:
        """`work` on each batch, in order. In parallel it runs in other processes: keep it pure."""
        labels = self.reading.labels
        if labels and len(labels) != len(self.paths):
            raise OptionError("give one --labels file for each input file")
        for i, path in enumerate(self.paths):
            origin = _Origin(display_name(path), len(self.paths) > 1)
            if labels:
                blocks = read_paired(path, labels[i], self.reading)
            else:
                blocks = read_blocks(path, self.reading)
            for count, bad, results in ordered_map(partial(origin.run, work), blocks, parallel):
                self.read += count
                for line, cause, raw in bad:
                    self.reject(f"{origin.name}:{line}: {cause}", raw)
                yield from results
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
