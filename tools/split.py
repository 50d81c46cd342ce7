"""ad-split"""

import math
from itertools import chain
from typing import Any

import click

from ..shared.cli import Job, command, filter_options
from ..shared.cli.options import Comma, seed_option
from ..shared.errors import OptionError

Ratio = tuple[float, ...] | None


def _ratio(_ctx: click.Context, _param: click.Parameter, ratio: Ratio) -> Ratio:
    if ratio and not (len(ratio) in (2, 3) and 0 < sum(ratio) < math.inf):
        raise click.BadParameter("expected train,test or train,dev,test, such as 80,10,10")
    return ratio


@command("ad-split", example="ad-clean examples/tweets | ad-split --dedupe --ratio 80,10,10")
@filter_options(per_record=False)
@click.option("--dedupe", is_flag=True, help="Keep the first record of each text.")
@click.option(
    "--fuzzy",
    "normalize",
    is_flag=True,
    help="De-duplicate, ignoring spelling, case and punctuation.",
)
@click.option("--balance", metavar="FIELD", help="Cut each group to the smallest, in each split.")
@click.option(
    "--unit",
    type=click.Choice(["sentences", "tokens"]),
    help="What --balance and --sample count.  [default: tokens for tagged words, else sentences]",
)
@click.option(
    "--sample", "limit", type=click.IntRange(1), metavar="N", help="Sample at most N a group."
)
@click.option(
    "--ratio",
    type=Comma(click.FloatRange(0)),
    callback=_ratio,
    metavar="PARTS",
    help="Assign `split`: train,test or train,dev,test.  [default, with no other job: 80,10,10]",
)
@click.option(
    "--stratify", metavar="FIELD", help="Keep its proportions.  [default: label, else dialect]"
)
@click.option("--group", metavar="FIELD", help="Keep each of its values on one side.")
@click.option("--upsample", metavar="FIELD", help="Repeat training records of its rarer values.")
@seed_option
def main(job: Job, dedupe: bool, normalize: bool, **options: Any) -> None:
    """De-duplicate, balance, split and upsample records, in that order.

    Texts that are equal, or differ only in spelling, stay on one side of a split, and a `split`
    that is replaced moves to `split_given`. --dedupe alone streams and assigns nothing.
    """
    from ..shared.splitting.duplicates import without_repeats
    from ..shared.splitting.plan import Plan, arrange

    if options["unit"] and not (options["balance"] or options["limit"]):
        raise OptionError("--unit needs --balance or --sample")
    dedupe = dedupe or normalize
    resamples = any(options[name] for name in ("balance", "limit", "upsample"))
    if options["group"] or options["stratify"] or not (dedupe or resamples):
        options["ratio"] = options["ratio"] or (80, 10, 10)
    job.reading(need_text=dedupe or not options["group"])
    batches = without_repeats(job.source.batches(), normalize) if dedupe else job.source.batches()
    if resamples or options["ratio"]:
        records = arrange(list(chain.from_iterable(batches)), Plan(**options), job.note)
        batches = (records[start : start + 4096] for start in range(0, len(records), 4096))
    job.write(batches)
