"""An epoch of pretraining, beside transformers' padded recipe on the same model and tokens."""

import json
import random
import shlex

from . import race

# Arabic paragraphs and French sentences, as the bilingual model mixes them.
FILES = ("msa_wikipedia.txt", "fr_assemblee.txt", "fr_ud_gsd.txt")
LINES = 4000


def races(data, scratch):
    texts = [(data / "mlm-text" / name).read_text(encoding="utf-8") for name in FILES]
    sample = random.Random(0).sample("".join(texts).splitlines(), LINES)
    corpus, vocab, model = (scratch / name for name in ("corpus.txt", "vocab", "model"))
    corpus.write_text("\n".join(sample), encoding="utf-8")

    def train(*args):
        return race.measure(shlex.join(["ad-train", *map(str, args), str(corpus)]))

    train("vocab", "--size", 8000, "-o", vocab)
    same_work = ("--epochs", 1, "--mask-rate", 0.15, "--held-out", 0.005, "--device", "cpu")
    ours = train("mlm", "--vocab", vocab, "--preset", "small", *same_work, "-o", model)
    theirs = race.measure(race.peer("padded_mlm.py", model, corpus, scratch / "peer"))
    tokens = json.loads((model / "ad-model.json").read_bytes())["train_tokens"]
    yield race.row(f"pretrain 4 x 256 on {tokens} tokens", "transformers, padded", ours, theirs)
