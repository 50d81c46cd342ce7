"""How well tokenizers cover a text, and how much of their vocabularies they share."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import permutations

from tokenizers import decoders

from ..encoders.loading import load_tokenizer
from ..encoders.tokenizing import Tokenizer
from ..errors import DataError
from ..hub import ModelFiles
from ..records import Record
from ..records.fields import find_field, label_of
from ..records.reports import signature


def coverage(
    batches: Iterable[list[Record]], models: Sequence[ModelFiles], by: str | None
) -> list[Record]:
    """A row for each model and group, the last being all. Words lie between spaces in the input."""
    tokenizers = [Tokenizer(files) for files in models]
    counts: list[dict[str | None, Counter[str]]] = [defaultdict(Counter) for _ in models]
    field = None
    for records in batches:
        field = field or (find_field(records, by, "--by") if by else None)
        groups = [label_of(record.get(field)) if field else None for record in records]
        texts = [record["text"] for record in records]
        words = [len(text.split()) for text in texts]
        for tokenizer, tally in zip(tokenizers, counts, strict=True):
            for group, count, ids in zip(groups, words, tokenizer.ids(texts), strict=True):
                own = tally[group]
                own["words"] += count
                own["subwords"] += len(ids)
                own["unknown"] += ids.count(tokenizer.unknown)
    rows = []
    for files, tally in zip(models, counts, strict=True):
        total = sum(tally.values(), Counter[str]())
        if not total["words"]:
            raise DataError("no words in the input")
        named = sorted(tally.items(), key=lambda pair: (pair[0] is None, pair[0])) if by else []
        stamp = {"signature": signature(model=files.name, revision=files.revision)}
        rows += [_row(files.name, group, own) | stamp for group, own in named]
        rows.append(_row(files.name, "all", total) | ({"summary": True} if by else {}) | stamp)
    return rows


def _row(model: str, group: str | None, counts: Counter[str]) -> Record:
    words, subwords, unknown = counts["words"], counts["subwords"], counts["unknown"]
    return {
        "model": model,
        "group": group,
        "words": words,
        "subwords": subwords,
        "unknown": unknown,
        "unknown_rate": unknown / subwords if subwords else None,
        "subwords_per_word": subwords / words if words else None,
    }


def overlap(models: Sequence[ModelFiles]) -> list[Record]:
    """A row for each ordered pair: the share of the first's pieces that the second has too."""
    vocabularies = [(files, _pieces(files)) for files in models]
    return [
        {
            "model": first.name,
            "other": second.name,
            "size": len(own),
            "shared": len(own & others),
            "overlap": len(own & others) / len(own),
            "signature": signature(revisions=f"{first.revision},{second.revision}"),
        }
        for (first, own), (second, others) in permutations(vocabularies, 2)
    ]


def _pieces(files: ModelFiles) -> set[str]:
    """Without special tokens, and spelt alike for every kind: a space opens a word."""
    backend = Tokenizer(files).backend
    if backend is None:
        plain = load_tokenizer(files)
        return {
            p.replace("\u2581", " ") for p in plain.get_vocab().keys() - plain.all_special_tokens
        }
    added = backend.get_added_tokens_decoder().values()
    pieces = backend.get_vocab().keys() - {token.content for token in added if token.special}
    if prefix := getattr(backend.model, "continuing_subword_prefix", None):
        return {p.removeprefix(prefix) if p.startswith(prefix) else f" {p}" for p in pieces}
    if isinstance(backend.decoder, decoders.ByteLevel):
        # Part of a character has no spelling but its bytes'.
        spelt = {piece: backend.decoder.decode([piece]) for piece in pieces}
        return {f"\0{piece}" if "\ufffd" in text else text for piece, text in spelt.items()}
    return {piece.replace("\u2581", " ") for piece in pieces}
