"""ad-normalize"""

import click

from ..shared.cli import Job, command, filter_options
from ..shared.cli.options import stack
from ..shared.records import Record
from ..shared.records.fields import rewrite_text
from ..shared.records.streams import read_lines
from ..shared.text.rules import PRESETS, RULES, SCHEMES

_switches = stack(
    *(click.option(f"--{name}/--no-{name}", default=None, help=r.help) for name, r in RULES.items())
)


@command("ad-normalize", example="ad-normalize --no-teh-marbuta --digits examples/tweets")
@filter_options()
@click.option(
    "--preset",
    type=click.Choice(list(PRESETS)),
    help="The rules to start from.  [default: default; none with --from or --into]",
)
@click.option("--from", "source", type=click.Choice(list(SCHEMES)), help="Read this scheme.")
@click.option("--into", "target", type=click.Choice(list(SCHEMES)), help="Write this scheme.")
@click.option(
    "--map",
    "map_file",
    metavar="FILE",
    help="Lines of a character, a tab and its output. Replaces abdul's table, or applies last.",
)
@_switches
def main(
    job: Job,
    preset: str | None,
    source: str | None,
    target: str | None,
    map_file: str | None,
    **switches: bool | None,
) -> None:
    """Fold the spelling of each record's text, or transliterate it.

    A preset is a set of the rules below, and each switch adds or removes one. The default folds
    alef, alef maksura, teh marbuta and Persian letter forms, and deletes diacritics and tatweel.
    """
    from ..shared.text.normalize import Normalizer, preset_target
    from ..shared.text.scripts import parse_map

    preset = preset or ("none" if source or target else "default")
    chosen = {name: switches[name.replace("-", "_")] for name in RULES}
    rules = [name for name, on in chosen.items() if on or (on is None and name in PRESETS[preset])]
    if map_file:
        job.protect_inputs(job.output, "-o", map_file)
    table = parse_map(read_lines(map_file), map_file) if map_file else None
    normalizer = Normalizer(rules, source, target or preset_target(preset), table)

    def normalize(records: list[Record]) -> list[Record]:
        rewrite_text(records, normalizer)
        return records

    job.filter(normalize)
