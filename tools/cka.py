"""ad-cka"""

from typing import Any

import click

from ..shared.cli import Job, command, report_options
from ..shared.cli.options import (
    Comma,
    encoder_options,
    model_option,
    plot_option,
    pooling_options,
    seed_option,
)
from ..shared.errors import OptionError

EXAMPLE = """\
ad-embed -m minilm --npy a.npy examples/tweets > /dev/null
ad-cka a.npy a.npy --all-pairs --plot layers.png
ad-cka --baseline mbert -m minilm examples/transfer/sample/Sentiment/*/*.tsv"""


@command("ad-cka", example=EXAMPLE)
@report_options()
@click.option(
    "--estimator",
    type=click.Choice(["debiased", "biased"]),
    default="debiased",
    help="biased, the paper's, scores unrelated vectors high when rows are few.",
)
@click.option("--all-pairs", is_flag=True, help="Every layer with every layer.")
@click.option("--sample", type=click.IntRange(4), metavar="N", help="Use N random rows or ids.")
@plot_option("Draw CKA by layer, or with --all-pairs a heat map")
@click.option("--baseline", metavar="MODEL", help="On parallel text, the model to compare with.")
@model_option("models", multiple=True, help="A model to compare with the baseline. Repeatable.")
@click.option("--by", metavar="FIELD", help="What names each text's variety.  [default: guessed]")
@click.option("--reference", metavar="VARIETY", default="MSA", help="The standard variety.")
@click.option(
    "--scenario",
    "scenarios",
    type=Comma(click.IntRange(1, 3)),
    default="1,2,3",
    metavar="LIST",
    help="1: both models read the dialect. 2: both read MSA. 3: only the baseline reads MSA.",
)
@click.option(
    "--level",
    type=click.Choice(["city", "country", "region"]),
    default="country",
    help="What cities are averaged into.",
)
@click.option("--native", is_flag=True, help="Give a model of one dialect that dialect alone.")
@pooling_options
@encoder_options
@seed_option
def main(job: Job, plot: str | None, by: str | None, **options: Any) -> None:
    """Compare representations layer by layer, with linear centred kernel alignment.

    Give two .npy files, whose rows pair in order; two files of ad-embed's records, which pair by
    id; or parallel text with --baseline and -m. Each row has a 95% interval, and the score that
    shuffled rows get.
    """
    job.protect_inputs(plot, "--plot")
    from ..shared.cka.estimate import Method

    chosen = {name: options.pop(name) for name in ("estimator", "all_pairs", "sample", "seed")}
    method = Method(**chosen, device=options["device"])
    if options["baseline"] and options["models"]:
        rows = _on_text(job, method, by, **options)
    elif len(job.source.paths) != 2 or by or options["baseline"] or options["models"]:
        raise OptionError("give two dumps, or parallel text with both --baseline and -m")
    else:
        from ..shared.cka.files import compare_files

        first, second = job.source.paths
        rows = compare_files(first, second, job.source.reading, method, job.note)
    if plot:
        from ..shared.plots.similarity import draw_similarity

        draw_similarity(plot, rows, method.all_pairs)
    job.report(rows)


def _on_text(
    job: Job, method: Any, by: str | None, pool: str | None, subword: str, **options: Any
) -> list[dict[str, Any]]:
    from ..shared.cka.varieties import line_up, variety_name

    job.reading(need_text=True)
    reference = options["reference"] = variety_name(options["reference"])
    texts = line_up(job.records(), by, reference, method.sample, method.seed, job.note)
    from ..shared.cka.scenarios import Study, compare_models
    from ..shared.encoders.pooling import Pooling

    study = Study(pooling=Pooling(pool or "mean", subword), **options)
    return compare_models(texts, study, method, job.progress)
