"""ad-compare"""

from typing import Any

import click

from ..shared.cli import Job, command, report_options
from ..shared.cli.options import plot_option, seed_option
from ..shared.cli.scores import selection_options
from ..shared.errors import OptionError

EXAMPLE = """\
ad-probe -m mbert -m minilm examples/transfer/sample/Sentiment/*/*.tsv --by lang > probes.jsonl
ad-compare probes.jsonl --baseline mbert --plot gain.png"""


@command("ad-compare", example=EXAMPLE)
@report_options("rows")
@click.option(
    "--baseline",
    "baselines",
    metavar="MODEL",
    multiple=True,
    help="Give each other model's relative gain over this one. Repeatable.",
)
@click.option("--rank", is_flag=True, help="Give each model's average rank.")
@click.option("--size", is_flag=True, help="Relate scores to the number of pretraining tokens.")
@click.option("--wide", is_flag=True, help="A row for each model, a column for each setting.")
@click.option("--native", is_flag=True, help="Score a model of one dialect on that dialect alone.")
@selection_options
@plot_option("Draw the report")
@seed_option
def main(
    job: Job,
    baselines: tuple[str, ...],
    rank: bool,
    size: bool,
    wide: bool,
    native: bool,
    plot: str | None,
    seed: int,
    **selection: Any,
) -> None:
    """Tables and figures across models, from the rows of ad-probe, ad-cka or ad-wer.

    A model's score is that of the layer marked `best`; where none is, the maximum; and for CKA,
    the mean. `chosen_by` says which. Gain is (model - baseline) / model, as in the transfer paper.
    """
    if bool(baselines) + rank + size + wide > 1:
        raise OptionError("choose one of --baseline, --rank, --size and --wide")
    job.protect_inputs(plot, "--plot")
    from ..shared.compare import views
    from ..shared.compare.scores import read_scores, report_rows
    from ..shared.compare.selection import Selection

    chosen = Selection(**selection)
    table = read_scores(report_rows(job.records(), chosen.where), chosen, "best", job.note)
    table = views.across_models(table, native)
    if baselines:
        kind, rows = "gain", views.gains(table, baselines, job.note)
    elif rank:
        kind, rows = "rank", views.average_ranks(table, job.note)
    elif size:
        kind, rows = "size", views.against_size(table, seed, job.note)
    else:
        kind, rows = "wide" if wide else "scores", views.best_layers(table)
    if plot:
        from ..shared.plots.models import FIGURES

        FIGURES[kind](plot, rows, table.value, table.fields)
    signed = {"signature": table.signature(seed=seed if size else None)}
    hidden = ["rows", "licence", "model_dialect"] + ["pretraining_tokens"] * (not size)
    job.report([row | signed for row in (views.wide(table) if wide else rows)], hidden)
