"""From what the user gives `ad-did -m` to an identifier."""

from importlib import import_module
from pathlib import Path

from ..errors import DataError
from .identifier import Identifier
from .modelfile import read_model_file

BUILT_IN = Path(__file__).with_name("builtin.model")

# For each method of `ad-train did`, the module and class that run its files.
_METHODS = {"ngram": ("ngram", "NgramIdentifier")}


def load_identifier(name: str | None, device: str = "auto", precision: str = "auto") -> Identifier:
    path = BUILT_IN if name is None else Path(name)
    model = read_model_file(path)
    if model.method not in _METHODS:
        raise DataError(f"{path}: its method, {model.method}, needs a newer release; upgrade")
    module, kind = _METHODS[model.method]
    identifier: Identifier = getattr(import_module(f".{module}", __package__), kind)(model)
    return identifier


def built_in_msa_words() -> list[str]:
    return read_model_file(BUILT_IN).arrays["msa_words"].tobytes().decode().split()
