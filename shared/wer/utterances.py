"""References and hypotheses side by side, with each utterance's group and duration."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..errors import DataError
from ..places import find_place
from ..records import Record
from ..records.columns import listing
from ..records.fields import given_dialect, label_of

HYPOTHESIS_FIELDS = ("hyp", "pred_text")
SKIP_ADVICE = "--missing skip scores the ids that every file has"


@dataclass
class Utterances:
    """A batch, in columns. `references` has a column for each, and `hypotheses` for each system."""

    ids: list[Any]
    keys: list[int]
    """A hash of what tells an utterance from every other."""
    groups: list[str]
    seconds: list[float]
    references: list[Sequence[str]]
    hypotheses: list[Sequence[str]]
    skipped: int = 0
    emptied: int = 0


@dataclass(frozen=True)
class Pairing:
    """`by` is the field to group by. `missing` is `error`, `skip` or `empty`."""

    by: str | None = None
    missing: str = "error"

    def of_records(self, records: list[Record]) -> Utterances:
        return self.gather(
            records, list(map(references_of, records)), [hypotheses_of(records)], [""]
        )

    def gather(
        self,
        records: list[Record],
        references: Sequence[Sequence[str | None]],
        systems: list[list[str | None]],
        names: Sequence[str],
    ) -> Utterances:
        """`references` has a row for each record, and `systems` a column for each of `names`."""
        whole: list[tuple[Record, Sequence[Any], Sequence[Any]]] = []
        emptied = 0
        for record, said, *heard in zip(records, references, *systems, strict=True):
            if None in said or None in heard:
                if self.missing == "error":
                    raise DataError(_lacking(record, said, heard, names))
                if None in said or self.missing == "skip":
                    continue
                emptied += 1
                heard = [text or "" for text in heard]
            if whole and len(said) != len(whole[0][1]):
                raise DataError(f"id {record['id']}: every utterance needs as many references")
            whole.append((record, said, heard))
        kept, all_said, all_heard = zip(*whole, strict=True) if whole else ((), (), ())
        groups = [self._group(record) for record in kept] if self.by else [""] * len(kept)
        return Utterances(
            [record["id"] for record in kept],
            [
                hash((str(record["id"]), str(record.get("audio") or record.get("source")), group))
                for record, group in zip(kept, groups, strict=True)
            ],
            groups,
            list(map(_seconds, kept)),
            list(zip(*all_said, strict=True)),
            list(zip(*all_heard, strict=True)),
            len(records) - len(kept),
            emptied,
        )

    def _group(self, record: Record) -> str:
        if self.by != "dialect":
            return label_of(record.get(self.by or "")) or ""
        if "dialect_score" in record and "dialect_given" not in record:
            raise DataError(
                f"id {record['id']}: its dialect is a prediction and none was given; "
                "--by dialect groups by the given dialect"
            )
        given = given_dialect(record)
        place = find_place(given)
        return place.code if place else given or ""


def references_of(record: Record) -> Sequence[str | None]:
    several = record.get("refs")
    if not several:
        return (record.get("text"),)
    if not isinstance(several, list) or not all(isinstance(text, str) for text in several):
        raise DataError(f"id {record['id']}: refs must be a list of strings")
    return several


def hypotheses_of(records: Sequence[Record]) -> list[str | None]:
    """NeMo calls a hypothesis `pred_text`."""
    found = [r["hyp"] if "hyp" in r else r.get("pred_text") for r in records]
    for n in [n for n, text in enumerate(found) if type(text) is not str and text is not None]:
        if isinstance(found[n], list | dict):
            raise DataError(f"id {records[n]['id']}: hyp must be a string")
        found[n] = str(found[n])
    return found


def _seconds(record: Record) -> float:
    """NaN where the record does not say."""
    try:
        if record.get("end"):
            return float(record["end"]) - float(record.get("start") or 0)
        return float(record.get("duration", math.nan))
    except (TypeError, ValueError):
        return math.nan


def _lacking(
    record: Record, said: Sequence[str | None], heard: Sequence[str | None], names: Sequence[str]
) -> str:
    if said[0] is None:
        lacking = f"id {record['id']} has no reference: no text or refs among {listing(record)}"
        return lacking + "; give ad-asr a manifest with transcripts" * ("audio" in record)
    if None in said:
        return f"id {record['id']} is not in --ref number {said.index(None) + 1}; {SKIP_ADVICE}"
    return (
        f"id {record['id']} has no hyp{names[heard.index(None)]}; "
        "--missing skip leaves it out, and --missing empty counts it as silence"
    )
