"""fastText with word pairs and character n-grams. `MODEL CSV` trains; `MODEL` predicts."""

import csv
import itertools
import sys
from pathlib import Path

import fasttext
import orjson

model_path = sys.argv[1]
if len(sys.argv) > 2:
    with Path(sys.argv[2]).open(encoding="utf-8", newline="") as file:
        lines = [
            f"__label__{r['dialect']} {' '.join(r['tweet'].split())}" for r in csv.DictReader(file)
        ]
    Path(f"{model_path}.txt").write_text("\n".join(lines), encoding="utf-8")
    # Far narrower than the default 100 dimensions, which makes it much faster.
    settings = {"dim": 16, "bucket": 500_000, "minn": 2, "maxn": 5, "wordNgrams": 2, "verbose": 0}
    fasttext.train_supervised(f"{model_path}.txt", **settings).save_model(model_path)
    sys.exit()

model = fasttext.load_model(model_path)
while records := [orjson.loads(line) for line in itertools.islice(sys.stdin.buffer, 2000)]:
    answers = model.predict([record["text"].replace("\n", " ") for record in records])
    for record, (label,), (score,) in zip(records, *answers, strict=True):
        record["dialect"], record["dialect_score"] = label.removeprefix("__label__"), float(score)
    sys.stdout.buffer.write(b"".join(orjson.dumps(record) + b"\n" for record in records))
