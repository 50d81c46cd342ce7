"""Files with a word on each row: CoNLL, CoNLL-U, and tables of tokens."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from ..errors import DataError
from . import Record
from .blocks import Bad, BadRecordError, Block, Parsed, Reading, check_decoded, decode
from .columns import named, require
from .streams import line_blocks

Word = tuple[str, str]
Rows = list[tuple[int, list[str]]]
"""Rows of cells, each with its line number."""

WORD_LIMIT = 1_000_000
_SENTENCE_ID = re.compile(r"#\s*sent_id\s*=\s*(.*)")
_RANGE = re.compile(r"(\d{1,9})-(\d{1,9})")
_TAG = re.compile(r"[A-Z][\w+:$.-]*", re.ASCII)
_SPAN_TAG = re.compile(r"O|[BIES]-\S+")
_UPOS = {"ADJ", "ADP", "ADV", "CCONJ", "DET", "NOUN", "PRON", "PROPN", "PUNCT", "VERB"}


def sentence_record(words: Sequence[Word], reading: Reading) -> Record:
    if reading.join_clitics:
        words = _join_marked(words)
    tokens = [token for token, _ in words]
    return {"text": " ".join(tokens), "tokens": tokens, "tags": [tag for _, tag in words]}


def _join_marked(segments: Sequence[Word]) -> list[Word]:
    """A proclitic ends with `+` and an enclitic starts with one."""
    words: list[Word] = []
    open_ended = False
    for token, tag in segments:
        stem = token.strip("+")
        marked = any(map(str.isalpha, stem))
        if words and (open_ended or (marked and token.startswith("+"))):
            words[-1] = (words[-1][0] + (stem if marked else token), f"{words[-1][1]}+{tag}")
        else:
            words.append((stem if marked else token, tag))
        open_ended = marked and token.endswith("+")
    return words


@dataclass
class _Sentences:
    """Gathers words into sentences. One bad row rejects its whole sentence."""

    name: str
    reading: Reading
    parsed: Parsed = field(default_factory=Parsed)
    words: list[Word] = field(default_factory=list)
    raw: list[str] = field(default_factory=list)
    id: str | None = None
    fault: tuple[int, str] | None = None

    def add(self, line: int, cells: list[str], word: int, tag: int) -> None:
        self.raw.append("\t".join(cells))
        if len(self.raw) > WORD_LIMIT:
            raise DataError(f"{self.name}:{line}: a sentence passes {WORD_LIMIT:,} words")
        try:
            check_decoded(self.raw[-1])
            if len(cells) <= max(word, tag, 1) or not cells[tag].strip():
                raise BadRecordError("expected a word and its tag")
            if form := " ".join(cells[word].split()):  # Some files tag stray white space.
                self.words.append((form, cells[tag].strip()))
        except BadRecordError as error:
            self.fault = self.fault or (line, str(error))

    def end(self) -> None:
        if self.fault:
            self.parsed.bad.append(Bad(*self.fault, "\n".join(self.raw) + "\n"))
        elif self.words:
            given = {} if self.id is None else {"id": self.id}
            self.parsed.records.append(given | sentence_record(self.words, self.reading))
        self.words, self.raw, self.id, self.fault = [], [], None, None

    def take(self) -> Parsed:
        parsed, self.parsed = self.parsed, Parsed()
        return parsed


def _column(given: str | None, default: int, option: str) -> int:
    if given is not None and not (given.isdecimal() and int(given) > 0):
        raise DataError(f"{option} {given}: this file has no header; give a column number")
    return default if given is None else int(given) - 1


def _numbered_lines(chunks: Iterable[bytes], name: str) -> Iterator[list[tuple[int, str]]]:
    for number, block in line_blocks(chunks, name):
        yield list(enumerate(decode(block)[0].split("\n")[:-1], number))


def read_conll(chunks: Iterable[bytes], name: str, reading: Reading) -> Iterator[Block]:
    """The word comes first and the tag last; a blank line ends a sentence."""
    word, tag = _column(reading.field, 0, "--field"), _column(reading.tag_field, -1, "--tag-field")
    sentences = _Sentences(name, reading)
    for lines in _numbered_lines(chunks, name):
        for number, line in lines:
            cells = conll_cells(line)
            if not cells or cells[0] == "-DOCSTART-":
                sentences.end()
            elif sentences.raw or not is_comment(line):
                sentences.add(number, cells, word, tag)
        yield sentences.take()
    sentences.end()
    yield sentences.take()


def is_comment(line: str) -> bool:
    """`# O` is a tagged word, not a comment."""
    return line.startswith("# ") and (" = " in line or len(line.split()) > 2)


def conll_cells(line: str) -> list[str]:
    return line.rstrip("\t ").split("\t") if "\t" in line.strip() else line.split()


def looks_tagged(rows: Sequence[list[str]]) -> bool:
    """Single words with tags and no header: of entities, or in sentences parted by empty rows."""
    words = [cells for cells in rows if "".join(cells).strip()]
    tags = [
        cells[-1]
        for cells in words
        if len(cells) == len(words[0]) > 1
        and _TAG.fullmatch(cells[-1])
        and all(" " not in cell.strip() for cell in cells)
        and all(map(str.isascii, cells[1:]))
    ]
    if len(words) < 2 or len(tags) < 0.9 * len(words) or is_word_table(words[0]):
        return False
    if 10 * sum(map(bool, map(_SPAN_TAG.fullmatch, tags))) > 9 * len(tags):
        return bool(_SPAN_TAG.fullmatch(words[0][-1]))
    return len(words) < len(rows) and words[0][-1].isupper()


def read_conllu(chunks: Iterable[bytes], name: str, reading: Reading) -> Iterator[Block]:
    word, tag = _column(reading.field, 1, "--field"), _column(reading.tag_field, -1, "--tag-field")
    sentences = _Sentences(name, reading)
    surface, parts, left = "", 0, 0
    for lines in _numbered_lines(chunks, name):
        if tag < 0:
            tag = _upos_column([line.split("\t") for _, line in lines])
        for number, line in lines:
            cells = line.split("\t")
            if not line.strip():
                sentences.end()
                left = 0
            elif line.startswith("#"):
                if found := _SENTENCE_ID.match(line):
                    sentences.end()
                    sentences.id = found[1].encode(errors="replace").decode().strip()
            elif not cells[0][:1].isdecimal():
                sentences.parsed.bad.append(Bad(number, "neither a word nor a comment", line))
            elif (span := _RANGE.fullmatch(cells[0])) and len(cells) > word:
                parts = left = (int(span[2]) - int(span[1]) + 1) * reading.join_clitics
                surface = cells[word].encode(errors="replace").decode()
            elif "." not in cells[0]:  # Decimal ids are empty nodes, which are not in the text.
                sentences.add(number, cells, word, tag)
                left -= 1
                if left == 0 and not sentences.fault:
                    forms, tags = zip(*sentences.words[-parts:], strict=True)
                    whole = "".join(forms) if surface == "_" else surface
                    sentences.words[-parts:] = [(whole, "+".join(tags))]
        yield sentences.take()
    sentences.end()
    yield sentences.take()


def _upos_column(rows: list[list[str]]) -> int:
    """The fourth, unless a treebank puts columns of its own before it, as NArabizi does."""
    wide = [cells for cells in rows if len(cells) > 10]
    return max(range(3, 8), key=lambda i: sum(cells[i] in _UPOS for cells in wide))


def is_word_table(header: Sequence[str]) -> bool:
    return bool(named(header, "word") and named(header, "tag"))


def read_word_table(
    blocks: Iterable[tuple[Rows, list[Bad]]], header: Sequence[str], name: str, reading: Reading
) -> Iterator[Block]:
    """A sentence ends at an empty row, an EOS row, or where the sentence column changes."""
    word, tag = named(header, "word")[0], named(header, "tag")[0]
    if reading.field:
        word = require(header, reading.field, "--field")
    if reading.tag_field:
        tag = require(header, reading.tag_field, "--tag-field")
    key = next(iter(named(header, "sentence")), None)
    sentences = _Sentences(name, reading)
    for rows, bad in blocks:
        sentences.parsed.bad += bad
        for number, cells in rows:
            whole = len(cells) >= len(header)
            if not "".join(cells).strip():
                if key is None:
                    sentences.end()
            elif whole and cells[word] == cells[tag] == "EOS":
                sentences.end()
            else:
                if key is not None and whole and cells[key] not in ("", sentences.id):
                    sentences.end()
                    sentences.id = cells[key].encode(errors="replace").decode()
                sentences.add(number, cells, word, tag)
        yield sentences.take()
    sentences.end()
    yield sentences.take()
