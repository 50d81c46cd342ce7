"""Edit counts, a row an utterance. Every rate is a ratio of their sums, so shards add up."""

from collections.abc import Sequence
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cpdist

from .multireference import align, merge

Counts = NDArray[np.int32]

WORDS, ERRORS, SUBSTITUTIONS, DELETIONS, INSERTIONS, CHARACTERS, CHARACTER_ERRORS = range(7)
# With several references, these follow: the four merged counts, then two for each reference.
MERGED = slice(7, 11)
WORDS_OF_EACH, ERRORS_OF_EACH = slice(11, None, 2), slice(12, None, 2)

_operation = itemgetter(0)


def count(references: Sequence[Sequence[str]], hypotheses: Sequence[str]) -> Counts:
    """Each of `references` has a text for each hypothesis. Single spaces part the words."""
    plain = _count_plain(references[0], hypotheses)
    if len(references) == 1:
        return plain
    several = [_count_several(*texts) for texts in zip(hypotheses, *references, strict=True)]
    return np.hstack([plain, np.array(several, np.int32)])


def _count_plain(references: Sequence[str], hypotheses: Sequence[str]) -> Counts:
    rows = []
    for reference, hypothesis in zip(references, hypotheses, strict=True):
        said, heard = reference.split(), hypothesis.split()
        edits = Levenshtein.editops(said, heard).as_list()
        rows.append((len(said), len(heard), len(edits), [*map(_operation, edits)].count("insert")))
    words, heard_words, errors, insertions = np.array(rows, np.int32).T
    deletions = insertions + words - heard_words
    characters = np.fromiter(map(len, references), np.int32)
    character_errors = cpdist(references, hypotheses, scorer=Levenshtein.distance, dtype=np.int32)
    substitutions = errors - deletions - insertions
    columns = [words, errors, substitutions, deletions, insertions, characters, character_errors]
    return np.column_stack(columns)


def _count_several(hypothesis: str, *references: str) -> list[int]:
    heard, said = hypothesis.split(), [reference.split() for reference in references]
    alignments = [align(words, heard) for words in said]
    each = [(len(words), found.errors) for words, found in zip(said, alignments, strict=True)]
    return [*merge(alignments), *(number for pair in each for number in pair)]
