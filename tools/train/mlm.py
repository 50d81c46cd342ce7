"""ad-train mlm"""

from typing import Any

import click

from ...shared.abdul.recipes import DEFAULT_RECIPE, RECIPES, choose_recipe
from ...shared.cli import Job, command, model_output_options
from ...shared.cli.options import model_option
from ...shared.cli.training import training_options
from ...shared.errors import OptionError
from ...shared.hub import locate

_SHARE = click.FloatRange(0, 0.9, min_open=True)
_EXAMPLE = """ad-train vocab examples/tweets --size 1000 -o tweets.vocab
ad-train mlm examples/tweets --vocab tweets.vocab --preset tiny -o tweets.bert"""


@command("mlm", example=_EXAMPLE)
@model_output_options()
@click.option("--vocab", metavar="FOLDER", help="Start from scratch, with this tokenizer.")
@model_option(help="Go on from this model: an alias, a Hugging Face id or a folder.")
@click.option(
    "--preset",
    type=click.Choice(list(RECIPES)),
    help="Size and settings: 2 layers of 128, 4 of 256, or the paper's BERT-base.  [default: "
    f"{DEFAULT_RECIPE}; with -m, 3 epochs at 5e-5 in batches of 16]",
)
@click.option("--depth", type=click.IntRange(1, 96), metavar="N", help="A new model's layers.")
@click.option("--width", type=click.IntRange(32, 8192), metavar="N", help="A multiple of 32.")
@click.option("--dropout", type=click.FloatRange(0, 0.9), metavar="P", help="For a new model.")
@click.option(
    "--max-length",
    "length",
    type=click.IntRange(8, 8192),
    metavar="N",
    help="Tokens in a sequence; with -m, at most its window.",
)
@click.option("--mask-rate", type=_SHARE, metavar="P", help="The share of tokens to predict.")
@click.option(
    "--held-out", type=_SHARE, metavar="P", help="Of texts that have no split.  [default: 0.02]"
)
@training_options(RECIPES[DEFAULT_RECIPE].settings)
def main(
    job: Job,
    vocab: str | None,
    model: str | None,
    preset: str | None,
    changes: dict[str, Any],
    **given: Any,
) -> None:
    """Pretrain BERT as a masked language model.

    Texts are tokenised to disk and packed into full sequences, so the corpus may be larger than
    memory. It prints each evaluation's held-out loss beside that of word frequencies alone, and
    keeps the best weights. Repeat the command to resume; start it with torchrun for many GPUs.
    """
    if (vocab is None) == (model is None):
        raise OptionError("give either --vocab, from ad-train vocab, or -m, a model to go on from")
    recipe = choose_recipe(preset, model is None, given, changes)
    from ...shared.training.workspace import claim

    with claim(str(job.output)) as workspace:
        files = locate(vocab or str(model))
        from ...shared.abdul.pretraining import pretrain

        rows = pretrain(workspace, job.source, files, recipe, job.progress)
    if recipe.settings.warmup > rows[-1]["step"]:
        job.note(f"ended at step {rows[-1]['step']}, still warming up; try --warmup 0.06")
    if workspace.leads:
        job.report(rows)
