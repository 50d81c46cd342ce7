"""ad-augment insert"""

import click

from ...shared.cli import Job, command, filter_options
from ...shared.cli.options import encoder_options, model_option, seed_option
from ...shared.hub import DEFAULT_ENCODER, locate


@command("insert", example="ad-augment insert train.tsv -m marbert -o augmented.jsonl")
@filter_options(per_record=False)
@model_option(default=DEFAULT_ENCODER, help="A masked language model.")
@click.option("--target", metavar="FIELD", help="The classes.  [default: label, else dialect]")
@click.option(
    "--below",
    type=click.FloatRange(0, 1),
    default=0.1,
    metavar="SHARE",
    help="Augment the classes with less than this share of the training records.",
)
@click.option(
    "--copies", type=click.IntRange(1, 20), default=1, metavar="N", help="Copies of each text."
)
@seed_option
@encoder_options
def main(
    job: Job,
    model: str,
    target: str | None,
    below: float,
    copies: int,
    seed: int,
    device: str,
    precision: str,
) -> None:
    """Add copies of rare classes' texts, each with one or two words put in by a masked LM.

    Every record passes on, followed by its copies, whose `augmented_from` is its id. Records whose
    `split` is dev or test are never copied, and a copy that repeats any text is dropped.
    """
    from ...shared.augmenting.insertion import Insertion, rare_records, with_copies

    records, insertion = list(job.source), Insertion(target, below, copies, seed)
    if records and (rare := rare_records(records, insertion)):
        from ...shared.augmenting.filling import Filler

        filler = Filler(locate(model), device, precision)
        with job.progress("texts", len(rare)) as advance:
            records = with_copies(records, rare, filler, insertion, advance)
    elif records:
        job.note(f"added nothing: no class is under {below:.0%} of the training records")
    job.write([records])
