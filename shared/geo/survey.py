"""A point for each model and place, and how their values go with distance."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from ..compare.scores import PLACE_FIELDS, Score, read_scores, report_rows
from ..compare.selection import USUAL_VALUES, Selection, matching, tested_field
from ..correlation import LARGEST_EXACT, spearman
from ..errors import DataError, OptionError
from ..hub import known
from ..places import MSA, Level, Place, find_place, require_place
from ..progress import Note
from ..records import Record
from ..records.columns import listing
from ..records.fields import find_field, label_of
from ..records.grouping import group_by
from ..records.reports import signature
from .distance import distance_km, region_centre


@dataclass(frozen=True)
class Survey:
    anchor: Place
    place: str | None = None
    level: Level = "country"
    covariate: str | None = None
    seed: int = 0


@dataclass(frozen=True)
class Point:
    model: str | None
    place: Place
    value: float
    more: Record


@dataclass(frozen=True)
class Findings:
    value: str
    groups: list[tuple[Record, list[Point]]]
    """Each setting, and its points."""
    signature: str
    counted: Counter[str] | None = None
    """Where the values are counts: all `records`, and those that are `msa` or `unplaced`."""


def find_points(
    batches: Iterable[list[Record]], selection: Selection, survey: Survey, note: Note
) -> Findings:
    """Scores where the records are a report's rows; else counts, which stream."""
    batches = filter(None, batches)
    first = next(batches, None)
    if first is None:
        raise DataError("no records in the input")
    records = chain(first, chain.from_iterable(batches))
    if selection.value or ("text" not in first[0] and first[0].keys() & USUAL_VALUES):
        found = _scores(report_rows(list(records), selection.where), selection, survey, note)
    elif survey.covariate:
        raise OptionError("--covariate needs a --value")
    else:
        found = _counts(records, first, selection, survey, note)
    if not found.groups:
        raise DataError(
            f"nothing names a {survey.level}; MSA has no position, and regions need --level region"
        )
    return found


def _place_field(records: Sequence[Record], survey: Survey) -> str:
    if survey.place:
        return find_field(records, survey.place, "--place")
    usual = ("city", *PLACE_FIELDS) if survey.level == "city" else (*PLACE_FIELDS, "city")
    present = [name for name in usual if any(name in record for record in records)]
    placed = (name for name in present if any(find_place(r.get(name)) for r in records))
    if field := next(chain(placed, present), None):
        return field
    if any(_home(record.get("model")) for record in records):
        return "model"
    raise DataError(f"no place among {listing(records[0])}; use ad-did, or name one with --place")


def _home(model: object) -> Place | None:
    entry = known(model) if isinstance(model, str) else None
    return find_place(entry.dialect) if entry else None


def _located(place: Place | None, level: Level) -> Place | None:
    """At the city level, a country stands for itself."""
    if place and level == "region" and place.code != MSA:
        return region_centre(place.region)
    if place is None or place.latitude is None:
        return None
    return place if level == "city" else find_place(place.country)


def _counts(
    records: Iterable[Record], first: list[Record], selection: Selection, survey: Survey, note: Note
) -> Findings:
    by = [find_field(first, name, "--by") for name in selection.by or ()]
    fields = (_place_field(first, survey), *by)
    tested = [find_field(first, tested_field(each), "--where") for each in selection.where]
    names = (*fields, *tested)
    kinds = Counter(tuple(label_of(record.get(name)) for name in names) for record in records)
    rows = (dict(zip(names, kind, strict=True)) | {"": count} for kind, count in kinds.items())
    groups: dict[tuple[str | None, ...], Counter[Place]] = {}
    totals: Counter[tuple[str | None, ...]] = Counter()
    unplaced: Counter[str] = Counter()
    for row in matching(rows, selection.where):
        name, *setting, count = (row[field] for field in (*fields, ""))
        totals[tuple(setting)] += count
        if place := _located(given := find_place(name), survey.level):
            groups.setdefault(tuple(setting), Counter())[place] += count
        else:
            unplaced[given.code if given else name or f"with no {fields[0]}"] += count
    if unplaced and groups:
        note("left out " + ", ".join(f"{n} {name}" for name, n in unplaced.most_common(8)))
    points = [
        (
            dict(zip(by, key, strict=True)),
            [
                Point(None, place, n, {"share": n / totals[key]})
                for place, n in counts.most_common()
            ],
        )
        for key, counts in groups.items()
    ]
    msa = unplaced.pop(MSA, 0)
    counted = Counter(records=totals.total(), msa=msa, unplaced=unplaced.total())
    signed = signature(anchor=survey.anchor.code, seed=survey.seed)
    return Findings("count", points, signed, counted)


