"""WER and CER of a JSONL file of `text` and `hyp`, with jiwer. It normalises nothing."""

import json
import sys
from pathlib import Path

import jiwer

records = [json.loads(line) for line in Path(sys.argv[1]).read_bytes().splitlines()]
references, hypotheses = ([record[name] for record in records] for name in ("text", "hyp"))
print(jiwer.wer(references, hypotheses), jiwer.cer(references, hypotheses))
