"""Transcribe a JSONL manifest with faster-whisper: MODEL_FOLDER MANIFEST [batched]."""

import json
import os
import sys
from pathlib import Path

from faster_whisper import BatchedInferencePipeline, WhisperModel

folder, manifest, *batched = sys.argv[1:]
model = WhisperModel(folder, "cpu", compute_type="int8", cpu_threads=len(os.sched_getaffinity(0)))
model = BatchedInferencePipeline(model) if batched else model
for record in map(json.loads, Path(manifest).read_bytes().splitlines()):
    segments, _ = model.transcribe(record["audio"], language="ar", beam_size=5)
    print(json.dumps(record | {"hyp": "".join(segment.text for segment in segments)}))
