"""From clips to transcripts: cut into pieces, batch by length, decode, and mend loops."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from ..errors import DataError
from .audio import Clip
from .loops import collapse, is_loop
from .pieces import Cutting, Piece, cut
from .recognizer import Hypothesis, Recognizer

# So much speech is gathered and sorted by length at a time, which is what bounds memory.
_POOL_SECONDS = 300.0
_POOL_PIECES = 96
_BATCH_SECONDS = 300.0
_BATCH_PIECES = 32
_SHORTEST_HALVED = 4.0
# About two lines of subtitle.
_TIMED = Cutting(longest=8.0, pause=0.6, keep_short=False)


@dataclass(frozen=True)
class Segment:
    """Words, and when they were said, in seconds from the start of the file."""

    start: float
    end: float
    text: str


@dataclass
class Transcript:
    """What was said in a clip, and the time at which its audio ended."""

    segments: list[Segment] = field(default_factory=list)
    end: float = 0.0

    @property
    def text(self) -> str:
        return " ".join(segment.text for segment in self.segments)


def transcribe(
    clips: Iterable[Clip],
    recognizer: Recognizer,
    *,
    timed: bool = False,
    all_speech: bool = False,
    advance: Callable[[float], object] = lambda seconds: None,
) -> Iterator[Transcript | DataError]:
    """Yield each clip's transcript in order, or the error that says why it cannot be read."""
    cutting = replace(_TIMED if timed else Cutting(recognizer.window), all_speech=all_speech)
    pool: list[tuple[Piece, Transcript]] = []
    read: deque[Transcript | DataError] = deque()

    def flush() -> Iterator[Transcript | DataError]:
        found = _decode([piece for piece, _ in pool], recognizer, advance)
        for (_, transcript), segments in zip(pool, found, strict=True):
            transcript.segments += segments
        pool.clear()
        while read:
            yield read.popleft()

    for clip in clips:
        transcript = Transcript()
        try:
            for piece in cut(clip, cutting):
                transcript.end = round(piece.end, 3)
                if not piece.has_speech:
                    advance(piece.seconds)
                    continue
                if len(pool) >= _POOL_PIECES or sum(p.seconds for p, _ in pool) >= _POOL_SECONDS:
                    yield from flush()
                pool.append((piece, transcript))
            read.append(transcript)
        except DataError as error:
            read.append(error)
            yield from flush()
    yield from flush()


def _decode(
    pieces: Sequence[Piece], recognizer: Recognizer, advance: Callable[[float], object]
) -> list[list[Segment]]:
    found: list[list[Segment]] = [[] for _ in pieces]
    for batch in _batches(pieces):
        results = recognizer.recognize([pieces[n].samples for n in batch])
        for n, hypotheses in zip(batch, results, strict=True):
            found[n] = _mend(pieces[n], hypotheses[0], recognizer)
            advance(pieces[n].seconds)
    return found


def _batches(pieces: Sequence[Piece]) -> Iterator[list[int]]:
    """The pieces' numbers, in batches of similar length."""
    order = sorted(range(len(pieces)), key=lambda n: -pieces[n].seconds)
    while order:
        size = min(_BATCH_PIECES, int(_BATCH_SECONDS / pieces[order[0]].seconds))
        yield order[:size]
        del order[:size]


def _mend(piece: Piece, best: Hypothesis, recognizer: Recognizer) -> list[Segment]:
    """Decode a loop again: in halves, which keeps true repeats; at last with repeats forbidden."""
    text = best.text
    if is_loop(best, piece.seconds):
        halves = piece.halves() if piece.seconds >= _SHORTEST_HALVED else ()
        if spoken := [half for half in halves if half.has_speech]:
            return [s for found in _decode(spoken, recognizer, lambda _: None) for s in found]
        text = collapse(recognizer.recognize([piece.samples], forbid_repeats=True)[0][0].text)
    text = " ".join(text.split())
    return [Segment(round(piece.start, 3), round(piece.end, 3), text)] if text else []
