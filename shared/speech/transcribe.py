"""From clips to transcripts: cut into pieces, batch by length, decode, and mend loops."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from ..batching import by_length
from ..errors import DataError
from ..progress import Advance
from ..records.parallel import one_ahead
from .audio import Clip
from .dialects import Choice
from .loops import collapse, is_loop
from .pieces import Cutting, Piece, cut
from .recognizer import BATCH_CLIPS, Hypothesis, Recognizer

# So much speech is gathered and sorted by length at a time, which is what bounds memory.
_POOL_SECONDS = 300.0
_POOL_PIECES = 96
_BATCH_SECONDS = 300.0
_SHORTEST_HALVED = 4.0
# About two lines of subtitle.
_TIMED = Cutting(longest=8.0, pause=0.6, keep_short=False)


@dataclass(frozen=True)
class Segment:
    """Words, and when they were said, in seconds from the start of the file."""

    start: float
    end: float
    text: str
    dialect: str | None = None
    dialect_score: float = 0.0


@dataclass
class Transcript:
    """What was said in a clip, and the time at which its audio ended."""

    segments: list[Segment] = field(default_factory=list)
    end: float = 0.0

    @property
    def text(self) -> str:
        return " ".join(segment.text for segment in self.segments)

    @property
    def choice(self) -> Choice:
        """The dialect with the most probability, each segment counting by its length."""
        votes: dict[str | None, float] = defaultdict(float)
        for each in self.segments:
            votes[each.dialect] += each.dialect_score * (each.end - each.start)
        if not any(votes.values()):
            return Choice()
        best = max(votes, key=votes.__getitem__)
        return Choice(best, votes[best] / sum(each.end - each.start for each in self.segments))


def transcribe(
    clips: Iterable[Clip],
    recognizer: Recognizer,
    *,
    timed: bool = False,
    all_speech: bool = False,
    advance: Advance = lambda seconds: None,
) -> Iterator[Transcript | DataError]:
    """Yield each clip's transcript in order, or the error that says why it cannot be read."""
    cutting = replace(_TIMED if timed else Cutting(recognizer.window), all_speech=all_speech)
    for pool in one_ahead(_pools(clips, cutting, advance)):
        found = _decode(pool.pieces, recognizer, advance)
        for transcript, segments in zip(pool.owners, found, strict=True):
            transcript.segments += segments
        yield from pool.ended


@dataclass
class _Pool:
    pieces: list[Piece] = field(default_factory=list)
    owners: list[Transcript] = field(default_factory=list)
    ended: list[Transcript | DataError] = field(default_factory=list)
    """The clips that are done once these pieces are."""

    @property
    def full(self) -> bool:
        seconds = sum(piece.seconds for piece in self.pieces)
        return len(self.pieces) >= _POOL_PIECES or seconds >= _POOL_SECONDS


def _pools(clips: Iterable[Clip], cutting: Cutting, advance: Advance) -> Iterator[_Pool]:
    pool = _Pool()
    for clip in clips:
        transcript = Transcript()
        try:
            for piece in cut(clip, cutting):
                transcript.end = round(piece.end, 3)
                if not piece.has_speech:
                    advance(piece.seconds)
                    continue
                if pool.full:
                    yield pool
                    pool = _Pool()
                pool.pieces.append(piece)
                pool.owners.append(transcript)
            pool.ended.append(transcript)
        except DataError as error:
            pool.ended.append(error)
            yield pool
            pool = _Pool()
    yield pool


def _decode(
    pieces: Sequence[Piece], recognizer: Recognizer, advance: Advance
) -> list[list[Segment]]:
    found: list[list[Segment]] = [[] for _ in pieces]
    for batch in in_batches([piece.seconds for piece in pieces]):
        chosen = [pieces[n] for n in batch]
        results = recognizer.recognize([p.samples for p in chosen], [p.dialect for p in chosen])
        for n, hypotheses in zip(batch, results, strict=True):
            found[n] = _mend(pieces[n], hypotheses[0], recognizer)
            advance(pieces[n].seconds)
    return found


def in_batches(seconds: Sequence[float]) -> Iterator[list[int]]:
    """The positions of the clips that a recogniser should take together."""
    return (batch.tolist() for batch in by_length(seconds, _BATCH_SECONDS, BATCH_CLIPS))


def _mend(piece: Piece, best: Hypothesis, recognizer: Recognizer) -> list[Segment]:
    """Decode a loop again: in halves, which keeps true repeats; at last with repeats forbidden."""
    text = best.text
    if is_loop(best, piece.seconds):
        halves = piece.halves() if piece.seconds >= _SHORTEST_HALVED else ()
        if spoken := [half for half in halves if half.has_speech]:
            return [s for found in _decode(spoken, recognizer, lambda _: None) for s in found]
        again = recognizer.recognize([piece.samples], [piece.dialect], forbid_repeats=True)
        text = collapse(again[0][0].text)
    text = " ".join(text.split())
    return [Segment(round(piece.start, 3), round(piece.end, 3), text, *best.choice)] if text else []
