"""The file that says what a model folder of ours is, and how it was trained."""

from pathlib import Path
from typing import Any

import orjson

from . import __version__
from .errors import DataError
from .hub import ModelFiles

MANIFEST = "ad-model.json"
FORMAT = 1


def write_manifest(folder: Path, kind: str, **facts: Any) -> None:
    manifest = {"format": FORMAT, "kind": kind, "version": __version__, **facts}
    options = orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE | orjson.OPT_SERIALIZE_NUMPY
    (folder / MANIFEST).write_bytes(orjson.dumps(manifest, option=options))


def read_manifest(files: ModelFiles) -> dict[str, Any]:
    """Empty for a model that others trained."""
    manifest = files.read_json(MANIFEST)
    number = manifest.get("format") if manifest else FORMAT
    if not isinstance(number, int):
        raise DataError(f"{files.name}: damaged: {MANIFEST} has no format version")
    if number > FORMAT:
        raise DataError(
            f"{files.name}: saved in format {number} by a newer version; "
            "upgrade arabic-dialect-tools"
        )
    return manifest
