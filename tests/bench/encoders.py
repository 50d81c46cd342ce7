"""ad-embed beside the usual transformers loop, and ad-probe beside scikit-learn and plain Adam."""

import subprocess
import time

import orjson
import torch

from arabic_dialects.shared.encoders.encoder import Encoder
from arabic_dialects.shared.encoders.kernels import linear
from arabic_dialects.shared.encoders.pooling import Pooling
from arabic_dialects.shared.encoders.references import gather
from arabic_dialects.shared.hub import DEFAULT_ENCODER
from arabic_dialects.shared.probing.probe import Probing, probe_layers
from arabic_dialects.shared.probing.tasks import TEST, plan
from arabic_dialects.shared.records.source import Source
from tests.bench.race import Timing, measure, peer, row, shell


def races(data, scratch):
    tweets = data / "dialects" / "arsarcasm-v2" / "training_data.csv"
    shell(f"ad-clean {tweets} --min-words 1 -o {scratch}/all.jsonl")
    lines = (scratch / "all.jsonl").read_bytes().splitlines(keepends=True)
    (scratch / "2000.jsonl").write_bytes(b"".join(lines[:2000]))
    (scratch / "5000.jsonl").write_bytes(b"".join(lines[:5000]))
    yield embedding(scratch / "2000.jsonl", scratch)

    embed = f"ad-embed --precision bf16 --npy {scratch}/d.npy -o {scratch}/d.jsonl"
    shell(f"{embed} {scratch}/5000.jsonl")
    yield probing(scratch / "d.jsonl", "sentiment", "converged", "scikit-learn", scratch)
    yield probing(scratch / "d.jsonl", "sentiment", "paper", "Adam", scratch)
    words = list(Source([str(next((data / "newsfane").glob("NewsFANE*")))]))[:200]
    (scratch / "words.jsonl").write_bytes(b"\n".join(map(orjson.dumps, words)))
    shell(f"{embed} --per-word {scratch}/words.jsonl")
    yield probing(scratch / "d.jsonl", "tags", "paper", "Adam", scratch)


def embedding(tweets, scratch):
    shell(f"echo warm | ad-embed --npy {scratch}/warm.npy")
    ours = measure(f"ad-embed --device cpu --npy {scratch}/ours.npy {tweets}")
    theirs = measure(f"{peer('embed.py', DEFAULT_ENCODER, scratch / 'theirs.npy')} < {tweets}")
    share = share_of_peak([record["text"] for record in Source([str(tweets)])][:1000])
    return row("ad-embed, 2,000 tweets", "transformers", ours, theirs, note=f"{share:.0%} of peak")


@torch.inference_mode()
def share_of_peak(texts):
    """The encoder's useful arithmetic a second, over the best fp32 matrix product here."""
    encoder = Encoder(DEFAULT_ENCODER, "cpu")
    lengths, width = encoder.tokenizer.windows(texts, encoder.window).lengths, encoder.network.width
    work = (encoder.network.depth - 1) * (24 * width**2 * lengths + 4 * width * lengths**2).sum()
    encoder.embed(texts[:50], Pooling())  # Reads the weights from disk.
    rate = work / seconds(lambda: encoder.embed(texts, Pooling()), 1)
    peak = 0
    for rows, inner, outer in [(1024, 768, 3072), (2048, 2048, 2048)]:
        x, weight, bias = torch.randn(rows, inner), torch.randn(outer, inner), torch.zeros(outer)
        for product in (linear(weight, bias), lambda x, w=weight: x @ w.T):
            best = seconds(lambda p=product, x=x: p(x), 10)
            peak = max(peak, 2 * rows * inner * outer / best)
    return rate / peak


def seconds(work, repeats):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def probing(path, target, recipe, peer_name, scratch):
    """Computing time alone, without imports, from the same dump and the same split."""
    (task,) = plan(list(Source([str(path)])), target, None, None, 0).tasks
    rows = []

    def ours():
        vectors, cpu = gather(task.records), torch.device("cpu")
        rows[:] = probe_layers(task, vectors, Probing(recipe), cpu, lambda _: None).rows

    our_seconds = seconds(ours, 3)
    split = [
        {"embedding": record["embedding"], "labels": labels, "test": bool(part == TEST)}
        for record, labels, part in zip(task.records, task.labels, task.parts, strict=True)
    ]
    (scratch / "split.json").write_bytes(orjson.dumps(split))
    command = peer("probe.py", peer_name, scratch / "split.json")
    theirs = orjson.loads(subprocess.check_output(command, shell=True))
    f1 = [sum(each) / len(rows) for each in ([r["f1"] for r in rows], theirs["f1"])]
    job = f"ad-probe --recipe {recipe}, {rows[0]['n_train'] + rows[0]['n_test']:,} rows"
    job += f", {rows[0]['classes']} classes"
    note = "mean F1 of the layers {:.3f} against {:.3f}".format(*f1)
    return row(job, peer_name, Timing(our_seconds, 0), Timing(theirs["seconds"], 0), note=note)
