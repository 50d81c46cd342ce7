"""The options that say what a command reads and writes, and make a `Job` of them."""

import codecs
import functools
import os
import re
from collections.abc import Sequence
from dataclasses import fields
from typing import Any

import click

from ..errors import OptionError
from ..records.blocks import FORMATS, Reading
from ..records.formats import suffix
from ..records.reports import REPORT_FORMATS
from ..records.shards import MOST_SHARDS, Shard
from ..records.source import Source
from .command import CommonOption
from .job import Job
from .options import Decorator, Function, stack

FILTER_FORMATS = ("jsonl", "text", "csv", "tsv")
_BY_SUFFIX = {".csv": "csv", ".tsv": "tsv", ".md": "markdown", ".tex": "latex"}
_BY_SUFFIX |= {".srt": "srt", ".vtt": "vtt"}


def _known_encoding(_ctx: click.Context, _param: click.Parameter, name: str | None) -> str | None:
    try:
        return name and "".encode(name).decode(name) + codecs.lookup(name).name
    except LookupError:
        raise click.BadParameter(f"no encoding is called {name}") from None


def _shard(_ctx: click.Context, _param: click.Parameter, given: str | None) -> Shard | None:
    if given is None:
        return None
    parts = re.fullmatch(r"(\d{1,9})/(\d{1,9})", given)
    if not parts or not int(parts[1]) < int(parts[2]) <= MOST_SHARDS:
        raise click.BadParameter(f"expected I/N, with I from 0 to N-1 and N at most {MOST_SHARDS}")
    return Shard(int(parts[1]), int(parts[2]))


_common = functools.partial(click.option, cls=CommonOption)
_output_option = _common("-o", "--output", metavar="FILE", help="Write here, whole or not at all.")
_shard_option = _common(
    "--shard", metavar="I/N", callback=_shard, help="Only every Nth record, from 0; see ad-merge."
)
_split_option = _common(
    "--split", type=click.Choice(["train", "dev", "test"]), help="Only the records of this split."
)
_word_options = stack(
    _common("--tag-field", metavar="NAME", help="The word tags' column."),
    _common(
        "--labels",
        metavar="FILE",
        multiple=True,
        help="A label, or a tag for each word, for each input line. One for each FILE.",
    ),
    _common("--join-clitics", is_flag=True, help="Join segments into words: CONJ+NOUN."),
)
_column_options = stack(
    _common("--field", metavar="NAME", help="The text's column, by name or number."),
    _common("--id-field", metavar="NAME", help="The id's column."),
)
_file_options = stack(
    click.argument("files", nargs=-1, metavar="[FILE]...", type=click.Path(readable=False)),
    _common("--format", type=click.Choice(FORMATS), help="Input format.  [default: guessed]"),
    _common("--sheet", metavar="NAME", help="The workbook's sheet."),
    _common(
        "--encoding",
        metavar="NAME",
        callback=_known_encoding,
        help="For input that is not UTF-8 and has no byte-order mark, such as cp1256.",
    ),
    _common("--skip-bad", is_flag=True, help="Go on past bad records, and count them."),
    _common("--rejects", metavar="FILE", help="Skip bad records and keep their lines here."),
    _common("-q", "--quiet", is_flag=True, help="Show no progress."),
)
# What a command's records are, and the options for reading them.
_READS = {
    "text": stack(_column_options, _word_options, _file_options),
    "speech": stack(_column_options, _file_options),
    "rows": _file_options,
}


def _to_option(formats: Sequence[str], default: str) -> Decorator:
    help = f"Output format.  [default: as -o's extension says, else {default}]"
    return _common("--to", type=click.Choice(formats), help=help)


def _with_job(formats: Sequence[str], reads: str, *options: Decorator) -> Decorator:
    """Add the common options, and pass them to the command as its first argument, a `Job`."""

    def decorate(function: Function) -> Function:
        @functools.wraps(function)
        def run(files: tuple[str, ...], output: str | None, quiet: bool, **given: Any) -> None:
            to = given.pop("to", None) or _default_format(formats, output)
            rejects = given.pop("rejects")
            given["skip_bad"] |= rejects is not None
            chosen = {f.name: given.pop(f.name) for f in fields(Reading) if f.name in given}
            need_text = reads == "text" and formats != REPORT_FORMATS
            reading = Reading(**chosen, need_text=need_text, keep_blank=to == "text")
            job = Job(Source(files or ("-",), reading), output, to, quiet)
            for stamp in given.pop("stamps", ()):
                name, equals, job.stamps[name] = stamp.partition("=")
                if not (name and equals):
                    raise OptionError(f"--set {stamp}: expected NAME=VALUE")
            with job.running(rejects, opens_output=bool(formats)):
                function(job, **given)

        return stack(*options, _READS[reads])(run)

    return decorate


def _default_format(formats: Sequence[str], output: str | None) -> str:
    if output is None and "table" in formats and os.isatty(1):
        return "table"
    if output is not None and suffix(output) in (".xlsx", ".xls") and formats:
        raise OptionError(f"-o {output}: write a .csv, which Excel opens")
    named = _BY_SUFFIX.get(suffix(output or "-"))
    return named if named is not None and named in formats else "jsonl"


def filter_options(
    reads: str = "text", *, formats: Sequence[str] = FILTER_FORMATS, per_record: bool = True
) -> Decorator:
    """For a command that reads records and writes records."""
    selecting = [_shard_option, _split_option] if per_record else []
    return _with_job(formats, reads, _output_option, _to_option(formats, "jsonl"), *selecting)


def report_options(reads: str = "text", *, by_split: bool = False) -> Decorator:
    """For a command that reads records and writes report rows."""
    stamps = _common(
        "--set", "stamps", metavar="NAME=VALUE", multiple=True, help="Add a field to every row."
    )
    to = _to_option(REPORT_FORMATS, "table on a terminal and jsonl elsewhere")
    return _with_job(REPORT_FORMATS, reads, _output_option, to, stamps, *[_split_option] * by_split)


def model_output_options(reads: str = "text") -> Decorator:
    """For a command that reads records and saves a model, itself, at `job.output`."""
    output = _common("-o", "--output", metavar="PATH", required=True, help="Save it here.")
    return _with_job((), reads, output)