def _scores(rows: list[Record], selection: Selection, survey: Survey, note: Note) -> Findings:
    field = _place_field(rows, survey)
    places = {
        name: require_place(name)
        for r in rows
        if field != "model" and (name := label_of(r.get(field)))
    }
    # Scores on MSA text alone say how each model's own dialect transfers, as in the paper.
    by_model = all(place.code == MSA for place in places.values())
    placed, unplaced = [], set()
    for row in rows:
        name = row["model"] if by_model else label_of(row.get(field))
        given = _home(name) if by_model else places.get(name or "")
        if place := _located(given, survey.level):
            # Each city's layers are reduced first, and only then are the cities averaged.
            city = label_of(row.get("city")) or (given and given.code)
            blanked = dict.fromkeys({field, "country"} - {"model"})
            placed.append(row | blanked | {"dialect": place.code, "city": city})
        elif not (given and given.code == MSA):
            unplaced.add(name or f"rows with no {field}")
    if not placed:
        return Findings("", [], "")
    if unplaced:
        note(f"left out what has no position: {listing(sorted(unplaced))}")
    by = selection.by and (*selection.by, "dialect")
    table = read_scores(placed, replace(selection, by=by), "mean", note)

    def setting(score: Score) -> tuple[tuple[str, object], ...]:
        return tuple(item for item in table.named(score.setting).items() if item[0] != "dialect")

    def point(score: Score) -> Point:
        place = require_place(table.named(score.setting)["dialect"])
        more = {survey.covariate: _covariate(score, survey.covariate)} if survey.covariate else {}
        return Point(score.model, place, score.value, more)

    groups = [
        (dict(key), list(map(point, own))) for key, own in group_by(table.scores, setting).items()
    ]
    signed = table.signature(
        anchor=survey.anchor.code, covariate=survey.covariate, seed=survey.seed
    )
    return Findings(table.value, groups, signed)


def _covariate(score: Score, field: str) -> float:
    value = score.fact(field)
    if value is None:
        raise DataError(
            f"--covariate {field}: missing for {score.model or score.rows[0]['dialect']}"
        )
    return value


def tabulate(found: Findings, survey: Survey) -> list[Record]:
    """The points, nearest or for counts commonest first, and then each setting's summary."""
    rows, summaries = [], []
    for setting, points in found.groups:
        if not found.counted:
            points = sorted(points, key=lambda point: distance_km(survey.anchor, point.place))
        distances = [distance_km(survey.anchor, point.place) for point in points]
        for point, distance in zip(points, distances, strict=True):
            model = {"model": point.model} if point.model else {}
            place = {"dialect": point.place.code, "name": point.place.name, "distance_km": distance}
            rows.append(setting | model | place | {found.value: point.value} | point.more)
        values = [point.value for point in points]
        rho, p = spearman(values, distances, seed=survey.seed)
        summary: Record = {"summary": True, "spearman": rho, "p": p, "n": len(points)}
        if found.counted and len(found.groups) == 1:
            summary = dict(found.counted) | summary
        if survey.covariate:
            given = [point.more[survey.covariate] for point in points]
            for name, result in (
                ("covariate", spearman(values, given, seed=survey.seed)),
                ("partial", spearman(values, distances, given, survey.seed)),
            ):
                summary[f"{name}_spearman"], summary[f"{name}_p"] = result
        test = "exact" if len(points) <= LARGEST_EXACT else "sampled"
        summaries.append(
            setting | summary | {"test": "too few distinct points" if p is None else test}
        )
    return [row | {"signature": found.signature} for row in rows + summaries]
