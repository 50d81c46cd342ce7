"""Stream records through an encoder into a dump."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from ..progress import Advance
from ..records import Record
from .dumps import Destination, Provenance, write_dump
from .encoder import Encoder
from .pooling import Pooling
from .references import Vectors, gather

_ROWS_IN_MEMORY = {"cpu": 1024, "mps": 4096, "cuda": 16384}


def embed_records(
    batches: Iterable[list[Record]],
    encoder: Encoder,
    pooling: Pooling,
    to: Destination,
    layers: Sequence[int] | None = None,
) -> Iterator[list[Record]]:
    """Set each record's `embedding`. The dump appears once the last batch has been taken."""
    layers = tuple(encoder.layer_numbers(layers))
    files = encoder.files
    provenance = Provenance(files.name, files.revision, layers, str(pooling), encoder.precision)
    with write_dump(to, provenance, encoder.network.width) as dump:
        for records in limit_rows(batches, pooling, _ROWS_IN_MEMORY[encoder.device.type]):
            texts = list(map(pooling.text_of, records))
            vectors = encoder.vectors(list(filter(None, texts)), pooling, layers)
            dump.append(encoder.fetch(vectors if encoder.precision == "fp32" else vectors.half()))
            for record, text in zip(records, texts, strict=True):
                record["embedding"] = dump.reference(text, pooling.per_word) if text else None
                if pooling.per_word:
                    record["tokens"] = text
            yield records


def limit_rows(
    batches: Iterable[list[Record]], pooling: Pooling, limit: int
) -> Iterator[list[Record]]:
    for batch in batches:
        start = rows = 0
        for stop, record in enumerate(batch, 1):
            rows += pooling.rows_of(pooling.text_of(record))
            if rows >= limit or stop == len(batch):
                yield batch[start:stop]
                start, rows = stop, 0


@contextmanager
def embedded(
    records: Sequence[Record],
    encoder: Encoder,
    pooling: Pooling,
    advance: Advance = lambda _: None,
) -> Iterator[Vectors]:
    """The vectors of records that have text, in a dump under TMPDIR that lasts for the block."""
    copies = [dict(record) for record in records]
    with tempfile.TemporaryDirectory(prefix="ad-embed-") as folder:
        to = Destination(Path(folder, "dump.npy"), pooling.count_rows(copies))
        for done in embed_records([copies], encoder, pooling, to):
            advance(len(done))
        yield gather(copies)
