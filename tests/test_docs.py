"""Run the commands that the docs and `--help` show, on stand-ins for their files and models."""

import re
import shutil
import subprocess

import pytest

from arabic_dialects.shared.hub import ALIASES, DEFAULT_ENCODER, DEFAULT_RECOGNISER
from tests import warm
from tests.conftest import BIN, ROOT, jsonl
from tests.manpages import commands
from tests.shared.speech import models, sounds
from tests.tiny import TWEETS, save_model

PAGES = {
    page.name: page.read_text("utf-8") for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]
}
# These would train for minutes, or download a model with no tiny stand-in.
CHANGES = {
    r"^ad-train (text|mlm|asr|speech) .*": r"\g<0> --max-steps 1",
    r"^ad-augment switch (?=\w)": r"\g<0>--lexicon examples/abdul/lexicon.tsv ",
}


def blocks(kind):
    for name, page in sorted(PAGES.items()):
        for block in re.findall(f"```{kind}\n(.*?)```", page, re.S):
            yield name, block


def shell(script, folder):
    script = f"set -eo pipefail; PATH={BIN}:$PATH; {script}"
    return subprocess.check_output(["bash", "-c", script], cwd=folder, encoding="utf-8")


@pytest.mark.parametrize(("page", "block"), list(blocks("console")), ids=lambda text: text[:14])
def test_the_output_shown_is_real(page, block):
    lines, outputs = zip(*re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", block, re.M), strict=True)
    assert shell("\n".join(lines), ROOT) == "".join(outputs)


def test_every_alias_is_listed():
    page = PAGES["models.md"]
    assert all(f"| `{alias}` | `{k.id}` | {k.licence} |" in page for alias, k in ALIASES.items())


def test_links_lead_somewhere():
    for name, page in PAGES.items():
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page):
            target = ROOT / ("docs" * (name != "README.md")) / (path or name)
            headings = re.findall("^#+ (.*)", PAGES.get(target.name, ""), re.M)
            anchors = [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
            assert target.exists(), (name, path)
            assert not anchor or anchor in anchors, (name, anchor)


@pytest.fixture(scope="module")
def stand_ins(tiny_bert, tmp_path_factory):
    """A folder named like an alias is taken in its place."""
    home = tmp_path_factory.mktemp("stand-ins")
    for name in ("mbert", "marbert", "minilm", "xlm-r", DEFAULT_ENCODER):
        shutil.copytree(tiny_bert, home / name)
    save_model(home / "camelbert-ner", auto="AutoModelForTokenClassification")
    for name in ("whisper-small", DEFAULT_RECOGNISER, "calls", "recordings"):
        (home / name).mkdir(parents=True)
    for name in ("whisper-small", DEFAULT_RECOGNISER):
        models.save_trainable_whisper(home / name)
    for n, name in enumerate(
        ["calls/a.wav", "lecture.mp4", *(f"recordings/{n}.wav" for n in range(6))]
    ):
        sounds.write(home / name, sounds.babble(0.6, n))

    texts = [" ".join(text.split()) for text in TWEETS[:160] if text.strip()]
    files = dict.fromkeys(["tweets", "arabic.txt", "french.txt", "corpus.txt"], "\n".join(texts))
    rows = [(text, ("EG", "MA")[n % 2], "pn"[n // 2 % 2]) for n, text in enumerate(texts)]
    table = "text\tlabel\tdialect\tsentiment\n" + "".join(
        f"{t}\t{d}\t{d}\t{s}\n" for t, d, s in rows
    )
    files |= dict.fromkeys(["tweets.csv", "train.tsv", "dev.tsv"], table)
    for n, name in enumerate(["train", "dev", "test", "other", "dzner"]):
        words = (text.split() for text in texts[n::5])
        tagged = (
            f"{first}\tB-PER\n" + "".join(f"{w}\tO\n" for w in rest) for first, *rest in words
        )
        files[f"{name}.conll"] = "\n".join(tagged)
    for n, city in enumerate(["MSA", "Cairo", "Doha", "Rabat", "Tunis"]):
        files[f"MADAR.corpus.{city}.tsv"] = "text\n" + "\n".join(texts[10 * n : 10 * n + 10])
    clips = [
        {"id": n, "audio": f"recordings/{n % 6}.wav", "text": "نعم", "dialect": ("EG", "MA")[n % 2]}
        | {"split": ("train", "train", "dev", "test")[n // 2 % 4], "hyp": "لا"}
        for n in range(16)
    ]
    for name in ("clips.jsonl", "small.jsonl", "turbo.jsonl"):
        files[name] = jsonl(clips)
    manifest = "\n".join(
        "\t".join(map(str, row)) for row in [clips[0], *(c.values() for c in clips)]
    )
    files |= dict.fromkeys(["clips.tsv", "msa.tsv", "dialects.tsv"], manifest)
    kaldi = ["text", "ali.txt", "omar.txt", "system.txt", "before.txt", "after.txt"]
    for name, text in (files | dict.fromkeys(kaldi, "u_1 نعم\nu_2 لا\n")).items():
        (home / name).write_text(text, encoding="utf-8")
    (home / "examples").symlink_to(ROOT / "examples")
    return home


def scripts():
    shown = [(name, block) for name, block in blocks("sh") if block.startswith("ad-")]
    shown += [(name, each.epilog.partition("Example:")[2]) for name, each in commands().items()]
    return [pytest.param(script, id=name) for name, script in shown]


@pytest.mark.parametrize("script", scripts())
def test_the_commands_shown_work(script, stand_ins, tmp_path, monkeypatch):
    for path in stand_ins.iterdir():
        (tmp_path / path.name).symlink_to(path)
    monkeypatch.chdir(tmp_path)
    for line in map(str.strip, script.strip().splitlines()):
        if not line.startswith("ad-"):
            shell(line, tmp_path)
            continue
        line, _, target = line.partition(" #")[0].partition(" > ")
        data = b""
        for stage in line.split(" | "):
            for pattern, replacement in CHANGES.items():
                stage = re.sub(pattern, replacement, stage)
            stage, _, source = stage.partition(" < ")
            words = shell(f"printf '%s\\n' {stage}", tmp_path).splitlines()
            result = warm.run(*words, input=(tmp_path / source).read_bytes() if source else data)
            assert result.status == 0, f"{stage}: {result.err}"
            data = result.out
        if target:
            (tmp_path / target).write_bytes(data)
