"""Tokenizers whose tokens are characters: new ones, and old ones with more of them."""

import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import orjson
import transformers
from sentencepiece.sentencepiece_model_pb2 import ModelProto  # type: ignore[attr-defined]

_LETTERS = "".join(map(chr, [*range(0x621, 0x63B), *range(0x641, 0x64B)]))
_WORD_START = "\N{LOWER ONE EIGHTH BLOCK}"
_PIECE = ModelProto.SentencePiece


def missing_characters(tokenizer: Any, characters: Iterable[str]) -> list[str]:
    unknown = tokenizer.unk_token_id
    return [c for c in characters if unknown in tokenizer.encode(c, add_special_tokens=False)]


def add_controls(tokenizer: Any, tokens: Sequence[str]) -> list[int]:
    """The tokens' ids. Decoding leaves them out of the text."""
    tokenizer.add_special_tokens(
        {"extra_special_tokens": list(tokens)}, replace_extra_special_tokens=False
    )
    return list(tokenizer.convert_tokens_to_ids(list(tokens)))


def speecht5_tokenizer(old: Any = None, characters: Iterable[str] = ()) -> Any:
    """The tokens of `old` under their own ids, or else the Arabic letters; then `characters`.

    They join the SentencePiece model itself: as added tokens they would each start a new word.
    """
    model = ModelProto()
    if old is None:
        model.trainer_spec.model_type = model.trainer_spec.CHAR
        for token in ("<s>", "<pad>", "</s>", "<unk>"):
            model.pieces.add(piece=token, type=_PIECE.UNKNOWN if "unk" in token else _PIECE.CONTROL)
        characters = [_WORD_START, *_LETTERS, *characters]
    else:
        model.ParseFromString(old.sp_model.serialized_model_proto())
        for token in old.convert_ids_to_tokens(list(range(len(model.pieces), len(old)))):
            model.pieces.add(piece=token, type=_PIECE.CONTROL)
    present = {each.piece for each in model.pieces}
    model.pieces.extend(_PIECE(piece=c) for c in dict.fromkeys(characters) if c not in present)
    with tempfile.NamedTemporaryFile() as file:
        file.write(model.SerializeToString())
        file.flush()
        tokenizer = transformers.SpeechT5Tokenizer(file.name)
    add_controls(tokenizer, [each.piece for each in model.pieces if each.type == _PIECE.CONTROL])
    return tokenizer


def ctc_tokenizer(old: Any = None, names: Sequence[str] = (), more: Iterable[str] = ()) -> Any:
    """`names` are the tokens of `old`, by id. With none it has the Arabic letters; then `more`."""
    tokens = [name or f"<unused{n}>" for n, name in enumerate(names)]
    tokens = tokens or ["<pad>", "<s>", "</s>", "<unk>", "|", *_LETTERS]
    roles = ("bos_token", "eos_token", "unk_token", "pad_token", "word_delimiter_token")
    settings = {name: getattr(old, name) for name in (*roles, "do_lower_case") if old is not None}
    case = str.upper if settings.get("do_lower_case") else str
    tokens += [token for token in dict.fromkeys(map(case, more)) if token not in tokens]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "vocab.json")
        path.write_bytes(orjson.dumps({token: number for number, token in enumerate(tokens)}))
        return transformers.Wav2Vec2CTCTokenizer(str(path), **settings)
