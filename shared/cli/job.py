"""One run of a command: its input, output, progress and closing note."""

import gc
import os
import shutil
import stat
import sys
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, nullcontext, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, BinaryIO

import click

from ..errors import DataError, OptionError
from ..progress import Advance
from ..records import Record
from ..records.atomic import open_output
from ..records.reports import write_report
from ..records.shards import with_total
from ..records.source import Source
from ..records.writing import encode, open_sink
from ..training.settings import process_rank

_MODELS = ("model", "baseline", "model_a", "model_b", "other", "versus")
"""Fields that a table for people gives by alias."""


@dataclass
class Job:
    source: Source
    output: str | None
    to: str
    quiet: bool
    stamps: dict[str, str] = field(default_factory=dict)
    _notes: list[str] = field(default_factory=list)
    _stream: BinaryIO | None = None

    @contextmanager
    def running(self, rejects: str | None, opens_output: bool) -> Iterator[None]:
        """Open the outputs before the work, so that one which cannot be written costs nothing."""
        warnings.simplefilter("ignore")
        gc.set_threshold(100_000)  # Records hold no cycles, and come by the million.
        if not self.interactive:
            os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
        self.protect_inputs(self.output, "-o")
        with ExitStack() as stack:
            if opens_output:
                self._stream = stack.enter_context(open_output(self.output))
            if rejects:
                self.protect_inputs(rejects, "--rejects")
                kept = stack.enter_context(open_output(rejects))
                self.source.on_reject = lambda raw: kept.write(
                    raw.encode(errors="surrogateescape") + b"\n"
                )
            yield
            self._require_split()
        if self.source.skipped:
            self.note(f"skipped {self.source.skipped} bad, first {self.source.first_fault}")
        if self._notes and (opens_output or process_rank() == 0):  # torchrun has many say the same.
            name = click.get_current_context().find_root().command.name
            click.echo(f"{name}: {'; '.join(self._notes)}", err=True)

    def _require_split(self) -> None:
        source, reading = self.source, self.source.reading
        if reading.split and source.read and not source.kept and not reading.shard:
            raise DataError(f"--split {reading.split}: no record's `split` says so")

    def protect_inputs(self, path: str | Path | None, option: str, *others: str | Path) -> None:
        """Refuse an output path that is an input, one of `others`, or the `-o` file."""
        if path is None or path == "-":
            return
        if option != "-o" and self.output and Path(path).resolve() == Path(self.output).resolve():
            raise OptionError(f"{option} and -o name the same file, {path}")
        for each in (*self.source.paths, *self.source.reading.labels, *others):
            with suppress(OSError):
                given = os.fstat(0) if each == "-" else Path(each).stat()
                if Path(path).is_file() and os.path.samestat(given, Path(path).stat()):
                    raise OptionError(f"{option} {path} is also an input; choose another name")

    @property
    def interactive(self) -> bool:
        return not self.quiet and sys.stderr is not None and sys.stderr.isatty()

    @property
    def stream(self) -> BinaryIO:
        """The open output, for a command that writes a format of its own."""
        assert self._stream is not None
        return self._stream

    def reading(self, **changes: Any) -> None:
        """Change how the input will be read, for instance with `need_text=False`."""
        self.source.reading = replace(self.source.reading, **changes)

    def note(self, message: str) -> None:
        """Add to the one line that a successful run may print: what was skipped or cut short."""
        self._notes.append(message)

    @contextmanager
    def progress(self, unit: str = "records", total: float | None = None) -> Iterator[Advance]:
        if not self.interactive:
            yield lambda _: None
            return
        from tqdm import tqdm

        name = click.get_current_context().find_root().command.name
        with tqdm(desc=name, total=total, unit=f" {unit}", leave=False) as bar:
            yield bar.update

    def records(self) -> list[Record]:
        """The whole input, for a report, which has nothing to say about none."""
        records = list(self.source)
        if not records:
            self._require_split()
            raise DataError("no records in the input")
        return records

    def filter(self, transform: Callable[[list[Record]], list[Record]], fork: bool = True) -> None:
        """Stream batches through `transform`; with `fork`, in workers that share no state."""

        def work(batch: list[Record]) -> tuple[int, bytes]:
            return len(batch), encode(transform(batch), self.to)

        # These are quick, and their bars would draw over that of the slower command after them.
        self.quiet |= fork and self.output is None and stat.S_ISFIFO(os.fstat(1).st_mode)
        self._pass_on(self.source.map(work, parallel=fork))

    def write(self, batches: Iterable[Sequence[Record]]) -> None:
        """Write each batch of records as it is ready."""
        # Closed here, a generator that fails as it clears up is one more error, not a traceback.
        with closing(batches) if isinstance(batches, Generator) else nullcontext():
            self._pass_on((len(batch), encode(batch, self.to)) for batch in batches)

    def _pass_on(self, blocks: Iterable[tuple[int, bytes]]) -> None:
        self.quiet = self.quiet or self.stream.isatty()  # The records themselves show progress.
        with open_sink(self.stream, self.to) as sink, self.progress() as advance:

            def counted() -> Iterator[bytes]:
                for count, data in blocks:
                    advance(count)
                    yield data

            for data in with_total(counted(), lambda: self.source.total):
                sink(data)

    def report(self, rows: Sequence[Record], hide: Sequence[str] = ()) -> None:
        """`hide` names the fields that tables for people leave out."""
        from ..hub import short_name

        rows = [self.stamps | row | self.stamps for row in rows]
        # A trainer's -o is its model.
        with nullcontext(self._stream) if self._stream else open_output(None) as stream:
            to = self.to if self._stream else "table" if stream.isatty() else "jsonl"
            for row in rows if to not in ("jsonl", "csv") else ():
                row |= {k: short_name(row[k]) for k in _MODELS if isinstance(row.get(k), str)}
            width = shutil.get_terminal_size().columns if stream.isatty() else None
            write_report(stream, rows, to, hide, width)
