"""ad-train: each kind of model is a subcommand, in a module of its own."""

from ...shared.cli import Group, command
from . import asr, did, mlm, speech, text, vocab


@command("ad-train", example="ad-train did train.tsv --target label -o mine.model", cls=Group)
def main() -> None:
    """Train a model and save it at -o."""


for module in (did, text, vocab, mlm, asr, speech):
    main.add_command(module.main)
