"""JSON lines, JSON arrays and the archive's tweets.js."""

import codecs
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from operator import itemgetter
from typing import Any

import orjson

from ..errors import DataError
from . import Record
from .blocks import NOT_UTF8, Bad, BadRecordError, Block, Parsed, Reading, check_decoded, decode
from .columns import complete, field_names, renamed
from .streams import RECORD_LIMIT, TOO_LONG, line_blocks, refuse_failure
from .tweets import TWEET_KEYS, unwrap

DEPTH_LIMIT = 254
_TOO_DEEP = f"nested deeper than the limit of {DEPTH_LIMIT} levels"
_OUTLINE = bytes.maketrans(b"-123456789[", b"0000000000{")
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_LENIENT = json.JSONDecoder(parse_constant=lambda _: None, strict=False)
_ARCHIVE_PREFIX = re.compile(r"\s*window\.[\w.]+\s*=")
_SPACE = re.compile(r"[\s,;]*")


def read_jsonl(chunks: Iterable[bytes], name: str, reading: Reading) -> Iterator[Block]:
    for number, block in line_blocks(chunks, name):
        yield partial(_parse_lines, block, number, reading)


def _parse_lines(block: bytes, first: int, reading: Reading) -> Parsed:
    outline = block.translate(_OUTLINE)
    exact = not _has_long_number(outline)
    if exact:
        # Parsing the block as one array saves a call for each line.
        with suppress(orjson.JSONDecodeError, KeyError, TypeError, BadRecordError):
            items = orjson.loads(b"[%b]" % (commas := block.replace(b"\n", b",\n"))[:-2])
            if len(items) == len(commas) - len(block) and _are_ready(items, reading):
                for item in items if outline.count(b"{") - len(items) >= DEPTH_LIMIT else ():
                    _check_depth(item)
                return Parsed(items)
    parsed = Parsed()
    for number, line in enumerate(block.split(b"\n"), first):
        if line and not line.isspace():
            try:
                parsed.records += _records(_load(line, exact), reading)
            except BadRecordError as error:
                parsed.bad.append(Bad(number, str(error), decode(line)[0]))
    return parsed


def load_own(block: bytes) -> list[Record]:
    """JSON lines that we wrote ourselves."""
    load: Any = json.loads if _has_long_number(block.translate(_OUTLINE)) else orjson.loads
    return list(map(load, block.splitlines()))


def _has_long_number(outline: bytes) -> bool:
    """orjson would round an integer of more than 64 bits through a float."""
    before_runs = outline.split(b"0" * 20)[:-1]
    return any(piece.rstrip().endswith((b":", b",", b"{")) for piece in before_runs)


def _are_ready(items: list[Any], reading: Reading) -> bool:
    """Whether these need nothing done to them, as one command's output does in the next."""
    if set(map(type, map(itemgetter("text"), items))) != {str}:
        return False
    keys = tuple(sorted(set().union(*items)))
    if reading.field or reading.id_field or "tokens" in keys or not TWEET_KEYS.isdisjoint(keys):
        return False
    return field_names(keys, reading) == keys


def _load(line: bytes, exact: bool) -> Any:
    try:
        item = orjson.loads(line) if exact else _load_leniently(line)
    except orjson.JSONDecodeError:
        item = _load_leniently(line)
    if len(line) > 2 * DEPTH_LIMIT:
        _check_depth(item)
    return item


def _load_leniently(line: bytes) -> Any:
    """Accept what Python's own json writes: NaN, huge integers, half an emoji."""
    text = decode(line)[0].lstrip("\ufeff")
    check_decoded(text)
    try:
        return _without_surrogates(_LENIENT.decode(text), text)
    except RecursionError:
        raise BadRecordError(_TOO_DEEP) from None
    except ValueError as error:
        raise BadRecordError(f"not valid JSON: {_cause(error)}") from None


def _cause(error: ValueError) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"{error.msg.removesuffix(' at').lower()} at column {error.colno}"
    return "a number has too many digits"


def _without_surrogates(item: Any, source: str) -> Any:
    if not _SURROGATE.search(source):
        return item
    return json.loads(json.dumps(item, ensure_ascii=False).encode(errors="ignore"))


def _check_depth(item: Any) -> None:
    """The limit is that of orjson's writer, which finds it far quicker than a walk does."""
    try:
        orjson.dumps(item)
    except orjson.JSONEncodeError:
        level = [item]
        for _ in range(DEPTH_LIMIT + 1):
            nested = [each for each in level if isinstance(each, dict | list)]
            level = [
                v for each in nested for v in (each.values() if isinstance(each, dict) else each)
            ]
        if nested:
            raise BadRecordError(_TOO_DEEP) from None


def _records(item: Any, reading: Reading) -> list[Record]:
    if isinstance(item, dict):
        if TWEET_KEYS.isdisjoint(item) or reading.field in ("full_text", "data"):
            return [complete(renamed(item, reading))]
        return [complete(renamed(each, reading)) for each in unwrap(item)]
    if isinstance(item, str):
        return [{"text": item}]
    if isinstance(item, list) and all(isinstance(each, dict) for each in item):
        return [record for each in item for record in _records(each, reading)]
    raise BadRecordError("not a JSON object")


def read_json(chunks: Iterable[bytes], name: str, reading: Reading) -> Iterator[Block]:
    """The items of arrays, or objects that span lines, without holding the file in memory."""
    pending, line, in_array, retry_at = "", 1, False, 0
    for text in _with_end(chunks):
        pending += text or ""
        if text is not None and len(pending) < retry_at:
            continue
        parsed = Parsed()
        prefix = None if in_array else _ARCHIVE_PREFIX.match(pending)
        counted, at = 0, prefix.end() if prefix else 0
        while (at := _skip_space(pending, at)) < len(pending):
            line, counted = line + pending.count("\n", counted, at), at
            if pending[at] == ("]" if in_array else "["):
                in_array, at = not in_array, at + 1
                continue
            try:
                item, end = _LENIENT.raw_decode(pending, at)
            except RecursionError:
                raise DataError(f"{name}:{line}: {_TOO_DEEP}") from None
            except ValueError as error:
                if text is not None and len(pending) - at <= RECORD_LIMIT:
                    break  # The rest of this item may be on its way.
                cause = f"not valid JSON: {_cause(error)}" if text is None else TOO_LONG
                raise DataError(f"{name}:{line}: {cause}") from None
            _add_item(parsed, item, pending[at:end], line, reading)
            at = end
        line, pending = line + pending.count("\n", counted, at), pending[at:]
        retry_at = min(2 * len(pending), RECORD_LIMIT)  # Doubling keeps a long item linear.
        yield parsed
    if in_array:
        raise DataError(f"{name}:{line}: cut short: the array is never closed")


def _with_end(chunks: Iterable[bytes]) -> Iterator[str | None]:
    yield from codecs.iterdecode(chunks, "utf-8", "surrogateescape")
    yield None


def _skip_space(text: str, at: int) -> int:
    space = _SPACE.match(text, at)
    return space.end() if space else at


def _add_item(parsed: Parsed, item: Any, source: str, line: int, reading: Reading) -> None:
    try:
        refuse_failure(source.encode())
        if len(source) > 2 * DEPTH_LIMIT:
            _check_depth(item)
        parsed.records += _records(_without_surrogates(item, source), reading)
    except UnicodeEncodeError:
        parsed.bad.append(Bad(line, NOT_UTF8, source))
    except BadRecordError as error:
        parsed.bad.append(Bad(line, str(error), source))
