"""Which column is the text, the id, the label: the names that people give them."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from . import Record
from .blocks import BadRecordError, Reading

# Spelt as `plain_name` gives them. Among ids, the earlier name wins.
_NAMES = {
    "text": "text fulltext tweet tweets tweettext tweetcontent content rawcontent sentence "
    "sentences sent post comment comments commenttext review message body utterance transcript "
    "transcription tweetswithdecodedemojis نص النص تغريده التغريده تغريدات التغريدات نصالتغريده "
    "جمله الجمله تعليق التعليق محتوي المحتوي منشور المنشور",
    "id": "id idstr tweetid statusid sentid sentidbtec sentenceid postid commentid uttid "
    "utteranceid معرف المعرف رقم الرقم رقمالتغريده معرفالتغريده",
    "tokens": "tokens words",
    "tags": "tags nertags postags",
    "word": "token word form كلمه الكلمه",
    "tag": "tag pos upos ner postag nertag label وسم الوسم",
    "sentence": "sentence sentid sentenceid sentenceidx sentenceno sent رقمالجمله",
}
NAMES = {role: names.split() for role, names in _NAMES.items()}
SPANS_ARE_NOT_READ = "holds spans, which are not read; give a tag for each word, such as B-PER"
_OWN_FIELDS = {"split", "source", "dialect", "region", "city", "audio", "hyp", "refs", "pred"}
_LABEL = re.compile(r"(?:^|[\W_])label$|^(?:ال)?تصنيف$", re.IGNORECASE)
_NADI_NUMBER = re.compile(r"^#\d+")
_SPELLING = str.maketrans("أإآةى", "اااهي")


def plain_name(name: str) -> str:
    """`#1 tweet_ID` and `Tweet ID` are both `tweetid`."""
    letters = filter(str.isalnum, _NADI_NUMBER.sub("", name.strip()))
    return "".join(letters).casefold().translate(_SPELLING)


def named(names: Sequence[str], role: str) -> list[int]:
    """The positions of the columns that have one of the role's usual names, best first."""
    plain = [plain_name(name) for name in names]
    return [i for usual in NAMES[role] for i, name in enumerate(plain) if name == usual]


def position(names: Sequence[str], wanted: str) -> int | None:
    """The column that the user means: by name, in any case, or by its number from 1."""
    if wanted in names:
        return names.index(wanted)
    plain = [plain_name(name) for name in names]
    if plain_name(wanted) and plain_name(wanted) in plain:
        return plain.index(plain_name(wanted))
    return int(wanted) - 1 if wanted.isdecimal() and 0 < int(wanted) <= len(names) else None


def require(names: Sequence[str], wanted: str, option: str) -> int:
    found = position(names, wanted)
    if found is None:
        raise BadRecordError(f"{option} {wanted}: no such column among {listing(names)}")
    return found


def listing(names: Iterable[str]) -> str:
    shown = [repr(name[:40]) for name in names]
    return ", ".join(shown[:30] + ["..."] * (len(shown) > 30)) or "none"


@lru_cache(maxsize=256)
def field_names(names: tuple[str, ...], reading: Reading) -> tuple[str, ...]:
    """The field that each column becomes. Columns with no role keep their names."""
    roles = {i: role for role, i in _roles(names, reading).items()}
    taken = set(roles.values())
    fields = []
    for i, name in enumerate(names):
        field = roles.get(i, name)
        if i not in roles:
            while field in taken:
                field += "_given"
            taken.add(field)
        fields.append(field)
    return tuple(fields)


def renamed(item: Record, reading: Reading) -> Record:
    names = tuple(item)
    fields = field_names(names, reading)
    return item if fields == names else dict(zip(fields, item.values(), strict=True))


def _roles(names: tuple[str, ...], reading: Reading) -> dict[str, int]:
    roles: dict[str, int] = {}

    def assign(role: str, candidates: Iterable[int]) -> None:
        exact = [names.index(role)] if role in names else []
        free = [i for i in (*exact, *candidates) if i not in roles.values()]
        if free:
            roles.setdefault(role, free[0])

    if reading.field:
        roles["text"] = require(names, reading.field, "--field")
    if reading.id_field:
        roles["id"] = require(names, reading.id_field, "--id-field")
    if reading.tag_field:
        roles["tags"] = require(names, reading.tag_field, "--tag-field")
    texts = named(names, "text")
    if len(texts) == 1 or (texts and plain_name(names[texts[0]]) == "text"):
        assign("text", texts)
    # A report's `words` is a count; only beside tags are they the sentence's words.
    tags = named(names, "tags")
    if "tokens" in map(plain_name, names) or tags:
        assign("tokens", named(names, "tokens"))
    if "tokens" in roles and len(tags) == 1:
        assign("tags", tags)
    if reading.need_text and not roles.keys() & {"text", "tokens"}:
        problem = "several columns could be the text" if texts else "no text column"
        raise BadRecordError(f"{problem} among {listing(names)}; name one with --field")
    # Beside a clip, as in Common Voice, a sentence's id is that of a prompt which many people read.
    spoken = not {"path", "audio"}.isdisjoint(names)
    assign("id", (i for i in named(names, "id") if not (spoken and names[i].startswith("sent"))))
    labels = [i for i, name in enumerate(names) if _LABEL.search(name.strip())]
    assign("label", sorted(labels, key=lambda i: plain_name(names[i]) != "label"))
    for i, name in enumerate(names):
        if name.strip().casefold() in _OWN_FIELDS:
            assign(name.strip().casefold(), [i])
    return roles


def complete(record: Record) -> Record:
    """Check the fields that tools rely on, and fill `text` from the words."""
    if type(record.get("text")) is str and "tokens" not in record:
        return record
    tokens, tags = record.get("tokens"), record.get("tags")
    if isinstance(tokens, list):
        if not all(isinstance(token, str) for token in tokens):
            raise BadRecordError("tokens must be strings")
        if isinstance(tags, list) and len(tags) != len(tokens):
            if any(isinstance(tag, list | dict) for tag in tags):
                raise BadRecordError(f"the tags' field {SPANS_ARE_NOT_READ}")
            raise BadRecordError(f"{len(tokens)} tokens but {len(tags)} tags")
        if not record.get("text"):
            record["text"] = " ".join(tokens)
    text = record.get("text", "")
    if isinstance(text, list | dict):
        raise BadRecordError("the text is not a string; name the right field with --field")
    if not isinstance(text, str):
        record["text"] = "" if text is None else str(text)
    return record
