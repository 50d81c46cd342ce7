"""Transcripts as the token ids that a learner is to give, checked before any training."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from ..errors import DataError
from ..records import Record
from ..records.columns import listing
from ..records.fields import given_dialect, one_spelling
from ..records.source import Source
from ..speech.dialects import DialectTokens, dialect_name, token_of
from ..text.normalize import preset
from .alphabets import missing_characters
from .clips import Utterance, without
from .learner import Learner
from .recipes import Tuning

_MOST_DIALECTS = 200
_SHOWN_CHARACTERS = 12


@dataclass(frozen=True)
class Example:
    utterance: Utterance
    ids: list[int]


def tidy(texts: list[str]) -> list[str]:
    return [" ".join(unicodedata.normalize("NFC", text).split()) for text in texts]


def with_transcripts(records: Sequence[Record], tuning: Tuning, source: Source) -> list[Record]:
    """The records, with `text` as it will be learnt, and `dialect` as its token will name it."""
    if not any("text" in record for record in records):
        raise DataError(f"no transcripts among {listing(records[0])}; name them with --field")
    texts = tidy([record.get("text") or "" for record in records])
    texts = texts if tuning.normalize == "none" else preset(tuning.normalize)(texts)
    dialects = [dialect_name(d) if (d := given_dialect(record)) else "" for record in records]
    faults = {n: "its transcript is empty" for n, text in enumerate(texts) if not text}
    if tuning.dialect_tokens:
        if not any(dialects):
            raise DataError(f"--dialect-tokens: no dialect among {listing(records[0])}")
        if len(set(dialects)) > _MOST_DIALECTS:
            raise DataError(
                f"--dialect-tokens: {len(set(dialects))} dialects, over {_MOST_DIALECTS}"
            )
        faults = {n: "it has no dialect" for n, name in enumerate(dialects) if not name} | faults
    kept, dialects = without(faults, records, source), one_spelling(dialects)
    return [records[n] | {"text": texts[n], "dialect": dialects[n] or None} for n in kept]


def cover_characters(
    learner: Learner, texts: Sequence[str], tuning: Tuning, source: Source
) -> None:
    """Add the characters that the vocabulary lacks, or name them all at once."""
    counts = Counter("".join(texts).replace(" ", ""))
    missing = missing_characters(learner.processor.tokenizer, dict(counts.most_common()))
    if missing and (tuning.add_characters or learner.builds_alphabet):
        learner.add_characters(missing)
    elif missing and not source.reading.skip_bad:
        shown = [f"{_shown(c)} ({counts[c]} times)" for c in missing[:_SHOWN_CHARACTERS]]
        raise DataError(
            f"the model's vocabulary lacks {len(missing)} of the transcripts' characters: "
            f"{', '.join(shown)}; --add-characters adds them, --normalize artst drops diacritics "
            "and punctuation, and --skip-bad leaves out their clips"
        )


def _shown(character: str) -> str:
    """A mark or a control would be invisible, or attach to the message's own letters."""
    visible = unicodedata.category(character)[0] in "LNPS"
    return character if visible else unicodedata.name(character, f"U+{ord(character):04X}")


def add_dialects(learner: Learner, known: DialectTokens, names: Sequence[str]) -> DialectTokens:
    """Those that the model already has stay among its choices."""
    every = list(dict.fromkeys([*known.ids, *sorted(set(names))]))
    ids = learner.add_controls(list(map(token_of, every)))
    return DialectTokens(dict(zip(every, ids, strict=True)))


def as_examples(
    learner: Learner, utterances: Sequence[Utterance], dialects: DialectTokens, source: Source
) -> list[Example]:
    tokenizer, records = learner.processor.tokenizer, [each.record for each in utterances]
    controls = {*tokenizer.all_special_ids} - {getattr(tokenizer, "word_delimiter_token_id", None)}
    examples, faults = [], {}
    for n, ids in enumerate(learner.encode([record["text"] for record in records])):
        first = [dialects.ids[records[n]["dialect"]]] if dialects.ids else []
        examples.append(Example(utterances[n], first + ids))
        if found := controls.intersection(ids):
            token = tokenizer.convert_ids_to_tokens(min(found))
            faults[n] = f"the model reads a part of its transcript as {token}"
        elif fault := learner.too_long(first + ids, utterances[n].seconds):
            faults[n] = fault
    return [examples[n] for n in without(faults, records, source)]
