"""Timed segments as SubRip or WebVTT."""

import html
import textwrap
from collections.abc import Sequence

from .transcribe import Segment

_LINE_WIDTH = 42


def subtitles(segments: Sequence[Segment], to: str) -> str:
    """`to` is `srt` or `vtt`."""
    cues = ["WEBVTT\n"] if to == "vtt" else []
    for number, segment in enumerate(segments, 1):
        times = f"{_clock(segment.start)} --> {_clock(segment.end)}"
        lines = "\n".join(textwrap.wrap(segment.text, _LINE_WIDTH, break_long_words=False))
        if to == "vtt":
            cues.append(f"{times}\n{html.escape(lines, quote=False)}\n")
        else:
            # SubRip has no escapes, so what would be markup gets look-alike brackets.
            plain = lines.translate(str.maketrans("<>{}", "‹›()"))
            cues.append(f"{number}\n{times.replace('.', ',')}\n{plain}\n")
    return "".join(f"{cue}\n" for cue in cues)


def _clock(seconds: float) -> str:
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"
