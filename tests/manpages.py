"""Write man/ from the commands' own definitions: `make man`. A test fails when they differ."""

import inspect
import re
import tomllib
from importlib import import_module
from pathlib import Path

import click

ROOT = Path(__file__).parent.parent
OVERVIEW = "arabic-dialect-tools"
_CONVENTIONS = """\
Commands read files or standard input, plain or compressed: JSONL, JSON, tweets from Twitter's APIs
and archive, text lines, CSV, TSV, Excel workbooks, CoNLL and CoNLL-U. Filters write one JSON object
a line, keeping order and every field that they do not own. Reports write JSONL to a pipe or file,
and a table to a terminal.

A file given to -o appears whole or not at all. A command that fails ends a piped output with a line
that every other ad- command refuses, so a pipeline fails as a whole even without pipefail."""
_ENDING = {
    "EXIT STATUS": {
        "0": "Success.",
        "1": "The input, a model or an output could not be used.",
        "2": "The options were wrong.",
        "130, 141": "Interrupted; the output pipe was closed.",
    },
    "ENVIRONMENT": {
        "AD_CACHE": "Where converted tokenizers are kept; ~/.cache/arabic-dialect-tools if unset.",
        "AD_TRACEBACK": "Show a traceback on failure.",
        "HF_HOME": "Where downloaded models are kept.",
        "OMP_NUM_THREADS": "The most cores to use.",
        "TMPDIR": "Where temporary dumps and tables go.",
    },
}


def commands():
    """Every command by its full name, such as `ad-train did`, without the bare groups."""
    return {name: each for name, each in programs().items() if not isinstance(each, click.Group)}


def programs():
    """Every command and group by its full name."""
    scripts = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["scripts"]
    found = {}
    for name, target in scripts.items():
        found[name] = main = import_module(target.partition(":")[0]).main
        found |= {f"{name} {sub}": each for sub, each in getattr(main, "commands", {}).items()}
    return found


def _roff(text):
    text = text.replace("\\", r"\e").replace("-", r"\-").replace("\b\n", "")
    text = re.sub(r"`([^`]+)`", r"\\fB\1\\fR", text)
    text = re.sub(r"[^\x00-\x7f]", lambda m: f"\\[u{ord(m[0]):04X}]", text)
    return re.sub(r"(?m)^([.'])", r"\\&\1", text).replace("\n\n", "\n.PP\n")


def _list(items):
    return "\n".join(f".TP\n\\fB{_roff(term)}\\fR\n{_roff(text)}" for term, text in items)


def _page(name, summary, sections):
    head = f'.TH {name.upper()} 1 "" {OVERVIEW}\n.SH NAME\n{_roff(name)} \\- {_roff(summary)}\n'
    return head + "".join(f".SH {title}\n{body}\n" for title, body in sections.items() if body)


def _summary(command):
    return command.get_short_help_str(limit=200).rstrip(".")


def _command_page(name, command):
    context = click.Context(command, info_name=name, **command.context_settings)
    subcommands = getattr(command, "commands", {}).items()
    example = inspect.cleandoc(command.epilog.partition("Example:")[2])
    sections = {
        "SYNOPSIS": _roff(" ".join([f"`{name}`", *command.collect_usage_pieces(context)])),
        "DESCRIPTION": _roff(inspect.cleandoc(command.help)),
        "COMMANDS": _list((f"{name}-{sub}(1)", _summary(each)) for sub, each in subcommands),
        **{title.upper(): _list(rows) for title, rows in command.option_sections(context).items()},
        "EXAMPLE": f".nf\n{_roff(example)}\n.fi",
        "SEE ALSO": _roff(f"`{OVERVIEW}`(1)"),
    }
    return _page(name.replace(" ", "-"), _summary(command), sections)


def pages():
    found = {f"{n.replace(' ', '-')}.1": _command_page(n, each) for n, each in programs().items()}
    sections = {
        "DESCRIPTION": _roff(_CONVENTIONS),
        "COMMANDS": _list(
            (f"{n.replace(' ', '-')}(1)", _summary(c)) for n, c in commands().items()
        ),
        "EXAMPLE": _roff("ad-clean < tweets | ad-did | ad-probe"),
        **{title: _list(items.items()) for title, items in _ENDING.items()},
    }
    return found | {f"{OVERVIEW}.1": _page(OVERVIEW, "commands for Arabic dialects", sections)}


if __name__ == "__main__":
    for old in (ROOT / "man").glob("*.1"):
        old.unlink()
    for file, text in pages().items():
        (ROOT / "man" / file).write_text(text)
