"""The options of every command that trains a network."""

import functools
from typing import Any

import click

from ..errors import OptionError
from ..training.settings import Settings, process_count
from .job import Job
from .options import Decorator, Function, stack

_COUNT, _POSITIVE = click.IntRange(1), click.FloatRange(0, min_open=True)
_AMOUNT = click.FloatRange(0)
_OPTIONS: dict[str, tuple[click.ParamType[Any], str, str]] = {
    "epochs": (_POSITIVE, "N", "Passes over the data."),
    "max_steps": (_COUNT, "N", "Optimiser steps, in place of --epochs."),
    "batch_size": (_COUNT, "N", "Examples at a time, in each process."),
    "batch_seconds": (_POSITIVE, "N", "Seconds of audio in a batch, padding included."),
    "accumulate": (_COUNT, "N", "Batches in each optimiser step."),
    "learning_rate": (_POSITIVE, "RATE", "The peak rate."),
    "warmup": (_AMOUNT, "N", "Steps of rising rate or, below 1, their share."),
    "weight_decay": (_AMOUNT, "RATE", "AdamW's weight decay."),
    "eval_every": (_COUNT, "N", "Steps between evaluations, if not each epoch."),
    "patience": (click.IntRange(0), "N", "Stop after N evaluations without a gain; 0 never does."),
    "checkpoint_every": (_AMOUNT, "MINUTES", "Save this often, and after each evaluation."),
    "workers": (
        click.IntRange(0),
        "N",
        "Processes that prepare batches.  [default: up to 4 beside a GPU]",
    ),
    "seed": (click.IntRange(0, 2**31), "N", "Random seed."),
    "device": (click.STRING, "DEVICE", "auto, cpu, cuda, cuda:N or mps."),
    "precision": (
        click.Choice(["auto", "fp32", "bf16", "fp16"]),
        "[auto|fp32|bf16|fp16]",
        "auto is mixed precision where the hardware has it.",
    ),
}

held_out_option = click.option(
    "--held-out",
    type=click.FloatRange(0, 0.5),
    metavar="SHARE",
    help="With no dev records, the share set aside to choose a checkpoint.  [default: 0.1]",
)


def training_options(shown: Settings) -> Decorator:
    """Passes `changes`, the settings that the user gave, for `replace(preset, **changes)`.

    It goes below `model_output_options`. The help shows the defaults in `shown`.
    """

    names = [name for name in _OPTIONS if name != "batch_seconds" or shown.batch_seconds]

    def option(name: str) -> Decorator:
        kind, metavar, help = _OPTIONS[name]
        default = getattr(shown, name)
        help += "" if default is None else f"  [default: {default}]"
        return click.option(f"--{name.replace('_', '-')}", type=kind, metavar=metavar, help=help)

    def decorate(function: Function) -> Function:
        @functools.wraps(function)
        def run(job: Job, **given: Any) -> None:
            if process_count() > 1 and "-" in job.source.paths:
                raise OptionError("under torchrun, name the input files: each process reads them")
            changes = {name: value for name in names if (value := given.pop(name)) is not None}
            if "epochs" in changes:
                changes.setdefault("max_steps", None)
            function(job, changes=changes, **given)

        return stack(*map(option, names))(run)

    return decorate
