"""What the shell offers as one types, and what is suggested after a slip."""

import difflib
from typing import Any

import click
from click.shell_completion import CompletionItem, get_completion_class

VARIABLE = "_AD_COMPLETE"


class _Model(click.types.StringParamType):
    def shell_complete(self, ctx: Any, param: Any, incomplete: str) -> list[CompletionItem]:
        from ..hub import ALIASES

        aliases = [CompletionItem(alias) for alias in ALIASES if alias.startswith(incomplete)]
        return aliases or [CompletionItem(incomplete, type="file")]


class _Choice(click.Choice[str]):
    def get_invalid_choice_message(self, value: Any, ctx: click.Context | None) -> str:
        close = difflib.get_close_matches(str(value).lower(), list(self.choices), n=1)
        hint = f" Did you mean {close[0]}?" if close else ""
        return super().get_invalid_choice_message(value, ctx) + hint


def assist(parameter: click.Parameter) -> None:
    """Give an option the completion that its placeholder implies, and a choice its suggestions."""
    if isinstance(parameter.type, click.Choice):
        parameter.type = _Choice(parameter.type.choices)
    elif parameter.metavar == "MODEL":
        parameter.type = _Model()
    elif parameter.metavar in ("FILE", "FOLDER", "PATH") and parameter.type is click.STRING:
        parameter.type = click.Path(readable=False)


def script(instruction: str) -> str | None:
    """For `bash_source` and the like, the shell code that completes every command."""
    shell, _, wanted = instruction.partition("_")
    if wanted != "source" or (kind := get_completion_class(shell)) is None:
        return None
    from importlib.metadata import distribution

    names = sorted(distribution("arabic-dialect-tools").entry_points.names)
    return "\n".join(kind(click.Command(name), {}, name, VARIABLE).source() for name in names)
