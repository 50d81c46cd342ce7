"""The options of the commands that read other commands' reports."""

import click

from .options import Comma, stack

selection_options = stack(
    click.option(
        "--value", metavar="FIELD", help="The score.  [default: f1, cka, gain, wer or accuracy]"
    ),
    click.option(
        "--by",
        type=Comma(click.STRING),
        metavar="FIELDS",
        help="Keep these apart and average the rest.  [default: task, scenario and the like]",
    ),
    click.option(
        "--where",
        metavar="NAME=VALUES",
        multiple=True,
        help="Use only these rows, or with != the others. Takes commas and *. Repeatable.",
    ),
    click.option(
        "--choose-layer",
        "layers",
        type=click.Choice(["best", "top", "mean"]),
        help="A run's score: its layer marked best, its top score, or the mean.",
    ),
)
