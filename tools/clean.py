"""ad-clean"""

import click

from ..shared.cli import Job, command, filter_options
from ..shared.cli.options import Comma
from ..shared.records import Record
from ..shared.records.fields import rewrite_text


@command("ad-clean", example="ad-clean --hashtags split --min-words 3 examples/tweets")
@filter_options()
@click.option(
    "--preset",
    type=click.Choice(["default", "nadi"]),
    default="default",
    help="nadi also removes all but Arabic words and Arabic hashtags.",
)
@click.option(
    "--preserve",
    type=Comma(click.Choice(["urls", "mentions", "emoji", "html"])),
    metavar="KINDS",
    help="Leave these in: any of urls,mentions,emoji,html.",
)
@click.option(
    "--hashtags",
    type=click.Choice(["keep", "split", "drop"]),
    default="keep",
    help="split turns #two_words into two words.",
)
@click.option(
    "--min-words", type=click.IntRange(0), metavar="N", help="Drop records left with fewer words."
)
@click.option("--keep-raw", is_flag=True, help="Keep the original text in `raw`.")
def main(
    job: Job,
    preset: str,
    preserve: tuple[str, ...] | None,
    hashtags: str,
    min_words: int | None,
    keep_raw: bool,
) -> None:
    """Take social-media noise out of each record's text.

    Links, mentions, retweet prefixes, emoji, HTML and invisible characters go, presentation
    forms become letters, and white space becomes single spaces. Spelling is left to ad-normalize.
    """
    from ..shared.text.clean import Cleaner, Cleaning

    cleaner = Cleaner(Cleaning(preset, preserve or (), hashtags))

    def clean(records: list[Record]) -> list[Record]:
        for record in records if keep_raw else ():
            record.setdefault("raw", record["text"])
        rewrite_text(records, cleaner)
        if not min_words:
            return records
        return [each for each in records if len(each["text"].split(None, min_words)) >= min_words]

    job.filter(clean)
