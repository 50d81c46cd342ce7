"""How every command starts, fails and exits."""

import os
import re
import signal
import stat
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NoReturn

import click
import orjson

from .. import __version__
from ..errors import DataError, OptionError
from . import completion

_SETTINGS = {"help_option_names": ["-h", "--help"], "show_default": True, "max_content_width": 100}
_OUTPUT_FILE = re.compile(r"\0(?:-o|--output)[\0=]?+(?!-(?:\0|$)|/dev/stdout)")
# click's note of a number's bounds, such as `x>=1`. The error for a wrong number gives them.
_RANGE = re.compile(r"  \[[-\d.e<=]*x[<>][\d.e+=]+\]|; [-\d.e<=]*x[<>][\d.e+=]+(?=\])")
LIBRARY_DEFAULTS = {
    # Libraries' banners and bars would make cron send mail.
    "TRANSFORMERS_VERBOSITY": "error",
    "HF_HUB_VERBOSITY": "error",
    "TORCH_CPP_LOG_LEVEL": "ERROR",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    # Waiting threads would otherwise spin for milliseconds, which makes torch up to a hundred
    # times slower whenever another process, such as the next in the pipeline, needs a core.
    "GOMP_SPINCOUNT": "3000",
    "KMP_BLOCKTIME": "1",
}


class _Terminated(BaseException):
    """SIGTERM or SIGHUP, raised so that unfinished files are removed on the way out."""


def _terminate(number: int, _frame: object) -> NoReturn:
    signal.signal(number, signal.SIG_IGN)  # `timeout make` sends it twice.
    raise _Terminated(number)


class CommonOption(click.Option):
    """One that says what to read or write. Help lists these after a command's own."""


class Command(click.Command):
    def option_sections(self, ctx: click.Context) -> dict[str, list[tuple[str, str]]]:
        sections: dict[str, list[tuple[str, str]]] = {"Options": [], "Input and output": []}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (row := parameter.get_help_record(ctx)):
                title = "Input and output" if isinstance(parameter, CommonOption) else "Options"
                sections[title].append((row[0], _RANGE.sub("", row[1])))
        return {title: rows for title, rows in sections.items() if rows}

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, rows in self.option_sections(ctx).items():
            with formatter.section(title):
                formatter.write_dl(rows)
        if isinstance(self, click.Group):
            self.format_commands(ctx, formatter)

    def main(self, *args: Any, **kwargs: Any) -> NoReturn:
        for name, value in LIBRARY_DEFAULTS.items():
            os.environ.setdefault(name, value)
        for number in (signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(number) == signal.SIG_DFL:  # nohup has its own wishes.
                signal.signal(number, _terminate)
        if script := completion.script(os.environ.get(completion.VARIABLE, "")):
            click.echo(script)
            sys.exit(0)
        try:
            kwargs |= {"standalone_mode": False, "complete_var": completion.VARIABLE}
            super().main(*args, **kwargs)
        except click.exceptions.NoArgsIsHelpError as error:
            error.show()
            sys.exit(2)
        except click.UsageError as error:
            self._fail(error.format_message(), 2)
        except _ExitError as error:
            self._fail(*error.args)
        sys.exit(0)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (click.UsageError, click.exceptions.Exit, _ExitError):
            raise
        except (Exception, KeyboardInterrupt, _Terminated) as error:
            if os.environ.get("AD_TRACEBACK"):
                raise
            raise _ExitError(*_explain(error)) from error

    def _fail(self, cause: str, status: int) -> NoReturn:
        message = f"{self.name}: {' '.join(cause.split())}".encode(errors="replace").decode()
        with suppress(OSError):
            if status not in (130, 141):
                click.echo(message, err=True)
        # cron's shell has no pipefail: this line makes the next command fail too.
        with suppress(OSError):
            mode = os.fstat(1).st_mode
            to_file = _OUTPUT_FILE.search("\0".join(sys.argv))
            if (stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode)) and not to_file:
                os.write(1, orjson.dumps({"ad-error": message}) + b"\n")
        sys.exit(status)


class Group(Command, click.Group):
    """A command with subcommands."""

    command_class = Command


class _ExitError(Exception):
    """Carries a cause and an exit status past click's own handlers."""


def _explain(error: BaseException) -> tuple[str, int]:
    if isinstance(error, DataError | OptionError):
        return str(error), 1 if isinstance(error, DataError) else 2
    if isinstance(error, KeyboardInterrupt):
        return "interrupted", 130
    if isinstance(error, _Terminated):
        return f"stopped by {signal.Signals(error.args[0]).name}", 128 + error.args[0]
    if isinstance(error, BrokenPipeError):
        return "closed pipe", 141
    if isinstance(error, OSError):
        cause = error.strerror or str(error)
        return f"{error.filename}: {cause}" if error.filename else cause, 1
    if isinstance(error, MemoryError):
        return "out of memory", 1
    if type(error).__name__ == "OutOfMemoryError":  # torch's, which must not be imported here.
        return "the GPU is out of memory; try a smaller model or, in training, a smaller batch", 1
    return f"{type(error).__name__}: {error} (AD_TRACEBACK=1 shows where)", 1


def command(
    name: str, *, example: str, cls: type[Command] = Command
) -> Callable[[Callable[..., Any]], Any]:
    """Make a function a command whose help ends with `example`."""

    def decorate(function: Callable[..., Any]) -> Any:
        lines = "".join(f"\n  {line}" for line in example.splitlines())
        epilog = f"\b\nExample:{lines}"
        made = click.command(name, cls=cls, epilog=epilog, context_settings=_SETTINGS)(function)
        click.version_option(__version__, message="%(prog)s %(version)s")(made)
        for parameter in made.params:
            completion.assist(parameter)
        return made

    return decorate
