"""Join files of references and hypotheses on id. The first streams; the others wait in memory."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from ..errors import DataError
from ..records import Record
from .transcripts import Transcripts
from .utterances import (
    HYPOTHESIS_FIELDS,
    SKIP_ADVICE,
    Pairing,
    Utterances,
    hypotheses_of,
    references_of,
)

_DETAILS = ("duration", "start", "end", "dialect_given", "dialect_score")


@dataclass
class _Held:
    """A file's texts by id, and what its records say of their groups and durations."""

    file: Transcripts
    texts: dict[str, str | None] = field(default_factory=dict)
    details: dict[str, Record] = field(default_factory=dict)
    size: int = 0

    def take(self, ids: Sequence[str]) -> list[str | None]:
        return [self.texts.pop(name, None) for name in ids]


def join(
    references: Sequence[Transcripts], systems: Sequence[Transcripts], pairing: Pairing
) -> Iterator[Utterances]:
    """With no `references`, the first system's file has them too, as ad-asr's output does."""
    first = (references or systems)[0]
    more = [_hold(file, pairing, is_system=False) for file in references[1:]]
    held = [_hold(file, pairing, is_system=True) for file in systems if file is not first]
    names = [f" in {file.name}" for file in systems]
    seen: set[str] = set()
    for records in first.batches():
        ids = [str(record["id"]) for record in records]
        for name in ids:
            if name in seen:
                raise _twice(first, name)
            seen.add(name)
        said = list(map(references_of, records))
        for each in more:
            said = [(*texts, text) for texts, text in zip(said, each.take(ids), strict=True)]
        heard = [] if references else [hypotheses_of(records)]
        heard += [each.take(ids) for each in held]
        for each in filter(lambda each: each.details, held):
            records = [each.details.pop(n, {}) | r for n, r in zip(ids, records, strict=True)]
        yield pairing.gather(records, said, heard, names)

    for each in more + held:
        if first.layout == each.file.layout == "plain" and each.size != len(seen):
            raise DataError(
                f"{first.name} has {len(seen)} lines and {each.file.name} has {each.size}; "
                "lines without ids must match one to one"
            )
        if each.texts and pairing.missing == "error":
            name = next(iter(each.texts))
            raise DataError(f"id {name} is in {each.file.name} but not {first.name}; {SKIP_ADVICE}")
    unmatched = {name for each in more + held for name in each.texts}
    yield Utterances([], [], [], [], [], [], skipped=len(unmatched))


def _hold(file: Transcripts, pairing: Pairing, *, is_system: bool) -> _Held:
    held, wanted = _Held(file), {*_DETAILS, pairing.by or "end"}
    has_hyp = False
    for records in file.batches():
        # Beside a `hyp`, `text` is the reference, and must never be scored as the hypothesis.
        if is_system and not has_hyp and any(n in r for r in records for n in HYPOTHESIS_FIELDS):
            has_hyp, held.texts = True, dict.fromkeys(held.texts)
        texts = hypotheses_of(records) if has_hyp else [record.get("text") for record in records]
        for record, text in zip(records, texts, strict=True):
            if (name := str(record["id"])) in held.texts:
                raise _twice(file, name)
            held.texts[name] = text
            if not wanted.isdisjoint(record):
                held.details[name] = {key: record[key] for key in wanted.intersection(record)}
    held.size = len(held.texts)
    return held


def _twice(file: Transcripts, name: str) -> DataError:
    return DataError(f"{file.name}: the id {name} comes twice")
