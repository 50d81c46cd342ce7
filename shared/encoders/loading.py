"""The one place where transformers loads a model or a tokenizer."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from ..errors import DataError
from ..hub import ModelFiles


@contextmanager
def loading(files: ModelFiles) -> Iterator[None]:
    """Turn whatever a library raises on a damaged or foreign model into one line."""
    try:
        yield
    except (DataError, MemoryError):
        raise
    except Exception as error:
        reason = next(iter(str(error).strip().splitlines()), type(error).__name__)
        if "trust_remote_code" in str(error):
            reason = "it needs code of its own, and remote code is never run"
        raise DataError(f"{files.name}: cannot be loaded: {reason[:300]}") from error


def load_model(
    files: ModelFiles, auto: str = "AutoModel", fresh: Sequence[str] = (), **settings: Any
) -> Any:
    """Load with the transformers class named `auto`, in fp32 unless `dtype` says otherwise.

    A weight that the files lack would be random, so that is an error unless its name holds one of
    `fresh`, as the name of a head about to be trained does.
    """
    import transformers

    transformers.logging.disable_progress_bar()
    with loading(files):
        model, report = getattr(transformers, auto).from_pretrained(
            files.folder,
            trust_remote_code=False,
            output_loading_info=True,
            **{"dtype": "float32", **settings},
        )
    missing = sorted(key for key in report["missing_keys"] if not any(f in key for f in fresh))
    if missing:
        raise DataError(f"{files.name}: lacks weights that this job needs, such as {missing[0]}")
    return model


def load_tokenizer(files: ModelFiles) -> Any:
    from transformers import AutoTokenizer, PreTrainedTokenizerFast

    with loading(files):
        tokenizer = AutoTokenizer.from_pretrained(files.folder, trust_remote_code=False)
        # transformers rebuilds the usual kind for an architecture: given a BERT with SentencePiece
        # pieces, a WordPiece that knows no word.
        saved = files.read_json("tokenizer.json").get("model", {}).get("type")
        backend = getattr(tokenizer, "backend_tokenizer", None)
        if saved and backend and saved != type(backend.model).__name__:
            roles, limit = tokenizer.special_tokens_map, tokenizer.model_max_length
            path = str(files.folder / "tokenizer.json")
            own = PreTrainedTokenizerFast(tokenizer_file=path).get_vocab()
            roles = {role: token for role, token in roles.items() if token in own}
            tokenizer = PreTrainedTokenizerFast(
                tokenizer_file=path, model_max_length=limit, **roles
            )
    # Given no vocabulary file, transformers makes a tokenizer of special tokens alone.
    if len(tokenizer) <= len(tokenizer.all_special_ids) + 1:
        raise DataError(f"{files.name}: has no tokenizer files")
    return tokenizer
