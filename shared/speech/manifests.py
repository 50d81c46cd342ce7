"""Audio files, folders, lists of paths and manifests, as records with an `audio` path."""

import math
import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from ..errors import DataError
from ..records import Record
from ..records.blocks import BadRecordError
from ..records.columns import listing, plain_name
from ..records.source import Source
from ..records.writing import to_jsonl
from .audio import Clip
from .kaldi import read_kaldi

_MEDIA = "3gp aac aif aiff amr au avi caf flac flv m4a m4b m4v mka mkv mov mp2 mp3 mp4 mpeg mpg "
_MEDIA += "oga ogg ogv opus sph ts w64 wav wave webm wma wmv"
_MEDIA_SUFFIXES = {f".{name}" for name in _MEDIA.split()}
# As `plain_name` spells them; the earlier name wins.
_AUDIO_COLUMNS = (
    *("audio", "audiofilepath", "audiopath", "audiofile", "wav", "wavpath", "wavfilename"),
    *("path", "filepath", "filename", "file"),
)


def read_speech(source: Source) -> Iterator[list[Record]]:
    """Batches of records whose `audio` is an absolute path, with any `start` and `end` checked."""
    paths = source.paths
    for kind, run in groupby(paths, _kind):
        if kind == "audio":
            records = source.select([{"id": name, "audio": name} for name in _audio_files(run)])
            yield [each | {"audio": os.path.abspath(each["id"])} for each in records]  # noqa: PTH100
        elif kind == "kaldi":
            for path in map(Path, run):
                scp = path / "wav.scp" if path.is_dir() else path
                records = source.select(list(read_kaldi(scp, source.reading.encoding)))
                # Kaldi's paths start from the folder that its recipes run in.
                yield _resolved(records, str(scp), [Path(), scp.parent], source)
        else:
            source.paths = manifests = list(run)
            for batch in source.batches():
                name = batch[0]["source"] if len(manifests) > 1 else manifests[0]
                folder = Path(name).parent
                # Common Voice keeps its audio in clips/, and does not say so.
                yield _resolved(batch, name, [folder, folder / "clips", Path()], source)
            source.paths = paths


def clip_of(record: Record) -> Clip:
    """The audio of a record that `read_speech` gave."""
    return Clip(Path(record["audio"]), record.get("start") or 0.0, record.get("end"))


def reject(source: Source, record: Record, fault: str) -> None:
    """Stop at this record, or skip it if the user asked for that."""
    source.reject(fault, to_jsonl([record]).decode().rstrip("\n"))


def _kind(name: str) -> str:
    path = Path(name)
    if path.suffix == ".scp" or (path / "wav.scp").is_file():
        return "kaldi"
    return "audio" if _is_media(name) or path.is_dir() else "manifest"


def _is_media(name: object) -> bool:
    return isinstance(name, str) and Path(name).suffix.lower() in _MEDIA_SUFFIXES


def _audio_files(names: Iterable[str]) -> Iterator[str]:
    for name in names:
        if not Path(name).is_dir():
            yield name
            continue
        # Hidden files are not recordings: macOS leaves a `._x.wav` beside each x.wav.
        found = sorted(str(p) for p in Path(name).rglob("[!.]*") if _is_media(p.name))
        if not found:
            raise DataError(f"{name}: no audio or video files in this folder")
        yield from found


def _resolved(
    records: Iterable[Record], name: str, folders: Sequence[Path], source: Source
) -> list[Record]:
    resolved = []
    for record in records:
        try:
            given = _audio_name(record)
            places = [folder / given for folder in folders]
            path = next(filter(os.path.exists, places), places[0])
            resolved.append(record | {"audio": str(path.absolute())} | _times(record))
        except BadRecordError as error:
            reject(source, record, f"{'stdin' if name == '-' else name}: {record['id']}: {error}")
    return resolved


def _column(record: Record, names: Sequence[str]) -> Any:
    """The first of these columns that is filled in, however its name is written."""
    columns = {plain_name(name): value for name, value in record.items()}
    return next((columns[name] for name in names if columns.get(name) not in (None, "")), None)


def _audio_name(record: Record) -> str:
    given = _column(record, _AUDIO_COLUMNS)
    if isinstance(given, dict):  # As the datasets library exports it.
        given = given.get("path")
    if given is None and _is_media(record["id"]):  # Two columns with no header.
        given = record["id"]
    if given is None and record.keys() - {"id", "source", "split"} == {"text"}:  # A list of paths.
        given = record["id"] = record.pop("text").strip()
    if not isinstance(given, str) or "\0" in given:
        raise BadRecordError(f"no audio path among {listing(record)}; call its column audio")
    if given.endswith("|"):
        raise BadRecordError("its audio is a command, which is never run; give the file's path")
    return given


def _times(record: Record) -> dict[str, float | None]:
    """`start` and `end` in seconds, from those fields or from NeMo's `offset` and `duration`."""
    times = {name: _seconds(record, name) for name in ("start", "end")}
    if times["start"] is None and (offset := _seconds(record, "offset")) is not None:
        duration = _seconds(record, "duration")
        times = {"start": offset, "end": round(offset + duration, 6) if duration else times["end"]}
    if times["end"] is not None and times["end"] <= (times["start"] or 0):
        raise BadRecordError(f"it ends at {times['end']:g} s, which is not after its start")
    return {name: value for name, value in times.items() if value is not None or name in record}


def _seconds(record: Record, name: str) -> float | None:
    given = _column(record, (name, f"{name}time"))
    if given is None:
        return None
    try:
        seconds = float(given)
    except (TypeError, ValueError):
        seconds = math.nan
    if not 0 <= seconds < 1e9:
        raise BadRecordError(f"{name} must be a number of seconds, not {given!r}")
    return seconds
