"""ad-train did"""

from dataclasses import replace
from typing import Any

import click

from ...shared.cli import Job, command, model_output_options
from ...shared.cli.training import held_out_option, training_options
from ...shared.errors import OptionError
from ...shared.records.atomic import atomic_path
from ...shared.training.settings import Settings
from ...shared.training.workspace import claim

# NADI 2020's: Adam at a constant rate.
_COMBINED = Settings(
    epochs=10, batch_size=64, learning_rate=1e-4, schedule="constant_with_warmup", warmup=0,
    weight_decay=0, clip=5, patience=3,
)  # fmt: skip
_OWN_OPTIONS = {
    "ngram": {"letters_only", "seed"},
    "fingerprint": {"tf", "k", "seed"},
    "combined": {"unlabelled", "max_features", "held_out", "upsample", *vars(_COMBINED)},
}


@command("did", example="ad-train did train.tsv --target label -o mine.model")
@model_output_options()
@click.option("--target", metavar="FIELD", help="The labels.  [default: label, else dialect]")
@click.option("--method", type=click.Choice(list(_OWN_OPTIONS)), default="ngram", help="See above.")
@click.option(
    "--letters-only",
    is_flag=True,
    default=None,
    help="ngram: learn from folded Arabic letters alone, ignoring punctuation, emoji and other "
    "scripts.",
)
@click.option(
    "--tf",
    type=click.IntRange(0),
    metavar="N",
    help="fingerprint: a pattern occurs more than N times in its dialect.  [default: 3]",
)
@click.option(
    "--k",
    type=click.IntRange(0),
    metavar="N",
    help="fingerprint: and never in N others.  [default: 9, at most half]",
)
@click.option(
    "--unlabelled",
    type=click.Path(exists=True, dir_okay=False),
    metavar="FILE",
    multiple=True,
    help="combined: more text for the word vectors. It and all options below but --seed are "
    "combined's.",
)
@click.option(
    "--max-features",
    type=click.IntRange(1, 500_000),
    metavar="N",
    help="Character n-grams to keep; each takes 20 kB to train.  [default: 20000]",
)
@click.option(
    "--upsample/--no-upsample", default=None, help="Repeat rare classes' texts.  [default: yes]"
)
@held_out_option
@training_options(_COMBINED)
def main(
    job: Job, target: str | None, method: str, changes: dict[str, Any], **options: Any
) -> None:
    """Train a dialect identifier for ad-did -m.

    ngram is the fastest. fingerprint is NADI 2022's character patterns. combined
    is NADI 2020's BiLSTM-CNN with TF-IDF and topics; after a kill, the same command resumes it.

    Records whose `split` is dev or test are not learnt from; combined stops early by the dev
    ones. A class called `other` gives a null dialect.
    """
    given = {name: value for name, value in options.items() if value not in (None, ())}
    if foreign := sorted((given | changes).keys() - _OWN_OPTIONS[method]):
        raise OptionError(f"--{foreign[0].replace('_', '-')} is no option of --method {method}")
    assert job.output
    if method == "combined":
        with claim(job.output) as workspace:
            from ...shared.did.combined_training import Combining, train_combined

            combining = Combining(replace(_COMBINED, **changes), target, **given)
            train_combined(workspace, job.records(), combining, job.note, job.progress)
        return
    from ...shared.did.examples import training_examples
    from ...shared.did.fingerprint import Fingerprinting, train_fingerprints
    from ...shared.did.ngram_training import NgramTraining, train_ngram

    with atomic_path(job.output) as path:
        examples = training_examples(job.records(), target)
        if examples.note:
            job.note(examples.note)
        texts, labels = examples.texts, examples.labels
        if method == "ngram":
            model = train_ngram(texts, labels, NgramTraining(**given, **changes))
        else:
            model = train_fingerprints(texts, labels, Fingerprinting(**given, **changes))
        path.write_bytes(model.to_bytes())
