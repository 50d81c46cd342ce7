"""ad-clean, ad-normalize and ad-did on 500,000 tweets, and the cost of other input formats."""

import csv
import gzip
import itertools
import random

import orjson

from arabic_dialects.shared.records.source import Source
from tests.bench.race import measure, peer, row, shell

COUNT = 500_000
_RAW = ("arsarcasm-v2/*.csv", "afrisenti/*.tsv", "isarcasmeval/*.csv", "iraqi-ia2d/all.tsv")


def races(data, scratch):
    """The open sets hold some 34,000 raw tweets, which are shuffled and repeated."""
    paths = [str(path) for each in _RAW for path in sorted((data / "dialects").glob(each))]
    texts = [record["text"] for record in Source(paths)]
    random.Random(0).shuffle(texts)
    rows = [(str(10**18 + i), text) for i, text in zip(range(COUNT), itertools.cycle(texts))]
    lines = b"".join(orjson.dumps({"id": id, "text": text}) + b"\n" for id, text in rows)
    tweets, one = scratch / "tweets.jsonl", scratch / "one.jsonl"
    tweets.write_bytes(lines)
    one.write_bytes(lines[: lines.index(b"\n") + 1])
    (scratch / "tweets.jsonl.gz").write_bytes(gzip.compress(lines, 6))
    with (scratch / "tweets.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("id", "text"), *rows])
    training = data / "dialects" / "arsarcasm-v2" / "training_data.csv"
    shell(peer("fasttext_did.py", scratch / "model", training))

    for command, name, script in [
        ("ad-clean", "re and emoji", peer("clean.py")),
        ("ad-normalize", "camel_tools", peer("normalize.py")),
        ("ad-did", "fastText", peer("fasttext_did.py", scratch / "model")),
    ]:
        ours = measure(f"{command} < {tweets}", 3)
        yield row(f"{command}, 500,000 tweets", name, ours, measure(f"{script} < {tweets}"))
        both = (measure(f"{each} < {one}", 5) for each in (command, script))
        yield row(f"{command}, one tweet", name, *both)
    plain = measure(f"ad-normalize {tweets}", 3)
    for name in ("tweets.csv", "tweets.jsonl.gz"):
        yield row(
            f"ad-normalize, {name}", "JSONL", measure(f"ad-normalize {scratch / name}", 3), plain
        )
