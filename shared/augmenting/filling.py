"""Which Arabic words a masked language model would put in a gap."""

import re
from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn import functional

from ..encoders.encoder import Encoder
from ..encoders.loading import load_tokenizer, loading
from ..encoders.packed import read_weights
from ..encoders.pooling import Pooling
from ..errors import DataError
from ..hub import ModelFiles
from ..text.letters import ARABIC_LETTERS

# Each family's names for the same head: a dense layer, GELU, a norm, and the output layer.
_HEADS = (
    ("cls.predictions.transform.dense", "cls.predictions.transform.LayerNorm", "cls.predictions"),
    ("lm_head.dense", "lm_head.layer_norm", "lm_head"),
    ("vocab_transform", "vocab_layer_norm", "vocab_projector"),
    ("generator_predictions.dense", "generator_predictions.LayerNorm", "generator_lm_head"),
)
_WORD = re.compile(f"[{ARABIC_LETTERS}]{{2,}}")


class Filler:
    def __init__(self, files: ModelFiles, device: str = "auto", precision: str = "auto") -> None:
        with loading(files):
            weights = read_weights(files)
        names = next((head for head in _HEADS if f"{head[0]}.weight" in weights), None)
        tokenizer = load_tokenizer(files)
        if names is None or tokenizer.mask_token is None:
            raise DataError(f"{files.name}: not a masked language model of BERT's kind; try xlm-r")
        self._mask, self._encoder = tokenizer.mask_token, Encoder(files, device, precision)
        pieces = tokenizer.batch_decode([[i] for i in range(len(tokenizer))])
        arabic = [
            (i, piece.strip()) for i, piece in enumerate(pieces) if _WORD.fullmatch(piece.strip())
        ]
        # A piece from inside a word is not what that word is cut into when it stands alone.
        alone = self._encoder.tokenizer.ids([f" {word}" for _, word in arabic]) if arabic else []
        whole = {i: word for (i, word), ids in zip(arabic, alone, strict=True) if ids == [i]}
        if not whole:
            raise DataError(f"{files.name}: has no Arabic words in its vocabulary")
        self.words, self.ids = list(whole.values()), list(whole)
        self._dense, self._norm = (
            [weights[f"{name}.{part}"].float() for part in ("weight", "bias")] for name in names[:2]
        )
        self._epsilon = files.read_json("config.json").get("layer_norm_eps", 1e-12)
        with loading(files):
            tied = [name for name in weights if name.endswith("word_embeddings.weight")]
            output = [f"{names[2]}.decoder.weight", f"{names[2]}.weight", *tied]
            table = next(weights[name] for name in output if name in weights)
            self._output = table[self.ids].float(), weights[f"{names[2]}.bias"][self.ids].float()

    def logits(self, sentences: Sequence[Sequence[str | None]]) -> NDArray[np.float32]:
        """(gaps, `words`), for sentences in which None marks each gap."""
        texts = [[self._mask if word is None else word for word in words] for words in sentences]
        gaps = [word is None for words in sentences for word in words]
        states = self._encoder.embed(texts, Pooling("per-word", "last"), [-1])[gaps, 0]
        hidden = functional.gelu(functional.linear(torch.from_numpy(states), *self._dense))
        weight, bias = self._norm
        hidden = functional.layer_norm(hidden, weight.shape, weight, bias, self._epsilon)
        return functional.linear(hidden, *self._output).numpy()
