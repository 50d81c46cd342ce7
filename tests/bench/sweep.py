"""Every command on its least input, a usual one and ten times that, and every `--help`."""

import csv
import gzip
import os
import random
from itertools import cycle, islice

import openpyxl
import orjson

from arabic_dialects.shared.records.source import Source
from tests.bench.race import measure, shell
from tests.bench.speech import clips
from tests.conftest import ROOT
from tests.manpages import commands

_PLACES = ("MSA", "EG", "MA", "IQ", "SA")
# The command, then the least and the usual count of records.
JOBS = [
    *((f"ad-clean {{}}.{kind}", 1, 20_000) for kind in ("jsonl", "jsonl.gz", "json", "txt")),
    *((f"ad-clean {{}}.{kind}", 1, 20_000) for kind in ("csv", "tsv")),
    *((f"ad-clean {{}}.{kind}", 1, 5000) for kind in ("xlsx", "conll", "conllu")),
    ("ad-clean --preset nadi --hashtags split {}.jsonl", 1, 20_000),
    ("ad-clean --preserve emoji,urls {}.jsonl", 1, 20_000),
    ("ad-clean --to csv {}.jsonl", 1, 20_000),
    ("ad-clean --shard 0/4 {}.jsonl", 1, 20_000),
    ("ad-merge {}.0.jsonl {}.1.jsonl", 2, 20_000),
    *(
        (f"ad-normalize --preset {p} {{}}.jsonl", 1, 20_000)
        for p in ("default", "abdul", "buckwalter")
    ),
    ("ad-did {}.jsonl", 1, 20_000),
    ("ad-did --top 3 {}.jsonl", 1, 20_000),
    ("ad-did --country-names --msa-ratio {}.jsonl", 1, 20_000),
    ("ad-split --dedupe {}.jsonl", 1, 20_000),
    ("ad-split --balance label --ratio 80,10,10 {}.jsonl", 50, 20_000),
    (f"ad-augment switch --lexicon {ROOT}/examples/abdul/lexicon.tsv {{}}.jsonl", 1, 5000),
    ("ad-geo {}.jsonl", 5, 20_000),
    ("ad-score {}.jsonl", 1, 20_000),
    ("ad-score --pred tags {}.conll --gold tags", 1, 5000),
    ("ad-wer {}.jsonl", 1, 20_000),
    ("ad-wer --by dialect --confusions 9 {}.jsonl", 1, 20_000),
    ("ad-compare --rank {}.rows.jsonl", 26, 2600),
    ("ad-vocab -m minilm {}.jsonl", 1, 5000),
    ("ad-train did {}.jsonl -o model", 50, 2000),
    ("ad-train did --method fingerprint {}.jsonl -o model", 50, 2000),
    ("ad-train vocab --size 4000 {}.jsonl -o model", 50, 5000),
    ("ad-embed -m minilm --npy d.npy {}.jsonl", 1, 200),
    ("ad-embed -m minilm --npy d.npy --per-word {}.jsonl", 1, 200),
    ("ad-tag -m classifier {}.jsonl", 1, 200),
    ("ad-did -m classifier {}.jsonl", 1, 200),
    ("ad-augment insert -m mbert --below 0.15 {}.jsonl", 50, 200),
    ("ad-probe {}.dumped.jsonl", 100, 300),
    ("ad-cka {}.dumped.npy {}.dumped.npy", 100, 300),
    ("ad-train text -m minilm --epochs 1 {}.jsonl -o model", 20, 60),
    ("ad-train mlm --vocab vocab --preset tiny --epochs 1 {}.jsonl -o model", 50, 1000),
    ("ad-asr -m whisper-base {}.clips.jsonl", 1, 10),
    ("ad-train asr --preset tiny --epochs 1 {}.clips.jsonl -o model", 10, 200),
    ("ad-train speech --preset tiny --epochs 1 {}.clips.jsonl -o model", 30, 200),
]


