"""ad-tag beside transformers' pipeline."""

import transformers

from arabic_dialects.shared.hub import locate
from tests.bench.race import measure, peer, row, shell


def races(data, scratch):
    """A classifier's speed does not depend on its weights, so MiniLM gets a random head."""
    model, tweets, base = scratch / "classifier", scratch / "tweets.jsonl", locate("minilm").folder
    for auto in (transformers.AutoModelForSequenceClassification, transformers.AutoTokenizer):
        auto.from_pretrained(base).save_pretrained(model)
    source = data / "dialects" / "arsarcasm-v2" / "training_data.csv"
    shell(f"ad-clean {source} --min-words 1 | head -2000 > {tweets}")
    shell(f"echo warm | ad-tag -m {model}")
    ours = measure(f"ad-tag --device cpu -m {model} {tweets}")
    theirs = measure(f"{peer('pipeline_tag.py', model)} < {tweets}")
    yield row("ad-tag, 2,000 tweets", "transformers' pipeline", ours, theirs)
