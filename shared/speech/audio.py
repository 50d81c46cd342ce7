"""Decode any audio or video file to 16 kHz mono, a block at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

import av
import numpy as np
from numpy.typing import NDArray

from ..errors import DataError

RATE = 16_000
Samples = NDArray[np.float32]

# Lossy codecs need a run-up before their output is right.
_RUN_UP_SECONDS = 1.0
# A dropout is heard as silence, so that later times stay right. A longer jump is a new clock.
_SHORTEST_GAP_SECONDS, _LONGEST_GAP_SECONDS = 0.1, 600
_MOST_LOST_SECONDS = 1.0


@dataclass(frozen=True)
class Clip:
    """A stretch of a file, in seconds. With no `end` it runs to the end of the file."""

    path: Path
    start: float = 0.0
    end: float | None = None
    dialect: str | None = None
    """The one to hear it as, for a model with dialect tokens."""


def read_blocks(clip: Clip, size: int) -> Iterator[Samples]:
    """Yield the clip in blocks of `size` samples; the last may be shorter."""
    held: list[Samples] = []
    count = 0
    for samples in _within(clip):
        held.append(samples)
        count += len(samples)
        while count > size:
            joined = np.concatenate(held)
            yield joined[:size]
            held, count = [joined[size:]], count - size
    if not count:
        where = f" from {clip.start:g} s on" if clip.start else ""
        raise DataError(f"{clip.path}: holds no audio{where}")
    yield np.concatenate(held)


def read_clip(clip: Clip) -> Samples:
    """The whole clip at once."""
    return np.concatenate(list(read_blocks(clip, 60 * RATE)))


def _within(clip: Clip) -> Iterator[Samples]:
    first = round(clip.start * RATE)
    last = None if clip.end is None else round(clip.end * RATE)
    try:
        for position, samples in _decode(clip):
            if last is not None and position >= last:
                return
            if not np.isfinite(samples).all():
                raise DataError(f"{clip.path}: holds samples that are not numbers")
            yield samples[max(first - position, 0) : None if last is None else last - position]
    except (av.FFmpegError, OSError) as error:
        raise DataError(f"{clip.path}: cannot read audio: {error.strerror}") from error


def _decode(clip: Clip) -> Iterator[tuple[int, Samples]]:
    """Yield runs of samples, each with its position in the file, from before `clip.start`."""
    if clip.path.stat().st_size == 0:
        raise DataError(f"{clip.path}: the file is empty")
    # FFmpeg would take a name such as `http:x` for a URL, and a playlist may name more of them.
    local = {"protocol_whitelist": "file"}
    with av.open(f"file:{clip.path}", options=local, metadata_errors="ignore") as container:
        if not container.streams.audio:
            raise DataError(f"{clip.path}: has no audio track")
        stream = container.streams.audio[0]
        origin = (container.start_time or 0) / av.time_base
        if clip.start > _RUN_UP_SECONDS:
            container.seek(int((origin + clip.start - _RUN_UP_SECONDS) * av.time_base))
        position = None
        # A resampler serves one unbroken run, and a broadcast can change its rate or channels.
        for (start, *_), run in groupby(_frames(container.demux(stream)), itemgetter(0)):
            due = max(round((start - origin) * RATE), 0)
            if position is None:
                position = due
            elif 0 < due - position <= _LONGEST_GAP_SECONDS * RATE:
                yield position, np.zeros(due - position, np.float32)
                position = due
            for samples in _resample(frame for _, frame in run):
                yield position, samples
                position += len(samples)


def _frames(packets: Iterator[Any]) -> Iterator[tuple[tuple[Any, ...], av.AudioFrame]]:
    """Each frame, after the start and the format of the run that it belongs to."""
    run: tuple[Any, ...] = (0,)
    expected, lost = 0.0, 0.0
    for packet in packets:
        try:
            frames = packet.decode()
        except av.InvalidDataError:
            # Tags, padding and the first packets after a seek often fail in a sound file.
            lost += float(packet.duration * packet.time_base) if packet.duration else 0.02
            if lost > _MOST_LOST_SECONDS:
                raise
            continue
        for frame in frames:
            kind = (frame.format.name, frame.layout.name, frame.sample_rate)
            time = expected if frame.time is None else frame.time
            if kind != run[1:] or time > expected + _SHORTEST_GAP_SECONDS:
                run = (time, *kind)
            expected = time + frame.samples / frame.sample_rate
            yield run, frame


def _resample(frames: Iterator[av.AudioFrame]) -> Iterator[Samples]:
    resampler = av.AudioResampler(format="flt", rate=RATE, frame_size=RATE // 4)
    for frame in chain(frames, [None]):
        for out in resampler.resample(frame):
            # Averaged here: FFmpeg's own downmix refuses channels that have no layout.
            yield out.to_ndarray().reshape(out.samples, -1).mean(axis=1, dtype=np.float32)