def sentences(data):
    """Endless records. Each has half of two sentences, so that few are alike."""
    paths = [str(data / "mlm-text" / "msa_wikipedia.txt")]
    lines = [s.split() for record in Source(paths) for s in record["text"].split(".") if " " in s]
    chance = random.Random(0)
    for n in range(10**9):
        words = chance.choice(lines)[:9] + chance.choice(lines)[-9:]
        place, guess = chance.choices(_PLACES, (8, 4, 3, 3, 2), k=2)
        record = {"id": n, "text": " ".join(words), "hyp": " ".join(words[:5] + words[7:])}
        yield record | {"label": place, "dialect": guess}


def write(path, data, count):
    kind, records = path.name.partition(".")[2], list(islice(sentences(data), count))
    table = [list(records[0]), *(list(record.values()) for record in records)]
    if kind in ("csv", "tsv"):
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file, delimiter="," if kind == "csv" else "\t").writerows(table)
    elif kind == "xlsx":
        sheet = (book := openpyxl.Workbook(write_only=True)).create_sheet()
        for cells in table:
            sheet.append(cells)
        book.save(path)
    elif kind in ("txt", "conll", "conllu"):
        row = {"txt": "{1} ", "conll": "{1}\t{2}\n", "conllu": "{0}\t{1}\t_\tX" + "\t_" * 6 + "\n"}
        words = (enumerate(record["text"].split(), 1) for record in records)
        tagged = ((row[kind].format(n, w, "O" if n % 5 else "B-X") for n, w in ws) for ws in words)
        path.write_text("".join("".join(each) + "\n" for each in tagged), encoding="utf-8")
    elif kind in ("0.jsonl", "1.jsonl"):
        shell(f"ad-clean --shard {kind[0]}/2 {made(path.parent, data, count, 'jsonl')} -o {path}")
    elif kind.startswith("dumped"):
        source, stem = made(path.parent, data, count, "jsonl"), path.with_suffix("")
        shell(f"ad-embed -m minilm {source} --npy {stem}.npy -o {stem}.jsonl")
    else:
        if kind == "clips.jsonl":
            spoken = cycle(clips(data / "speech" / "common-voice" / "validated.tsv"))
            records = [next(spoken) | {"id": n} for n in range(count)]
        elif kind == "rows.jsonl":
            runs = [(n % 13, f"m{n // 13 % 2}", f"t{n // 26}", n % 97 / 97) for n in range(count)]
            records = [dict(zip(("layer", "model", "task", "f1"), r, strict=True)) for r in runs]
        lines = orjson.dumps(records) if kind == "json" else b"\n".join(map(orjson.dumps, records))
        path.write_bytes(gzip.compress(lines, 6) if kind.endswith("gz") else lines)


def made(scratch, data, count, kind):
    if not (path := scratch / f"{count}.{kind}").exists():
        write(path, data, count)
    return path


def races(data, scratch):
    """SWEEP=word runs only the jobs that have that word."""
    slowest = max((measure(f"{name} --help", 3).seconds, name) for name in commands())
    yield {"job": f"the slowest --help, {slowest[1]}", "least_s": slowest[0]}
    inside, sample = f"cd {scratch} &&", made(scratch, data, 200, "jsonl")
    shell(f"{inside} ad-train vocab {sample} --size 2000 -o vocab")
    shell(f"{inside} ad-train text {sample} -m minilm --max-steps 1 --held-out 0 -o classifier")
    shell(f"{inside} echo warm | ad-tag -m classifier")
    for line, least, usual in (job for job in JOBS if os.environ.get("SWEEP", "") in job[0]):
        timings = []
        for count in (least, usual, 10 * usual):
            for word in (word for word in line.split() if word.startswith("{}")):
                made(scratch, data, count, word[3:])
            timings.append(
                measure(f"{inside} rm -rf model; {line.replace('{}', str(count))} 2> log")
            )
        small, middle, large = timings
        yield {
            "job": line.replace("{}", "").replace(f"{ROOT}/", ""),
            "records": usual,
            "least_s": small.seconds,
            "usual_s": middle.seconds,
            "tenfold_s": large.seconds,
            "usual_mb": round(middle.megabytes),
            "tenfold_mb": round(large.megabytes),
        }
