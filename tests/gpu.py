"""`make gpu`: check each command's results on a GPU against the CPU's, and time them.

It needs no network: every model is built from a config, with random weights.
"""

import json
import random
import shutil
import tempfile
import time
from pathlib import Path

import click
import numpy as np
import torch
import transformers

from arabic_dialects.shared.records.reports import render
from tests.bench.race import measure, peer
from tests.conftest import jsonl, run
from tests.shared.speech import models, sounds

_WORDS = [a + b + c for a in models.LETTERS for b in models.LETTERS for c in models.LETTERS]
_TRAINERS = {
    "text": "texts.jsonl -m classifier",
    "mlm": "texts.jsonl -m bert",
    "did": "texts.jsonl --method combined",
    "speech": "clips.jsonl --preset tiny --clusters 8",
    "asr": "clips.jsonl --preset tiny --dialect-tokens",
    "asr, Whisper": "clips.jsonl -m trainable --dialect-tokens",
    "asr, CTC": "clips.jsonl -m ctc",
}


def texts(count):
    """Of 30 tokens on average, the two special ones included. The label is in the words."""
    chance, halves = random.Random(0), (_WORDS[:500] + _WORDS[9000:], _WORDS[500:])
    for n in range(count):
        words = chance.choices(halves[n % 2], k=chance.randint(8, 48))
        yield {"id": n, "text": " ".join(words), "label": ("EG", "MA")[n % 2]}


def build(folder, layers):
    transformers.logging.disable_progress_bar()
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *_WORDS]
    config = transformers.BertConfig(vocab_size=len(vocabulary), num_hidden_layers=layers)
    heads = {"bert": "MaskedLM", "classifier": "SequenceClassification"}
    for name, head in (heads | {"tagger": "TokenClassification"}).items():
        torch.manual_seed(0)
        getattr(transformers, f"BertFor{head}")(config).save_pretrained(folder / name)
        (folder / name / "vocab.txt").write_text("\n".join(vocabulary), encoding="utf-8")
    for name in ("whisper", "ctc", "speecht5", "trainable_whisper"):
        (own := folder / name.partition("_")[0]).mkdir()
        getattr(models, f"save_{name}")(own)
    (folder / "texts.jsonl").write_text(jsonl(texts(400)), encoding="utf-8")
    clips = [
        {"audio": str(sounds.write(folder / f"{n}.wav", sounds.babble(1 + n / 10, n)))}
        | {"text": _WORDS[n], "dialect": ("EG", "MA")[n % 2]}
        for n in range(16)
    ]
    (folder / "clips.jsonl").write_text(jsonl(clips), encoding="utf-8")
    rows = np.random.default_rng(0).standard_normal((3, 20_000, 2, 256), np.float32)
    np.save(folder / "a.npy", rows[0] + rows[1])
    np.save(folder / "b.npy", rows[0] + rows[2])


def cosine(*sides):
    a, b = (np.load(side[0]["embedding"]["file"]).astype(np.float32) for side in sides)
    return float((np.vecdot(a, b) / np.sqrt(np.vecdot(a, a) * np.vecdot(b, b))).min())


def same(field):
    def share(*sides):
        return float(np.equal(*(np.hstack([r[field] for r in side]) for side in sides)).mean())

    return share


def close(field):
    return lambda a, b: 1 - max(abs(x[field] - y[field]) for x, y in zip(a, b, strict=True))


# A command, a measure of its two results' agreement on which 1 is perfect, and the least allowed.
_CHECKS = [
    ("ad-embed texts.jsonl -m bert --npy {side}.npy", cosine, 0.999),
    ("ad-embed texts.jsonl -m bert --npy {side}.npy --per-word --layers -1", cosine, 0.999),
    ("ad-embed texts.jsonl -m bert --npy {side}.npy --pool max", cosine, 0.999),
    ("ad-tag texts.jsonl -m tagger", same("pred_tags"), 0.99),
    ("ad-did texts.jsonl -m classifier", close("dialect_score"), 0.99),
    ("ad-probe texts.jsonl -m bert", close("f1"), 0.95),
    ("ad-probe texts.jsonl -m bert --recipe paper", close("f1"), 0.95),
    ("ad-cka a.npy b.npy", close("cka"), 0.9999),
    *(
        (f"ad-asr clips.jsonl -m {name} --precision fp32", same("hyp"), 0.85)
        for name in ("whisper", "ctc", "speecht5")
    ),
    # Random weights leave many near ties, which half precision breaks its own way.
    ("ad-asr clips.jsonl -m whisper", lambda _, b: np.mean([bool(r["hyp"]) for r in b]), 0.5),
]


def timed(folder, line, device):
    start = time.perf_counter()
    result = run(*line.split(), "--device", device, cwd=folder)
    return result, time.perf_counter() - start


def comparisons(folder, device):
    for line, agreement, least in _CHECKS:
        cpu, cpu_s = timed(folder, line.format(side="cpu"), "cpu")
        gpu, gpu_s = timed(folder, line.format(side="gpu"), device)
        found = None if gpu.status else float(agreement(cpu.records, gpu.records))
        row = {"job": line.replace(" --npy {side}.npy", ""), "cpu_s": cpu_s, "gpu_s": gpu_s}
        yield row | {"agreement": found, "passed": (found or 0) >= least, "error": gpu.err or None}
    for name, options in _TRAINERS.items():
        line = f"ad-train {name.partition(',')[0]} {options} --max-steps 3 -o trained/model"
        result, seconds = timed(folder, line, device)
        shutil.rmtree(folder / "trained", ignore_errors=True)
        row = {"job": f"ad-train {name}", "gpu_s": seconds, "passed": not result.status}
        yield row | {"error": result.err if result.status else None}


def speed(folder, device, count):
    """From a file to a finished dump. The peer gets a tenth of the texts, and no file to write."""
    for name, size in (("many", count), ("tenth", count // 10)):
        (folder / name).write_text(jsonl(texts(size)), encoding="utf-8")
    inside = f"cd {folder} &&"
    ours = (
        count / measure(f"{inside} ad-embed many -m bert --npy many.npy --device {device}").seconds
    )
    measure(f"{inside} {peer('sorted_embed.py', 'bert', device)} < tenth > rate")
    theirs = json.loads((folder / "rate").read_text())
    row = {"job": f"ad-embed, {count:,} texts", "texts_a_second": ours, "peer_a_second": theirs}
    return row | {"ratio": ours / theirs}


@click.command()
@click.option("--device", default="cuda")
@click.option("--texts", "count", default=1_000_000, help="The dump takes 20 kB each, in TMPDIR.")
@click.option("--layers", default=12)
def main(device, count, layers):
    if device.startswith("cuda") and not torch.cuda.is_available():
        raise click.ClickException("torch finds no CUDA device")
    with tempfile.TemporaryDirectory() as scratch:
        build(Path(scratch), layers)
        rows = []
        for row in comparisons(Path(scratch), device):
            click.echo(row, err=True)
            rows.append(row)
        click.echo(render(rows, "markdown"))
        click.echo(render([speed(Path(scratch), device, count)], "markdown"))
    if failed := [row["job"] for row in rows if not row["passed"]]:
        raise click.ClickException(f"failed: {'; '.join(failed)}")


if __name__ == "__main__":
    main()
