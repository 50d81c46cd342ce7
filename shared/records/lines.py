"""Plain text, a record a line, alone or beside a file of labels."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice

from ..errors import DataError
from . import Record
from .blocks import Bad, BadRecordError, Block, Parsed, Reading, check_decoded, decode
from .columns import complete
from .streams import line_blocks, read_lines
from .words import sentence_record


def read_text(chunks: Iterable[bytes], name: str, reading: Reading) -> Iterator[Block]:
    for number, block in line_blocks(chunks, name):
        yield partial(_parse, block, number, reading.keep_blank)


def _parse(block: bytes, first: int, keep_blank: bool) -> Parsed:
    """Records are numbered by line, so parallel files stay aligned across blank lines."""
    text, suspect = decode(block)
    lines = dict(enumerate(text.split("\n")[:-1], first))
    bad = []
    for number, line in list(lines.items()) if suspect else ():
        try:
            check_decoded(line)
        except BadRecordError as error:
            bad.append(Bad(number, str(error), lines.pop(number)))
    numbers = [n for n, line in lines.items() if keep_blank or (line and not line.isspace())]
    return Parsed([{"text": lines[number]} for number in numbers], bad, numbers)


def read_paired(path: str, label_path: str, reading: Reading) -> Iterator[Block]:
    """Line n of the label file holds the label of sentence n, or a tag for each of its words."""
    pairs = _pairs(path, label_path, reading.encoding)
    head = list(islice(pairs, 1000))
    counts = [(len(text.split()), len(label.split())) for _, text, label in head]
    telling = [words == labels for words, labels in counts if words > 1]
    per_word = 2 * sum(telling) > len(telling)
    pairs = chain(head, pairs)
    while batch := list(islice(pairs, 1000)):
        parsed = Parsed(numbers=(numbers := list[int]()))
        for number, text, label in batch:
            try:
                parsed.records.append(_labelled(text, label, per_word, reading))
                numbers.append(number)
            except BadRecordError as error:
                parsed.bad.append(Bad(number, str(error), f"{text}\t{label}"))
        yield parsed


def _pairs(path: str, label_path: str, encoding: str | None) -> Iterator[tuple[int, str, str]]:
    labels = read_lines(label_path, encoding)
    for number, text in enumerate(read_lines(path, encoding), 1):
        label = next(labels, None)
        if label is None and text.strip():
            raise DataError(f"{label_path}: ends before line {number} of {path}")
        if label is not None and (text.strip() or label.strip()):
            yield number, text, label
    if any(label.strip() for label in labels):
        raise DataError(f"{label_path}: has more lines than {path}")


def _labelled(text: str, label: str, per_word: bool, reading: Reading) -> Record:
    if not per_word:
        return {"text": text, "label": label.strip()}
    words = complete({"tokens": text.split(), "tags": label.split()})
    return sentence_record(list(zip(words["tokens"], words["tags"], strict=True)), reading)
