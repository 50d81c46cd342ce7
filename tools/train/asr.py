"""ad-train asr"""

from dataclasses import replace
from typing import Any

import click

from ...shared.artst.recipes import PRESETS, Tuning, choose_preset
from ...shared.cli import Job, command, model_output_options
from ...shared.cli.options import language_option, model_option
from ...shared.cli.training import held_out_option, training_options
from ...shared.errors import OptionError
from ...shared.hub import locate
from ...shared.training.workspace import claim

_EXAMPLE = """ad-train asr msa.tsv -m whisper-small -o msa.model
ad-train asr dialects.tsv -m msa.model --dialect-tokens -o joint.model"""


@command("asr", example=_EXAMPLE)
@model_output_options("speech")
@model_option(help="Start from this SpeechT5, Whisper or CTC model: an alias, an id or a folder.")
@click.option(
    "--preset",
    type=click.Choice(list(PRESETS)),
    help="The size of a new SpeechT5, if there is no -m, and the defaults below, which are shown "
    "for paper. Leave it alone for Whisper.  [default: the one -m was trained with, else paper]",
)
@click.option("--dialect-tokens", is_flag=True, help="Learn to name `dialect` before the words.")
@click.option("--add-characters", is_flag=True, help="Add the characters that the model lacks.")
@click.option(
    "--normalize",
    type=click.Choice(["none", "artst", "leaderboard"]),
    default=Tuning.normalize,
    help="Learn the transcripts in this spelling.",
)
@language_option
@click.option(
    "--padding",
    type=click.Choice(["thin", "full"]),
    default=Tuning.padding,
    help="Whisper pads clips to 30 s. thin computes an eighth of that, and ad-asr will too.",
)
@click.option(
    "--ctc-weight",
    type=click.FloatRange(0, 1, max_open=True),
    default=Tuning.ctc_weight,
    metavar="X",
    help="SpeechT5: the share of the loss that aligns characters to frames.",
)
@held_out_option
@training_options(PRESETS["paper"].tuning)
def main(
    job: Job, model: str | None, preset: str | None, changes: dict[str, Any], **choices: Any
) -> None:
    """Fine-tune a speech recogniser on transcribed clips, for ad-asr.

    A FILE is any manifest that ad-asr reads. Every clip and transcript is checked before training
    starts. It prints each evaluation's WER on the dev split, and keeps the best weights. After a
    kill, the same command resumes.
    """
    if not (model or preset):
        raise OptionError("give -m, a model to start from, or --preset for a new SpeechT5")
    with claim(str(job.output)) as workspace:
        start = locate(model) if model else None
        preset = choose_preset(preset, start)
        given = {name: value for name, value in choices.items() if value is not None}
        tuning = Tuning(preset, replace(PRESETS[preset].tuning, **changes), **given)
        from ...shared.artst.finetune import fine_tune

        rows = fine_tune(workspace, job.source, start, tuning, job.progress)
    if workspace.leads:
        job.report(rows)
