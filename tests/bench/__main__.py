"""`python -m tests.bench DATA [NAME...]`: run the races of each module here, or of those named."""

import importlib
import pkgutil
import tempfile
from pathlib import Path

import click

from arabic_dialects.shared.records.reports import render

HERE = str(Path(__file__).parent)
NAMES = [m.name for m in pkgutil.iter_modules([HERE]) if m.name not in ("__main__", "race")]


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("names", nargs=-1, type=click.Choice(NAMES))
def main(data, names):
    """Race each tool against its peer. docs/performance.md says what DATA holds."""
    rows = []
    for name in names or NAMES:
        with tempfile.TemporaryDirectory() as scratch:
            module = importlib.import_module(f"tests.bench.{name}")
            for row in module.races(data.absolute(), Path(scratch)):
                click.echo(row, err=True)
                rows.append(row)
    click.echo(render(rows, "markdown"))


main()
