"""ad-train speech"""

from typing import Any

import click

from ...shared.artst.recipes import PRESETS, choose_pretraining
from ...shared.cli import Job, command, model_output_options
from ...shared.cli.options import model_option
from ...shared.cli.training import training_options
from ...shared.hub import locate
from ...shared.records.blocks import Reading
from ...shared.records.source import Source
from ...shared.training.workspace import claim

_EXAMPLE = """ad-train speech recordings/ --text examples/tweets --preset tiny -o pretrained.model
ad-train asr clips.tsv -m pretrained.model -o asr.model"""


@command("speech", example=_EXAMPLE)
@model_output_options("speech")
@click.option(
    "--text",
    type=click.Path(exists=True, dir_okay=False),
    metavar="FILE",
    multiple=True,
    help="Text to learn from, in any format. Repeatable.  [default: the clips' transcripts]",
)
@model_option(help="Go on from this SpeechT5: an alias, a Hugging Face id or a folder.")
@click.option(
    "--preset",
    type=click.Choice(list(PRESETS)),
    help="Size and settings: 2 encoder layers of 128, 6 of 256, or the paper's 12 of 768.  "
    "[default: small; with -m, the one that it was trained with, else paper]",
)
@click.option(
    "--units-from",
    metavar="mfcc|MODEL",
    help="Cluster these features, or this speech encoder's sixth layer.  [default: mfcc; for "
    "paper, HuBERT]",
)
@click.option("--clusters", type=click.IntRange(2, 10_000), metavar="N", help="Kinds of unit.")
@click.option(
    "--held-out",
    type=click.FloatRange(0, 0.5),
    metavar="SHARE",
    help="With no dev records, the share set aside to choose a checkpoint.  [default: 0.05]",
)
@training_options(PRESETS["small"].pretraining)
def main(
    job: Job, text: tuple[str, ...], model: str | None, changes: dict[str, Any], **choices: Any
) -> None:
    """Pretrain SpeechT5 on unpaired speech and text, for ad-train asr.

    A FILE is audio of any length, a folder of it, or a manifest. The model learns to name masked
    speech units, to rebuild the spectrogram and to fill gaps in text, through one codebook. It
    prints each evaluation's held-out losses. After a kill, the same command resumes.
    """
    reading = job.source.reading
    texts = Source(text, Reading(encoding=reading.encoding)) if text else None
    with claim(str(job.output)) as workspace:
        start = locate(model) if model else None
        recipe = choose_pretraining(start, changes, **choices)
        from ...shared.artst.pretraining import pretrain

        rows = pretrain(workspace, job.source, texts, start, recipe, job.progress)
    if workspace.leads:
        job.report(rows)
