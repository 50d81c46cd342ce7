"""ad-vocab"""

import click

from ..shared.cli import Job, command, report_options
from ..shared.cli.options import model_option
from ..shared.errors import OptionError
from ..shared.hub import DEFAULT_ENCODER, locate


@command("ad-vocab", example="ad-did examples/tweets | ad-vocab -m mbert -m xlm-r --by dialect")
@report_options()
@model_option(
    "models",
    multiple=True,
    default=[DEFAULT_ENCODER],
    help="An alias, a Hugging Face id, or the folder of a model or vocabulary. Repeatable.",
)
@click.option("--by", metavar="FIELD", help="A row for each value of this field, too.")
@click.option(
    "--only", type=click.Choice(["coverage", "overlap"]), help="One report. overlap reads no text."
)
def main(job: Job, models: tuple[str, ...], by: str | None, only: str | None) -> None:
    """Measure tokenizers: unknown-token rate, subwords per word, and vocabulary overlap.

    The rate is a share of subwords, and words are what spaces separate in the input. With several
    models, a row for each pair follows: the share of `model`'s pieces that `other` has too.
    """
    if only == "overlap" and (len(set(models)) < 2 or by or job.source.paths != ("-",)):
        raise OptionError("--only overlap takes two or more models, and no FILE or --by")
    from ..shared.abdul.coverage import coverage, overlap

    job.reading(need_text=True)
    files = [locate(name, weights=False) for name in dict.fromkeys(models)]
    rows = [] if only == "overlap" else coverage(job.source.batches(), files, by)
    pairs = overlap(files) if len(files) > 1 and only != "coverage" else []
    job.report(rows + [pair | {"summary": True} for pair in pairs])
