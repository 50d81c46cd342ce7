"""ad-train did"""

import click

from ...shared.cli import Job, command, model_output_options
from ...shared.cli.options import seed_option
from ...shared.records.atomic import atomic_path


@command("did", example="ad-train did train.tsv --target label -o mine.model")
@model_output_options()
@click.option("--target", metavar="FIELD", help="The labels.  [default: label, else dialect]")
@click.option(
    "--letters-only",
    is_flag=True,
    help="Learn from folded Arabic letters alone, ignoring punctuation, emoji and other scripts.",
)
@seed_option
def main(job: Job, target: str | None, letters_only: bool, seed: int) -> None:
    """Train a dialect identifier for ad-did -m.

    Records whose `split` is dev or test are left out. A class called `other` gives a null dialect.
    """
    from ...shared.did.examples import training_examples
    from ...shared.did.ngram_training import NgramTraining, train_ngram

    assert job.output
    with atomic_path(job.output) as path:
        examples = training_examples(job.records(), target)
        if examples.note:
            job.note(examples.note)
        training = NgramTraining(letters_only=letters_only, seed=seed)
        path.write_bytes(train_ngram(examples.texts, examples.labels, training).to_bytes())
