"""A file of transcripts: records, or lines in Kaldi's, sclite's or no layout."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from ..errors import DataError
from ..records import Record
from ..records.columns import named
from ..records.formats import suffix
from ..records.source import Source
from ..records.streams import display_name, read_lines
from ..speech.kaldi import split_id

_RECORD_SUFFIXES = (".jsonl", ".ndjson", ".json", ".csv", ".xlsx")
_JSON = re.compile(r'\s*(?:\[\s*)?\{\s*(?:"|$)|\s*\[\s*$')
_TRN = re.compile(r"(.*)\((\S+)\)\s*")
_ARABIC = re.compile("[\u0621-\u064a]")
_ID = re.compile(r"[0-9_]")


@dataclass
class Transcripts:
    """`layout` is `auto`, `kaldi`, `trn` or `plain`. Finding lines settles `auto`."""

    path: str
    parent: Source
    layout: str = "auto"

    @property
    def name(self) -> str:
        return display_name(self.path)

    def batches(self) -> Iterator[list[Record]]:
        """Records with an `id`. Plain lines are numbered, blank ones included."""
        reading = replace(self.parent.reading, keep_blank=True)
        if self.layout != "auto" or (reading.format is None and self._holds_lines()):
            reading = replace(reading, format="text", field=None)
        source = replace(self.parent, paths=[self.path], reading=reading, read=0)
        for batch in source.batches():
            if self.layout == "auto" and _are_lines(batch):
                self.layout = _guess([record["text"] for record in batch], self.path)
            if self.layout in ("kaldi", "trn"):
                batch = [self._parse(record) for record in batch if record["text"].strip()]
            yield batch
        self.parent.skipped, self.parent.first_fault = source.skipped, source.first_fault

    def _holds_lines(self) -> bool:
        """Tabs and commas in transcripts must not make a table of a file with no header."""
        if suffix(self.path) in _RECORD_SUFFIXES or not Path(self.path).is_file():
            return False
        lines = filter(str.strip, read_lines(self.path, self.parent.reading.encoding))
        first = "".join(islice(lines, 1))
        cells = re.split("[\t,;]", first)
        is_header = len(cells) > 1 and (named(cells, "text") or named(cells, "id"))
        return not (is_header or _JSON.match(first))

    def _parse(self, line: Record) -> Record:
        if self.layout == "kaldi":
            name, text = split_id(line["text"])
        elif match := _TRN.fullmatch(line["text"]):
            text, name = match.groups()
        else:
            raise DataError(f"{self.name}:{line['id']}: a trn line must end with its (id)")
        return {"id": name, "text": text}


def _are_lines(batch: Sequence[Record]) -> bool:
    return all(
        record.keys() == {"id", "text"} and record["id"] == number
        for number, record in enumerate(batch, 1)
    )


def _guess(lines: Sequence[str], path: str) -> str:
    lines = list(filter(str.strip, lines))
    if suffix(path) == ".trn" or (lines and all(map(_TRN.fullmatch, lines))):
        return "trn"
    firsts, rests = zip(*map(split_id, lines), strict=True) if lines else ((), ())
    # One line that starts with a number or a French word is not evidence enough.
    if len(lines) < 2:
        return "kaldi" if any(_ID.search(f) and not f.isdigit() for f in firsts) else "plain"
    before_arabic = all(map(str.isascii, firsts)) and any(map(_ARABIC.search, rests))
    return "kaldi" if all(map(_ID.search, firsts)) or before_arabic else "plain"
