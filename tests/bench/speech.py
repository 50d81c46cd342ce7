"""ad-wer against jiwer and the official MR-WER counts; ad-asr against faster-whisper."""

import csv
import random
from shlex import quote

import numpy as np

from arabic_dialects.shared.hub import locate
from arabic_dialects.shared.records.blocks import Reading
from arabic_dialects.shared.records.source import Source
from arabic_dialects.shared.speech.audio import read_clip
from arabic_dialects.shared.speech.kaldi import split_id
from arabic_dialects.shared.speech.manifests import clip_of, read_speech
from arabic_dialects.shared.text.normalize import Normalizer
from tests.bench.race import measure, peer, row
from tests.conftest import jsonl, run
from tests.shared.speech.sounds import silence, write


def races(data, scratch):
    check_official_counts(data / "speech" / "mgb3-multiref")
    yield scoring(data / "speech" / "mgb3-multiref" / "normalised", scratch)
    read = clips(data / "speech" / "common-voice" / "validated.tsv")
    commands = clips(data / "speech" / "commands" / "manifest.tsv")
    yield recognition("115 short clips", (read + commands)[::4], scratch)
    for batched in (False, True):
        yield recognition("a long recording", [end_to_end(read, scratch)], scratch, batched)


def check_official_counts(folder):
    options = [word for path in sorted(folder.glob("normalised/ref.*")) for word in ("--ref", path)]
    options += ["--hyp", folder / "normalised" / "hyp.txt", "--normalize", "none", "--align"]
    *rows, total = run("ad-wer", *options).records
    names = ("id", "mr_insertions", "mr_deletions", "mr_substitutions", "mr_correct")
    with (folder / "expected_per_utterance.tsv").open() as file:
        _, *expected = csv.reader(file, delimiter="\t")
    assert sorted([str(each[name]) for name in names] for each in rows) == sorted(expected)
    assert (round(total["mr_wer"], 4), round(total["av_wer"], 4)) == (0.5666, 0.6212)


def scoring(folder, scratch):
    """Pairs drawn from MGB-3, in Arabic script. We normalise and give intervals; jiwer does not."""
    sides = []
    for name in ("ref.Ali.txt", "hyp.txt"):
        lines = sorted(map(split_id, (folder / name).read_text().splitlines()))
        sides.append(Normalizer([], source="buckwalter")([text for _, text in lines]))
    pairs = random.Random(0).choices(list(zip(*sides, strict=True)), k=200_000)
    file = scratch / "pairs.jsonl"
    file.write_text(jsonl({"id": n, "text": r, "hyp": h} for n, (r, h) in enumerate(pairs)))
    ours, theirs = measure(f"ad-wer {quote(str(file))}", 3), measure(peer("jiwer_rates.py", file))
    return row("WER and CER of 200,000 pairs", "jiwer", ours, theirs)


def clips(manifest):
    batches = read_speech(Source([str(manifest)], Reading()))
    return [record | {"id": record["audio"]} for batch in batches for record in batch]


def end_to_end(records, scratch):
    """One recording with a known transcript."""
    sound = np.concatenate([np.append(read_clip(clip_of(r)), silence(0.1)) for r in records])
    text = " ".join(record["text"] for record in records)
    return {"id": "long", "audio": str(write(scratch / "long.wav", sound)), "text": text}


def recognition(job, records, scratch, batched=False):
    from ctranslate2.converters import TransformersConverter

    model, manifest = scratch / "whisper-small-int8", scratch / "manifest.jsonl"
    if not model.exists():
        source = str(locate("whisper-small").folder)
        settings = ["tokenizer.json", "preprocessor_config.json"]
        TransformersConverter(source, copy_files=settings).convert(str(model), quantization="int8")
    manifest.write_text(jsonl(records))
    mode = ["batched"] * batched
    inside = f"cd {quote(str(scratch))} &&"
    ours = measure(f"{inside} ad-asr -m whisper-small --device cpu manifest.jsonl > ours")
    theirs = measure(f"{inside} {peer('faster_whisper_int8.py', model, manifest, *mode)} > theirs")
    before, after = run("ad-wer", "--hyp", "theirs", "--hyp", "ours", cwd=scratch).records
    rates = {name: after[name] for name in ("wer", "cer", "wer_p", "cer_p")}
    rates |= {"peer_wer": before["wer"], "peer_cer": before["cer"]}
    name = " ".join(["faster-whisper", "int8", *mode])
    return row(f"whisper-small, beam 5, {job}", name, ours, theirs, **rates)
