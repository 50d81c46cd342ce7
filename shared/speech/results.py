"""A job's transcripts, joined to the records that asked for them."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import islice

from ..errors import DataError, OptionError
from ..places import find_place
from ..records import Record
from ..records.fields import keep_given_dialect
from ..records.source import Source
from .audio import read_blocks
from .journal import Transcribe
from .manifests import clip_of, reject
from .settings import SUBTITLE_FORMATS
from .subtitles import subtitles
from .transcribe import Segment, Transcript

Result = tuple[Record, Transcript]

# These describe a whole recording, and would be wrong on a part of it.
_OF_THE_WHOLE = {"text", "refs", "tokens", "tags", "embedding", "offset", "pred_text"}


def results(
    batches: Iterable[list[Record]],
    transcribe: Transcribe,
    source: Source,
    forced: Callable[[Record], str | None],
) -> Iterator[Result]:
    """Stop at audio that cannot be read, after all that came before it; or skip it."""
    done = 0
    for batch in batches:
        asked = []
        for record in batch:
            try:
                asked.append((record, replace(clip_of(record), dialect=forced(record))))
            except DataError as error:
                reject(source, record, str(error))
        for (record, _), result in zip(asked, transcribe([c for _, c in asked]), strict=True):
            if isinstance(result, DataError):
                reject(source, record, str(result))
            else:
                done += 1
                yield record, result
    if source.skipped and not done:
        raise DataError(f"every record is bad; the first: {source.first_fault}")


def as_records(
    record: Record, transcript: Transcript, *, segments: bool, inferred: bool
) -> list[Record]:
    """The record with its `hyp`; or one like it for each segment, and one for a silent clip."""

    def heard(part: Segment) -> Record:
        fields: Record = {"duration": round(part.end - part.start, 3), "hyp": part.text}
        if not inferred:
            return fields
        place = find_place(part.dialect)
        fields |= {"dialect": part.dialect, "region": place and place.region}
        return fields | {"dialect_score": part.dialect and round(part.dialect_score, 4)}

    if inferred:
        keep_given_dialect(record)
    whole = Segment(clip_of(record).start, transcript.end, transcript.text, *transcript.choice)
    if not segments:
        return [record | heard(whole)]
    parts = transcript.segments or [whole]
    kept = {k: v for k, v in record.items() if len(parts) == 1 or k not in _OF_THE_WHOLE}
    return [
        kept | {"segment": number, "start": part.start, "end": part.end} | heard(part)
        for number, part in enumerate(parts, 1)
    ]


def checked_start(batches: Iterator[list[Record]], source: Source, to: str) -> list[list[Record]]:
    """The first batches, so that a fault in them need not wait for a model to load."""
    first = list(batches if to in SUBTITLE_FORMATS else islice(filter(None, batches), 1))
    records = [record for batch in first for record in batch]
    if to in SUBTITLE_FORMATS and len({record["audio"] for record in records}) > 1:
        raise OptionError(f"--to {to} takes one recording at a time; --segments takes many")
    if records and not source.reading.skip_bad:
        next(read_blocks(clip_of(records[0]), 1))
    return first


def as_subtitles(found: Iterable[Result], to: str) -> bytes:
    segments = [segment for _, transcript in found for segment in transcript.segments]
    return subtitles(sorted(segments, key=lambda segment: segment.start), to).encode()
