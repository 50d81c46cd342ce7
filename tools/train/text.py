"""ad-train text"""

from dataclasses import replace
from typing import Any

import click

from ...shared.cli import Job, command, model_output_options
from ...shared.cli.options import model_option, tag_map_option
from ...shared.cli.training import held_out_option, training_options
from ...shared.hub import DEFAULT_ENCODER, locate
from ...shared.tagging.recipes import PRESETS
from ...shared.tagging.tagmap import parse_tag_map
from ...shared.training.workspace import claim


@command("text", example="ad-train text train.conll --preset ner -m mbert -o ner.model")
@model_output_options()
@model_option(default=DEFAULT_ENCODER)
@click.option("--target", metavar="FIELD", help="What to learn.  [default: tags, label or dialect]")
@click.option(
    "--preset",
    type=click.Choice(list(PRESETS)),
    help="NADI 2022's nadi (max pooling) and adapter; ABDUL's ner and polarity.",
)
@click.option(
    "--adapter",
    is_flag=True,
    help="Freeze the encoder; train and save bottlenecks in all its layers but the last.",
)
@click.option(
    "--pool",
    type=click.Choice(["cls", "max", "mean"]),
    help="A text's vector. cls gives transformers' own classifier.  [default: cls]",
)
@tag_map_option("the tags or labels first")
@held_out_option
@click.option(
    "--best-by",
    type=click.Choice(["f1", "span_f1", "accuracy", "balanced_accuracy"]),
    help="The held-out score that chooses a checkpoint and a seed.  [default: f1, the macro]",
)
@click.option("--seeds", type=click.IntRange(1, 100), metavar="N", help="Train from N seeds.")
@click.option(
    "--favour-rare",
    "balance",
    type=click.FloatRange(0, 1),
    metavar="X",
    help="Favour rare classes: 0 not at all, 1 as if all were equally common.  [default: 0]",
)
@click.option(
    "--dropout", type=click.FloatRange(0, 0.9), metavar="P", help="In place of the encoder's own."
)
@click.option("--max-length", type=click.IntRange(8), metavar="N", help="Tokens in a window.")
@training_options(PRESETS["default"].settings)
def main(
    job: Job,
    model: str,
    target: str | None,
    preset: str | None,
    adapter: bool,
    tag_map: str | None,
    changes: dict[str, Any],
    **choices: Any,
) -> None:
    """Fine-tune an encoder into a sentence classifier or a word tagger, for ad-tag and ad-did.

    Records whose split is dev choose the best checkpoint; those of test are only scored. The
    folder's scores.jsonl has both figures for each seed. With several seeds the folder is the
    best one's model, and seed-N inside it each one's. After a kill, the same command resumes.
    """
    recipe = PRESETS[preset or ("adapter" if adapter else "default")]
    given = {name: value for name, value in choices.items() if value is not None}
    settings = replace(recipe.settings, **changes)
    recipe = replace(recipe, settings=settings, adapter=adapter or recipe.adapter, **given)
    renaming = parse_tag_map(tag_map)
    with claim(str(job.output)) as workspace:
        from ...shared.tagging.task import read_task

        task, files = read_task(job.records(), target, recipe, renaming, job.note), locate(model)
        from ...shared.tagging.finetune import fine_tune

        fine_tune(workspace, files, task, recipe, job.progress)
