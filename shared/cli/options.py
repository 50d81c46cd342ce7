"""Options that mean the same in every command."""

import functools
import os
from collections.abc import Callable
from typing import Any

import click

Function = Callable[..., Any]
Decorator = Callable[[Function], Function]


class Comma(click.ParamType[tuple[Any, ...]]):
    """Several values of one type, such as `EG,SD`."""

    name = "list"

    def __init__(self, each: click.ParamType[Any]) -> None:
        self.each = each

    def convert(self, value: Any, param: Any, ctx: Any) -> tuple[Any, ...]:
        parts = [part.strip() for part in value.split(",")] if isinstance(value, str) else value
        return tuple(self.each.convert(part, param, ctx) for part in parts)


def stack(*decorators: Decorator) -> Decorator:
    """One decorator that adds these options, in this order."""
    return lambda function: functools.reduce(lambda f, d: d(f), reversed(decorators), function)


def model_option(name: str = "model", **settings: Any) -> Decorator:
    settings.setdefault("help", "An alias, a Hugging Face id or a folder.")
    return click.option("-m", "--model", name, metavar="MODEL", **settings)


seed_option = click.option(
    "--seed", type=click.IntRange(0, 2**32 - 1), default=0, metavar="N", help="Random seed."
)
device_option = click.option(
    "--device", default="auto", metavar="DEVICE", help="auto, cpu, cuda, cuda:N or mps."
)
language_option = click.option(
    "--language", default="ar", metavar="CODE", help="The language spoken, for Whisper and MMS."
)
precision_option = click.option(
    "--precision",
    type=click.Choice(["auto", "fp32", "fp16", "bf16"]),
    default="auto",
    help="Arithmetic. auto stays within cosine 0.999 of fp32; bf16 is faster and lossier.",
)


encoder_options = stack(device_option, precision_option)
pooling_options = stack(
    click.option(
        "--pool",
        type=click.Choice(["mean", "words", "cls", "max"]),
        help="A text's vector: the mean of its tokens, of its words, its first token, or the "
        "tokens' maximum.  [default: mean]",
    ),
    click.option(
        "--subword",
        type=click.Choice(["last", "first", "mean"]),
        default="last",
        help="A word's vector, from its subwords.",
    ),
)


def tag_map_option(what: str) -> Decorator:
    help = f"Rename {what}: pairs such as PERS=PER,MISC=O, or a file with a pair a line."
    return click.option("--tag-map", metavar="MAP", help=help)


def plot_option(help: str) -> Decorator:
    def check(_ctx: click.Context, _param: click.Parameter, path: str | None) -> str | None:
        if path is not None and not path.lower().endswith((".png", ".svg", ".pdf")):
            raise click.BadParameter("the name must end in .png, .svg or .pdf")
        if path is not None and not os.access(os.path.dirname(path) or ".", os.W_OK):  # noqa: PTH120
            raise click.BadParameter(f"cannot write in the folder of {path}")
        return path

    return click.option("--plot", metavar="FILE", callback=check, help=f"{help} (PNG, SVG or PDF).")
