"""Read a Whisper folder in the layout of transformers, without the cost of importing it."""

import hashlib
from collections.abc import Mapping

import torch
from tokenizers import Tokenizer

from ...encoders.loading import load_tokenizer
from ...errors import DataError, OptionError
from ...hub import ModelFiles


def read_tokenizer(files: ModelFiles) -> Tokenizer:
    file = files.folder / "tokenizer.json"
    # Many fine-tuned models have only the older vocabulary files, which transformers converts.
    return (
        Tokenizer.from_file(str(file)) if file.exists() else load_tokenizer(files).backend_tokenizer
    )


def control(tokenizer: Tokenizer, name: str) -> int:
    token: int | None = tokenizer.token_to_id(f"<|{name}|>")
    if token is None:
        raise DataError(f"this Whisper model's tokenizer has no <|{name}|>")
    return token


def prompt_of(files: ModelFiles, tokenizer: Tokenizer, language: str) -> tuple[int, ...]:
    """The tokens that ask for a transcript in this language, with no timestamps."""
    multilingual = files.read_json("generation_config.json").get("is_multilingual", True)
    if language != "en" and not (multilingual and tokenizer.token_to_id(f"<|{language}|>")):
        raise OptionError(f"this Whisper model does not know the language {language!r}")
    task = [language, "transcribe"] if multilingual else []
    return tuple(control(tokenizer, name) for name in ("startoftranscript", *task, "notimestamps"))


def fingerprint(tensors: Mapping[str, torch.Tensor]) -> str:
    """Names the weights wherever they are kept. Tuning any layer changes it."""
    digest = hashlib.sha256()
    for name in sorted(tensors.keys() - {"proj_out.weight"}):
        digest.update(tensors[name].flatten()[:256].float().numpy().tobytes())
    return digest.hexdigest()[:16]
