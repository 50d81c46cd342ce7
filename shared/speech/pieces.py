"""Cut a recording at its pauses into pieces that a model can hear, leaving out what is not speech.

Models invent words for silence and noise, and the same words are also really said. So what to
transcribe is decided by evidence of speech in the sound, never by the text.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from .activity import FRAME, with_activity
from .audio import RATE, Clip, Samples, read_blocks

# A piece needs a sixth of a second of sure speech, and reaches as far as speech is possible.
_SURE = 0.8
_SURE_FRAMES = 5
_POSSIBLE = 0.25
_MARGIN_FRAMES = 8
_BLOCK = 512 * FRAME
_SMOOTHING = np.hanning(17)


@dataclass(frozen=True)
class Cutting:
    """Pieces last at most `longest` seconds, and end at any pause of `pause` seconds.

    With `keep_short`, a clip that fits in one piece is heard whole, pauses and all. With
    `all_speech`, every moment counts as speech, and voice activity only says where to cut.
    """

    longest: float
    pause: float = 2.0
    keep_short: bool = True
    all_speech: bool = False


@dataclass(frozen=True)
class Piece:
    """Samples from `start` seconds into their file, with the voice activity of each frame."""

    start: float
    samples: Samples
    activity: Samples
    dialect: str | None = None

    @property
    def seconds(self) -> float:
        return len(self.samples) / RATE

    @property
    def end(self) -> float:
        return self.start + self.seconds

    @property
    def has_speech(self) -> bool:
        if len(self.activity) < _SURE_FRAMES:
            return False
        return bool(np.convolve(self.activity, np.ones(_SURE_FRAMES)).max() >= _SURE * _SURE_FRAMES)

    def split(self, frame: int) -> tuple["Piece", "Piece"]:
        samples, activity = (
            np.split(self.samples, [frame * FRAME]),
            np.split(self.activity, [frame]),
        )
        head = Piece(self.start, samples[0], activity[0], self.dialect)
        return head, Piece(head.end, samples[1], activity[1], self.dialect)

    def halves(self) -> tuple["Piece", "Piece"]:
        """Split at the quietest moment of the middle third."""
        third = len(self.activity) // 3
        return self.split(_quietest(self.activity, third, 2 * third))


def cut(clip: Clip, cutting: Cutting) -> Iterator[Piece]:
    """Yield pieces that cover the clip end to end, with speech or without, in constant memory."""
    longest, pause = _frames(cutting.longest), _frames(cutting.pause)
    held = Piece(clip.start, np.zeros(0, np.float32), np.zeros(0, np.float32), clip.dialect)
    whole = cutting.keep_short
    for samples, activity in with_activity(read_blocks(clip, _BLOCK)):
        if cutting.all_speech:
            activity = np.interp(activity, (0, 1), (_SURE + 0.1, 1)).astype(np.float32)
        held = replace(
            held,
            samples=np.append(held.samples, samples),
            activity=np.append(held.activity, activity),
        )
        while held.seconds > cutting.longest:
            piece, held = held.split(_next_cut(held.activity, longest, pause))
            whole = False
            yield piece
    while not whole and (frame := _next_cut(held.activity, longest, pause)) < len(held.activity):
        piece, held = held.split(frame)
        yield piece
    yield held


def _next_cut(activity: Samples, longest: int, pause: int) -> int:
    voiced = np.flatnonzero(activity[:longest] >= _POSSIBLE)
    fits = len(activity) <= longest
    if not len(voiced):
        return len(activity) if fits else longest - _MARGIN_FRAMES
    if voiced[0] > _MARGIN_FRAMES:
        return int(voiced[0]) - _MARGIN_FRAMES
    before_pause = voiced[np.diff(voiced, append=np.inf if fits else longest) > pause]
    if len(before_pause):
        return int(before_pause[0]) + 1 + _MARGIN_FRAMES
    return _quietest(activity, longest // 2, longest)


def _quietest(activity: Samples, first: int, last: int) -> int:
    """The middle of the widest lull between two frames."""
    smooth = np.convolve(np.pad(activity, len(_SMOOTHING) // 2, "edge"), _SMOOTHING, "valid")
    return first + int(smooth[first:last].argmin())


def _frames(seconds: float) -> int:
    return int(seconds * RATE) // FRAME
