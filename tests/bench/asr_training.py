"""An epoch of fine-tuning whisper-tiny, beside transformers' usual recipe."""

from arabic_dialects.shared.hub import locate
from tests.bench.race import measure, peer, row
from tests.bench.speech import clips
from tests.conftest import jsonl


def races(data, scratch):
    words = clips(data / "speech" / "commands" / "manifest.tsv")[:60]
    records = words + clips(data / "speech" / "common-voice" / "validated.tsv")
    manifest, model = scratch / "clips.jsonl", locate("whisper-tiny").folder
    manifest.write_text(jsonl({"audio": r["audio"], "text": r["text"]} for r in records))
    options = f"--epochs 1 --held-out 0 --device cpu -o {scratch / 'ours'}"
    ours = measure(f"ad-train asr {manifest} -m whisper-tiny {options}")
    theirs = measure(peer("whisper_trainer.py", model, manifest, scratch / "theirs"))
    yield row("ad-train asr, whisper-tiny, 120 clips", "transformers' recipe", ours, theirs)
