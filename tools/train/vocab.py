"""ad-train vocab"""

import click

from ...shared.cli import Job, command, model_output_options
from ...shared.errors import OptionError
from ...shared.records import Record


@command("vocab", example="ad-train vocab examples/tweets --size 1000 -o tweets.vocab")
@model_output_options()
@click.option(
    "--size",
    type=click.IntRange(64, 10**7),
    default=30_000,
    metavar="N",
    help="Pieces, special tokens included.",
)
@click.option(
    "--mapping",
    type=click.Choice(["abdul", "none"]),
    default="abdul",
    help="none keeps each script and every vowel, and only drops case, accents and diacritics.",
)
@click.option(
    "--map",
    "map_file",
    metavar="FILE",
    help="Lines of a character, a tab and its output. Replaces abdul's table.",
)
def main(job: Job, size: int, mapping: str, map_file: str | None) -> None:
    """Train a WordPiece vocabulary on Arabic and French in ABDUL's Latin spelling.

    Give it raw text. The mapping is saved inside the tokenizer, so every model built on it takes
    raw text too, here and in plain transformers. Records of the test split are left out.
    """
    if map_file and mapping == "none":
        raise OptionError("--map needs --mapping abdul")
    from ...shared.abdul.vocabulary import save_vocabulary, train_vocabulary
    from ...shared.records.fields import split_name
    from ...shared.records.streams import read_lines
    from ...shared.text.scripts import ABDUL, parse_map
    from ...shared.training.workspace import claim

    table = parse_map(read_lines(map_file), map_file) if map_file else ABDUL
    table = table if mapping == "abdul" else {}
    with claim(str(job.output)) as workspace, job.progress() as advance:

        def texts(records: list[Record]) -> list[str]:
            advance(len(records))
            return [r["text"] for r in records if split_name(r.get("split")) != "test"]

        tokenizer = train_vocabulary(map(texts, job.source.batches()), size, table)
        workspace.publish_path(lambda folder: save_vocabulary(tokenizer, folder, table))
    if (found := tokenizer.get_vocab_size()) < size:
        job.note(f"the corpus has only {found} pieces, not {size}")
