"""Options that mean the same in every command."""

import codecs
import functools
import os
from collections.abc import Callable, Sequence
from dataclasses import fields
from typing import Any

import click

from ..errors import DataError, OptionError
from ..places import Place, require_place
from ..records.blocks import FORMATS, Reading
from ..records.formats import suffix
from ..records.reports import REPORT_FORMATS
from ..records.source import Source
from .job import Job

Function = Callable[..., Any]
Decorator = Callable[[Function], Function]

FILTER_FORMATS = ("jsonl", "text", "csv", "tsv")
_BY_SUFFIX = {".csv": "csv", ".tsv": "tsv", ".md": "markdown", ".tex": "latex"}
_BY_SUFFIX |= {".srt": "srt", ".vtt": "vtt"}


class Comma(click.ParamType[tuple[Any, ...]]):
    """Several values of one type, such as `EG,SD`."""

    name = "list"

    def __init__(self, each: click.ParamType[Any]) -> None:
        self.each = each

    def convert(self, value: Any, param: Any, ctx: Any) -> tuple[Any, ...]:
        parts = [part.strip() for part in value.split(",")] if isinstance(value, str) else value
        return tuple(self.each.convert(part, param, ctx) for part in parts)


class PlaceType(click.ParamType[Place]):
    name = "place"

    def convert(self, value: Any, param: Any, ctx: Any) -> Place:
        try:
            return value if isinstance(value, Place) else require_place(value)
        except DataError as error:
            self.fail(str(error), param, ctx)


def _known_encoding(_ctx: click.Context, _param: click.Parameter, name: str | None) -> str | None:
    try:
        return name and "".encode(name).decode(name) + codecs.lookup(name).name
    except LookupError:
        raise click.BadParameter(f"no encoding is called {name}") from None


def _model_aliases(_ctx: click.Context, _param: click.Parameter, start: str) -> list[str]:
    from ..hub import ALIASES

    return [alias for alias in ALIASES if alias.startswith(start)]


def stack(*decorators: Decorator) -> Decorator:
    """One decorator that adds these options, in this order."""
    return lambda function: functools.reduce(lambda f, d: d(f), reversed(decorators), function)


def model_option(name: str = "model", **settings: Any) -> Decorator:
    settings.setdefault("help", "An alias, a Hugging Face id or a folder.")
    return click.option(
        "-m", "--model", name, metavar="MODEL", shell_complete=_model_aliases, **settings
    )


seed_option = click.option(
    "--seed", type=click.IntRange(0, 2**32 - 1), default=0, metavar="N", help="Random seed."
)
device_option = click.option(
    "--device", default="auto", metavar="DEVICE", help="auto, cpu, cuda, cuda:N or mps."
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


_input_options = stack(
    click.argument("files", nargs=-1, metavar="[FILE]...", type=click.Path(readable=False)),
    click.option("--format", type=click.Choice(FORMATS), help="Input format.  [default: guessed]"),
    click.option("--field", metavar="NAME", help="The text's column, by name or number."),
    click.option("--id-field", metavar="NAME", help="The id's column."),
    click.option("--tag-field", metavar="NAME", help="The word tags' column."),
    click.option(
        "--labels",
        metavar="FILE",
        multiple=True,
        help="A label, or a tag for each word, for each input line. One for each FILE.",
    ),
    click.option("--join-clitics", is_flag=True, help="Join segments into words: CONJ+NOUN."),
    click.option("--sheet", metavar="NAME", help="The workbook's sheet."),
    click.option(
        "--encoding",
        metavar="NAME",
        callback=_known_encoding,
        help="For input that is not UTF-8 and has no byte-order mark, such as cp1256.",
    ),
    click.option("--skip-bad", is_flag=True, help="Go on past bad records, and count them."),
    click.option("--rejects", metavar="FILE", help="Skip bad records and keep their lines here."),
    click.option("-q", "--quiet", is_flag=True, help="Show no progress."),
)
_output_option = click.option(
    "-o", "--output", metavar="FILE", help="Write here, whole or not at all."
)


def _to_option(formats: Sequence[str], default: str) -> Decorator:
    help = f"Output format.  [default: as -o's extension says, else {default}]"
    return click.option("--to", type=click.Choice(formats), help=help)


def _with_job(formats: Sequence[str], need_text: bool, *options: Decorator) -> Decorator:
    """Add the common options, and pass them to the command as its first argument, a `Job`."""

    def decorate(function: Function) -> Function:
        @functools.wraps(function)
        def run(files: tuple[str, ...], output: str | None, quiet: bool, **given: Any) -> None:
            to = given.pop("to", None) or _default_format(formats, output)
            rejects = given.pop("rejects")
            given["skip_bad"] |= rejects is not None
            chosen = {f.name: given.pop(f.name) for f in fields(Reading) if f.name in given}
            reading = Reading(**chosen, need_text=need_text, keep_blank=to == "text")
            job = Job(Source(files or ("-",), reading), output, to, quiet)
            for stamp in given.pop("stamps", ()):
                name, equals, job.stamps[name] = stamp.partition("=")
                if not (name and equals):
                    raise OptionError(f"--set {stamp}: expected NAME=VALUE")
            with job.running(rejects, opens_output=bool(formats)):
                function(job, **given)

        # click lists options from the end, so this puts the command's own first in its help.
        own = run.__dict__.pop("__click_params__", [])
        stack(*options, _input_options)(run).__dict__["__click_params__"] += own
        return run

    return decorate


def _default_format(formats: Sequence[str], output: str | None) -> str:
    if output is None and "table" in formats and os.isatty(1):
        return "table"
    if output is not None and suffix(output) in (".xlsx", ".xls") and formats:
        raise OptionError(f"-o {output}: write a .csv, which Excel opens")
    named = _BY_SUFFIX.get(suffix(output or "-"))
    return named if named is not None and named in formats else "jsonl"


def filter_options(*, need_text: bool = True, formats: Sequence[str] = FILTER_FORMATS) -> Decorator:
    """For a command that reads records and writes records."""
    return _with_job(formats, need_text, _output_option, _to_option(formats, "jsonl"))


def report_options(*, need_text: bool = False) -> Decorator:
    """For a command that reads records and writes report rows."""
    stamps = click.option(
        "--set", "stamps", metavar="NAME=VALUE", multiple=True, help="Add a field to every row."
    )
    to = _to_option(REPORT_FORMATS, "table on a terminal and jsonl elsewhere")
    return _with_job(REPORT_FORMATS, need_text, _output_option, to, stamps)


def model_output_options(*, need_text: bool = True) -> Decorator:
    """For a command that reads records and saves a model, itself, at `job.output`."""
    output = click.option("-o", "--output", metavar="PATH", required=True, help="Save it here.")
    return _with_job((), need_text, output)
