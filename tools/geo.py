"""ad-geo"""

from typing import Any

import click

from ..shared.cli import Job, command, report_options
from ..shared.cli.options import plot_option, seed_option
from ..shared.cli.scores import selection_options
from ..shared.places import Level


@command(
    "ad-geo", example="ad-clean examples/tweets | ad-did --min-score 0.5 | ad-geo --plot map.png"
)
@report_options()
@selection_options
@click.option(
    "--anchor", metavar="PLACE", default="YE", help="A country, a city, or LATITUDE,LONGITUDE."
)
@click.option(
    "--covariate",
    metavar="FIELD",
    help="Also correlate with this held fixed. The aliases know pretraining_tokens.",
)
@click.option(
    "--place",
    metavar="FIELD",
    help="What locates a row; `model` is the model's own dialect.  [default: dialect, country "
    "or group; the model where all are MSA]",
)
@click.option(
    "--level",
    type=click.Choice(["city", "country", "region"]),
    help="What a point is.  [default: country; region with --place region]",
)
@plot_option("Draw a bubble map")
@seed_option
def main(
    job: Job,
    anchor: str,
    covariate: str | None,
    place: str | None,
    level: Level | None,
    plot: str | None,
    seed: int,
    **selection: Any,
) -> None:
    """Count dialects, or relate scores to distance from an anchor; and draw either on a map.

    Records with no score, such as ad-did's, are counted, and `share` is of all records.

    Of scores, each model and country is one point: cities are averaged, and so are layers unless
    one is marked `best`. MSA is left out. The summary has Spearman's correlation with distance,
    and a two-sided permutation test.
    """
    job.protect_inputs(plot, "--plot")
    from ..shared.compare.selection import Selection
    from ..shared.geo.distance import find_anchor
    from ..shared.geo.survey import Survey, find_points, tabulate

    level = level or ("region" if place == "region" else "country")
    survey = Survey(find_anchor(anchor), place, level, covariate, seed)
    found = find_points(job.source.batches(), Selection(**selection), survey, job.note)
    if plot:
        from ..shared.plots.maps import draw_map

        draw_map(plot, found, survey.anchor)
    job.report(tabulate(found, survey))
