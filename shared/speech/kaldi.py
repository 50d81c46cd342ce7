"""A Kaldi data folder: wav.scp, with `segments`, `text` and speakers where it has them."""

from collections.abc import Iterator
from pathlib import Path

from ..errors import DataError
from ..records import Record
from ..records.streams import read_lines

_SIDE_FILES = {"text": "text", "utt2spk": "speaker", "utt2dialect": "dialect", "utt2lang": "lang"}


def read_kaldi(scp: Path, encoding: str | None = None) -> Iterator[Record]:
    """A record for each utterance. Its `audio` is as wav.scp gives it, and may be a command."""
    recordings = _table(scp, encoding)
    # Any other .scp is a bare list: the files beside it describe wav.scp.
    beside = {path.name for path in scp.parent.iterdir()} if scp.name == "wav.scp" else set()
    sides = {
        field: _table(scp.with_name(name), encoding)
        for name, field in _SIDE_FILES.items()
        if name in beside
    }
    if "segments" in beside:
        records = _segments(scp.with_name("segments"), recordings, encoding)
    else:
        records = ({"id": name, "audio": audio} for name, audio in recordings.items())
    for record in records:
        name = record["id"]
        yield record | {field: table[name] for field, table in sides.items() if name in table}


def split_id(line: str) -> tuple[str, str]:
    """A line's first word, and the rest, which may be nothing."""
    name, *rest = line.split(maxsplit=1)
    return name, "".join(rest).strip()


def _table(path: Path, encoding: str | None) -> dict[str, str]:
    table: dict[str, str] = {}
    for number, line in enumerate(read_lines(str(path), encoding), 1):
        if line.strip():
            name, value = split_id(line)
            if name in table:
                raise DataError(f"{path}:{number}: the id {name} comes twice")
            table[name] = value
    return table


def _segments(path: Path, recordings: dict[str, str], encoding: str | None) -> Iterator[Record]:
    for name, value in _table(path, encoding).items():
        try:
            recording, start, end, *_ = value.split()
            record = {"id": name, "audio": recordings[recording], "start": float(start)}
            # An end of -1 is the end of the recording.
            yield record if float(end) == -1 else record | {"end": float(end)}
        except KeyError:
            raise DataError(f"{path}: {name}: {recording} is not in wav.scp") from None
        except ValueError:
            raise DataError(f"{path}: {name}: expected a recording, a start and an end") from None
