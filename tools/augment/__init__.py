"""ad-augment: each way of making training text is a subcommand, in a module of its own."""

from ...shared.cli import Group, command
from . import insert, switch


@command("ad-augment", example="ad-augment insert train.tsv -o augmented.jsonl", cls=Group)
def main() -> None:
    """Make more training text from the text that you have."""


for module in (insert, switch):
    main.add_command(module.main)
