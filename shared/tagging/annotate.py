"""Write a classifier's or a tagger's predictions into records."""

from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np

from ..encoders.embedding import limit_rows
from ..encoders.heads import Predictor
from ..records import Record
from .tagmap import TagMap

_ROWS_AT_ONCE = 8192


def annotate(
    batches: Iterable[list[Record]], predictor: Predictor, tag_map: TagMap
) -> Iterator[list[Record]]:
    pooling = predictor.pooling
    labels, merged = np.unique(list(map(tag_map, predictor.labels)), return_inverse=True)
    names = labels.tolist()
    for records in limit_rows(batches, pooling, _ROWS_AT_ONCE):
        texts = list(map(pooling.text_of, records))
        probabilities = predictor.probabilities(list(filter(None, texts)))
        best = merged[probabilities.argmax(1)]
        scores = (probabilities * (merged == best[:, None])).sum(1)
        answers = zip((names[each] for each in best), scores.tolist(), strict=True)
        for record, text in zip(records, texts, strict=True):
            if pooling.per_word:
                record["tokens"] = text
                record["pred_tags"] = [tag for tag, _ in islice(answers, len(text))]
            elif text:
                record["pred"], score = next(answers)
                record["pred_score"] = round(min(score, 1.0), 4)
            else:
                record["pred"] = record["pred_score"] = None
        yield records
