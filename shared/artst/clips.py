"""Records of speech, each heard once before training so that no fault waits for its turn."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from ..errors import DataError
from ..progress import Progress
from ..records import Record
from ..records.atomic import file_version
from ..records.fields import label_of, split_name
from ..records.parallel import Claim, ordered_map
from ..records.source import Source
from ..speech.audio import RATE, Clip, Samples, read_blocks, read_clip
from ..speech.manifests import clip_of, read_speech, reject
from ..training.heldout import Parts, divide
from ..training.workspace import Workspace, digest

# transformers' masking of audio needs ten frames.
SHORTEST_SECONDS = 0.25
_CLIPS_A_TASK = 32
_MOST_HELD_OUT = 2000
_FEWEST_SPEAKERS = 5


@dataclass(frozen=True)
class Utterance:
    record: Record
    seconds: float

    @property
    def clip(self) -> Clip:
        return clip_of(self.record)


def samples_of(clip: Clip) -> Samples:
    """With silence after a clip that is too short for a model."""
    samples = read_clip(clip)
    return np.pad(samples, (0, max(0, int(SHORTEST_SECONDS * RATE) - len(samples))))


def read_untested(source: Source) -> list[Record]:
    """All records but those of the test split, which training never opens."""
    records = chain.from_iterable(read_speech(source))
    if not (kept := [r for r in records if split_name(r.get("split")) != "test"]):
        raise DataError("no records to train on in the input")
    return kept


def measure(
    records: Sequence[Record], source: Source, workspace: Workspace, progress: Progress
) -> list[Utterance]:
    """Decode every clip, since a header can promise more than its file holds."""
    clips = list(map(clip_of, records))

    def listen() -> list[float | str]:
        tasks = (clips[n : n + _CLIPS_A_TASK] for n in range(0, len(clips), _CLIPS_A_TASK))
        found: list[float | str] = []
        with progress("clips", len(clips)) as advance:
            for lengths in ordered_map(_lengths, tasks, parallel=True):
                found += lengths
                advance(len(lengths))
        return found

    key = digest((file_version(clip.path), clip.start, clip.end) for clip in clips)
    found = workspace.once("clips", key, listen)
    faults = {n: each for n, each in enumerate(found) if isinstance(each, str)}
    return [Utterance(records[n], found[n]) for n in without(faults, records, source)]


def _lengths(clips: Sequence[Clip], _claim: Claim) -> list[float | str]:
    found: list[float | str] = []
    for clip in clips:
        try:
            found.append(sum(map(len, read_blocks(clip, 60 * RATE))) / RATE)
        except DataError as error:
            found.append(str(error))
    return found


def without(faults: Mapping[int, str], records: Sequence[Record], source: Source) -> list[int]:
    """The positions of the sound records. Any other stops the run, or is skipped."""
    for n, fault in faults.items():
        message = f"id {records[n]['id']}: {fault}"
        if not source.reading.skip_bad:
            message += f" ({len(faults)} of {len(records)} records cannot be used; "
            message += "--rejects FILE sets them aside)"
        reject(source, records[n], message)
    if len(faults) == len(records):
        raise DataError(f"every record is bad; the first: {source.first_fault}")
    return [n for n in range(len(records)) if n not in faults]


def sift(
    utterances: Sequence[Utterance], fault_of: Callable[[Utterance], str | None], source: Source
) -> list[Utterance]:
    faults = {n: fault for n, each in enumerate(utterances) if (fault := fault_of(each))}
    return [utterances[n] for n in without(faults, [u.record for u in utterances], source)]


def hold_out(
    records: Sequence[Record], strata: Sequence[str | None] | None, share: float, seed: int
) -> Parts:
    """Whole speakers where there are enough, or else whole recordings, or else clips."""
    speakers = [label_of(r.get("speaker", r.get("client_id"))) for r in records]
    recordings = [record["audio"] for record in records]
    enough = (
        groups
        for groups in (speakers, recordings)
        if None not in groups and len(set(groups)) >= _FEWEST_SPEAKERS
    )
    share = min(share, _MOST_HELD_OUT / len(records))
    return divide(records, strata, share, seed, next(enough, range(len(records))))


def describe(utterances: Sequence[Utterance]) -> str:
    """Names the audio among a run's facts. It survives a move to another disk."""
    return digest((u.clip.path.name, u.clip.start, u.seconds) for u in utterances)
