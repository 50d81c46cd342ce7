"""Cleaning with `re` and `emoji`, a record at a time."""

import html
import re
import sys

import emoji
import orjson

NOISE = re.compile(r"^RT @\w+:|https?://\S+|www\.\S+|@[A-Za-z0-9_]+|</?[A-Za-z][^>]*>")

for line in sys.stdin.buffer:
    record = orjson.loads(line)
    text = emoji.replace_emoji(NOISE.sub(" ", html.unescape(record["text"])), " ")
    record["text"] = " ".join(text.split())
    sys.stdout.buffer.write(orjson.dumps(record) + b"\n")
