"""Transcripts saved as they are made, so that an interrupted job need not make them again."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import astuple
from pathlib import Path

import orjson

from ..errors import DataError, OptionError
from ..records import Record
from ..records.atomic import file_version
from ..records.writing import to_jsonl
from .audio import Clip
from .transcribe import Segment, Transcript

Transcribe = Callable[[Sequence[Clip]], Iterator[Transcript | DataError]]


class Journal:
    """A JSONL file with a line for each finished clip. `signature` names how they were made."""

    def __init__(self, path: Path, signature: str, *, resume: bool) -> None:
        self._path, self._signature = path, signature
        self._done: dict[str, Transcript] = {}
        if not path.exists():
            return
        if not resume:
            raise OptionError(f"{path} holds unfinished work: add --resume, or delete it")
        with path.open("r+b") as file:
            for number, line in enumerate(file, 1):
                if line.endswith(b"\n"):
                    self._restore(line, number)
                else:  # The job was killed while it wrote this line.
                    file.truncate(file.tell() - len(line))

    def remembering(
        self, transcribe: Transcribe, clips: Sequence[Clip]
    ) -> Iterator[Transcript | DataError]:
        """What `transcribe` yields for these clips, calling it only for those not yet done."""
        keys = list(map(_key, clips))
        fresh = transcribe([c for c, key in zip(clips, keys, strict=True) if key not in self._done])
        for clip, key in zip(clips, keys, strict=True):
            result = self._done.get(key) or next(fresh)
            if key not in self._done and isinstance(result, Transcript):
                with self._path.open("ab") as file:
                    file.write(to_jsonl([self._entry(clip, key, result)]))
            yield result

    def discard(self) -> None:
        self._path.unlink(missing_ok=True)

    def _entry(self, clip: Clip, key: str, transcript: Transcript) -> Record:
        return {
            "audio": str(clip.path),
            "start": clip.start,
            "end": transcript.end,
            "hyp": transcript.text,
            "segments": list(map(astuple, transcript.segments)),
            "key": key,
            "signature": self._signature,
        }

    def _restore(self, line: bytes, number: int) -> None:
        try:
            entry = orjson.loads(line)
            segments = [Segment(*segment) for segment in entry["segments"]]
            self._done[entry["key"]] = Transcript(segments, entry["end"])
            signature = entry["signature"]
        except (ValueError, KeyError, TypeError) as error:
            raise DataError(f"{self._path}:{number}: damaged; delete it to start over") from error
        if signature != self._signature:
            raise OptionError(
                f"{self._path} was made with other settings ({signature}): use those, or delete it"
            )


def _key(clip: Clip) -> str:
    """Changes with the audio file, so that one which was replaced is transcribed again."""
    return f"{file_version(clip.path)}|{clip.start}|{clip.end}|{clip.dialect}"
