"""Balance, split and upsample a set of records, in that order."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from ..errors import DataError
from ..progress import Note
from ..records import Record
from ..records.fields import find_field, label_of, split_name
from .duplicates import text_keys
from .parts import assign_parts
from .sampling import balance, upsample

_PART_NAMES = {2: ("train", "test"), 3: ("train", "dev", "test")}


@dataclass(frozen=True)
class Plan:
    ratio: tuple[float, ...] | None = None
    stratify: str | None = None
    group: str | None = None
    balance: str | None = None
    unit: str | None = None
    limit: int | None = None
    upsample: str | None = None
    seed: int = 0


def arrange(records: list[Record], plan: Plan, note: Note) -> list[Record]:
    """The records that remain, in their order."""
    if records and (plan.balance or plan.limit):
        records = _balanced(records, plan, note)
    if records and plan.ratio:
        _assign(records, plan, plan.ratio, note)
    if records and plan.upsample:
        classes = _column(records, plan.upsample, "--upsample")
        parts = _parts(records)
        if any(parts):
            if "train" not in parts:
                raise DataError("--upsample: no record's split is train; give a --ratio")
            classes = [c if p == "train" else None for c, p in zip(classes, parts, strict=True)]
        records = [records[item] for item in upsample(classes, plan.seed)]
    return records


def _column(records: Sequence[Record], wanted: str, option: str) -> list[str | None]:
    field = find_field(records, wanted, option)
    values = [label_of(record.get(field)) for record in records]
    if not any(values):
        raise DataError(f"{option} {wanted}: the field is empty in every record")
    return values


def _parts(records: Sequence[Record]) -> list[str | None]:
    given = [label_of(record.get("split")) for record in records]
    names = {value: split_name(value) or value for value in set(given)}
    return [names[value] for value in given]


def _balanced(records: list[Record], plan: Plan, note: Note) -> list[Record]:
    groups: list[str | None] = ["all"] * len(records)
    if plan.balance:
        groups = _column(records, plan.balance, "--balance")
    if None in groups:
        note(f"dropped {groups.count(None)} with no {plan.balance}")
        records = [record for record, group in zip(records, groups, strict=True) if group]
        groups = [group for group in groups if group]
    tagged = all(isinstance(record.get("tags"), list) for record in records)
    sizes = [1] * len(records)
    if plan.unit == "tokens" or (plan.unit is None and tagged):
        sizes = [len(record.get("tokens") or record.get("text", "").split()) for record in records]
    parts = [None] * len(records) if plan.ratio else _parts(records)
    return [records[item] for item in balance(groups, parts, sizes, plan.limit, plan.seed)]


def _assign(records: list[Record], plan: Plan, ratio: Sequence[float], note: Note) -> None:
    keys = text_keys([record.get("text", "") for record in records])
    texts: list[Hashable] = [key if key.strip() else item for item, key in enumerate(keys)]
    groups = texts
    if plan.group:
        named = _column(records, plan.group, "--group")
        groups = [name or item for item, name in enumerate(named)]
        joined = _join(groups, texts)
        if max(Counter(joined).values()) <= len(records) * max(ratio) / sum(ratio):
            groups = joined
        elif len(set(joined)) < len(set(groups)):
            note("too many groups share a text to keep equal texts on one side; try --dedupe")
    names = _PART_NAMES[len(ratio)]
    parts = assign_parts(groups, ratio, _strata(records, plan), plan.seed)
    if empty := [name for part, name in enumerate(names) if ratio[part] and part not in parts]:
        kind = f"values of {plan.group}" if plan.group else "distinct texts"
        raise DataError(f"{len(set(groups))} {kind} are too few to leave any for {empty[0]}")
    for record, part in zip(records, parts, strict=True):
        if record.get("split"):
            record.setdefault("split_given", record["split"])
        record["split"] = names[part]


def _strata(records: list[Record], plan: Plan) -> list[Hashable] | None:
    usual = (name for name in ("label", "dialect") if any(_is_label(r.get(name)) for r in records))
    fields = [plan.stratify or next(usual, None), plan.balance, plan.upsample]
    columns = [_column(records, field, "--stratify") for field in fields if field]
    return list(zip(*columns, strict=True)) or None


def _is_label(value: object) -> bool:
    return isinstance(value, str | int) and value != ""


def _join(groups: Sequence[Hashable], texts: Sequence[Hashable]) -> list[Hashable]:
    """Groups that share a text, directly or through others, become one."""
    from scipy.cluster.hierarchy import DisjointSet

    sets = DisjointSet(groups)
    first: dict[Hashable, Hashable] = {}
    for group, text in zip(groups, texts, strict=True):
        sets.merge(first.setdefault(text, group), group)
    return [sets[group] for group in groups]
