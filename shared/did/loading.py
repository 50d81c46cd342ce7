"""From what the user gives `ad-did -m` to an identifier."""

from pathlib import Path

from ..errors import DataError
from .identifier import Identifier
from .modelfile import read_model_file
from .ngram import NgramIdentifier

BUILT_IN = Path(__file__).with_name("builtin.model")


def load_identifier(name: str | None, device: str = "auto", precision: str = "auto") -> Identifier:
    """Each kind is imported only when it is asked for: some cost seconds."""
    path = BUILT_IN if name is None else Path(name).expanduser()
    if name is None or path.is_file() or (path.suffix == ".model" and not path.is_dir()):
        return _from_file(path, device)
    if name == "camel":
        from .camel import CamelIdentifier

        return CamelIdentifier()
    from ..hub import locate

    files = locate(name)
    from .transformer import TransformerIdentifier

    return TransformerIdentifier(files, device, precision)


def _from_file(path: Path, device: str) -> Identifier:
    model = read_model_file(path)
    if model.method == "ngram":
        return NgramIdentifier(model)
    if model.method == "fingerprint":
        from .fingerprint import FingerprintIdentifier

        return FingerprintIdentifier(model)
    if model.method == "combined":
        from .combined import CombinedIdentifier

        return CombinedIdentifier(model, device)
    raise DataError(f"{path}: its method, {model.method}, needs a newer release; upgrade")


def built_in_msa_words() -> list[str]:
    return read_model_file(BUILT_IN).arrays["msa_words"].tobytes().decode().split()
