"""ad-probe"""

import click

from ..shared.cli import Job, command, report_options
from ..shared.cli.options import (
    encoder_options,
    model_option,
    plot_option,
    pooling_options,
    seed_option,
)
from ..shared.hub import DEFAULT_ENCODER


@command("ad-probe", example="ad-clean examples/tweets | ad-did | ad-probe --plot layers.png")
@report_options()
@model_option(
    "models",
    multiple=True,
    help=f"An encoder; repeat to compare.  [default: the records' dump, else {DEFAULT_ENCODER}]",
)
@click.option("--target", metavar="FIELD", help="What to predict.  [default: tags, label, dialect]")
@click.option("--by", metavar="FIELD", help="Probe each value of this field apart.")
@click.option(
    "--recipe",
    type=click.Choice(["converged", "paper"]),
    default="converged",
    help="Regularised logistic regression, or the transfer paper's ten epochs of Adam.",
)
@click.option("--control", is_flag=True, help="Also probe random labels, and report selectivity.")
@click.option("--sample", type=click.IntRange(1), metavar="N", help="At most N records a group.")
@plot_option("Draw F1 against layer")
@pooling_options
@encoder_options
@seed_option
def main(
    job: Job,
    models: tuple[str, ...],
    target: str | None,
    by: str | None,
    recipe: str,
    control: bool,
    sample: int | None,
    plot: str | None,
    seed: int,
    **how: str,
) -> None:
    """Train a linear probe on each layer of an encoder, for sentence labels or word tags.

    Honours `split`, or else holds out a fifth. Equal texts stay on one side, and the best layer is
    chosen on a dev part, never on the test part.
    """
    from ..shared.probing.tasks import plan

    job.protect_inputs(plot, "--plot")
    study = plan(job.records(), target, by, sample, seed)
    from ..shared.probing.probe import Probing
    from ..shared.probing.study import Embedding, run_study

    rows = run_study(study, Embedding(models, **how), Probing(recipe, control, seed), job.progress)
    if study.left_out:
        job.note("left out " + ", ".join(f"{n} {why}" for why, n in study.left_out.items()))
    if plot:
        from ..shared.plots.layers import plot_layers

        plot_layers(rows, plot)
    job.report(rows)
