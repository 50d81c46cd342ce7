"""ad-did"""

import click

from ..shared.cli import Job, command, filter_options
from ..shared.cli.options import Comma, encoder_options, model_option
from ..shared.errors import DataError
from ..shared.records.streams import read_lines


@command("ad-did", example="ad-clean examples/tweets | ad-did --keep EG,SD --min-score 0.5")
@filter_options()
@model_option(help="A file from ad-train, an alias, a hub id or a folder.  [default: built in]")
@click.option(
    "--keep", type=Comma(click.STRING), metavar="PLACES", help="Only these dialects or regions."
)
@click.option(
    "--min-score", type=click.FloatRange(0, 1), metavar="P", help="Only records this likely."
)
@click.option("--top", type=click.IntRange(1), metavar="K", help="List K answers in `dialect_top`.")
@click.option("--country-names", is_flag=True, help="A country named in the text decides.")
@click.option(
    "--msa-ratio", is_flag=True, help="Add the share of words that are in an MSA lexicon."
)
@click.option("--msa-lexicon", metavar="FILE", help="The same, with this list of words.")
@encoder_options
def main(
    job: Job,
    model: str | None,
    keep: tuple[str, ...] | None,
    min_score: float | None,
    top: int | None,
    country_names: bool,
    msa_ratio: bool,
    msa_lexicon: str | None,
    device: str,
    precision: str,
) -> None:
    """Name each record's dialect, and filter by it.

    Adds `dialect` (MSA or a country code; null for text that is not Arabic), `region`, and
    `dialect_score`, its probability. The input's own `dialect` moves to `dialect_given`.

    The built-in model knows AE BH DZ EG IQ JO KW LB LY MA OM PS QA SA SD SY TN YE, and the regions
    Nile, Levant, Iraq, Gulf, Aden and Maghreb. It often confuses neighbours, and short texts give
    weak guesses: --min-score 0.5 drops those.
    """
    from ..shared.did.decision import Decider, Deciding
    from ..shared.did.loading import built_in_msa_words, load_identifier
    from ..shared.did.wordlists import Lexicon

    job.protect_inputs(job.output, "-o", *filter(None, [model, msa_lexicon]))
    lexicon = None
    if msa_lexicon or msa_ratio:
        lexicon = Lexicon(read_lines(msa_lexicon) if msa_lexicon else built_in_msa_words())
        if not lexicon.known:
            raise DataError(f"{msa_lexicon}: holds no Arabic words")
    identifier = load_identifier(model, device, precision)
    decider = Decider(identifier, Deciding(keep or (), min_score, top, country_names, lexicon))
    job.filter(decider, fork=identifier.forks)
