"""transformers' text-classification pipeline, in batches of 32."""

import sys

import orjson
from transformers import logging, pipeline

logging.set_verbosity_error()
logging.disable_progress_bar()
classify = pipeline("text-classification", sys.argv[1], device="cpu")
texts = [orjson.loads(line)["text"] for line in sys.stdin.buffer]
for answer in classify(texts, batch_size=32, truncation=True):
    sys.stdout.buffer.write(orjson.dumps(answer) + b"\n")
