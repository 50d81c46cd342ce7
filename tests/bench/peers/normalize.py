"""camel_tools' five usual calls, a record at a time."""

import sys

import orjson
from camel_tools.utils import dediac, normalize

for line in sys.stdin.buffer:
    record = orjson.loads(line)
    text = dediac.dediac_ar(normalize.normalize_unicode(record["text"]))
    text = normalize.normalize_alef_maksura_ar(normalize.normalize_alef_ar(text))
    record["text"] = normalize.normalize_teh_marbuta_ar(text)
    sys.stdout.buffer.write(orjson.dumps(record) + b"\n")
