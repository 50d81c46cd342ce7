"""ad-augment switch"""

import click

from ...shared.cli import Job, command, filter_options
from ...shared.cli.options import device_option, model_option, seed_option
from ...shared.errors import OptionError

_DEFAULT = "Helsinki-NLP/opus-mt-ar-fr"


@command(
    "switch",
    example="ad-augment switch --lexicon examples/abdul/lexicon.tsv examples/tweets",
)
@filter_options()
@model_option(help=f"A translation model.  [default: {_DEFAULT}]")
@click.option(
    "--lexicon", metavar="FILE", help="Use no model: lines of a word, a tab and its translation."
)
@click.option(
    "--rate",
    type=click.FloatRange(0, 1),
    default=0.25,
    metavar="P",
    help="The share of content words to replace.",
)
@seed_option
@device_option
def main(
    job: Job, model: str | None, lexicon: str | None, rate: float, seed: int, device: str
) -> None:
    """Replace some content words with French, as Maghrebi speakers do.

    Content words are the nouns, adjectives and names where a record has tags that say so, and
    otherwise all Arabic words but function words. Tags stay aligned.
    """
    if model and lexicon:
        raise OptionError("give --lexicon or -m, not both")
    from ...shared.abdul.switching import Switcher

    if lexicon:
        from ...shared.abdul.lexicon import Lexicon

        job.protect_inputs(job.output, "-o", lexicon)
        switcher = Switcher(Lexicon(lexicon), rate, seed)
    else:
        from ...shared.abdul.translation import Translator

        switcher = Switcher(Translator(model or _DEFAULT, device), rate, seed)
    job.write(map(switcher, job.source.batches()))
    if switcher.falls_short:
        reached = switcher.switched / switcher.content_words
        job.note(f"switched only {reached:.1%} of content words: the rest have no translation")
