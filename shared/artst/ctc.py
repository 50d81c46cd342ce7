"""wav2vec 2.0, XLS-R, MMS, HuBERT and their kin as learners, with or without an alphabet so far."""

from collections.abc import Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch
import transformers
from torch import Tensor

from ..encoders.loading import load_model
from ..errors import DataError
from ..hub import ModelFiles
from ..speech.audio import RATE
from ..speech.ctc import switch_language, token_names
from ..speech.pretrained import load_extractor, load_processor
from .alphabets import ctc_tokenizer
from .learner import Learner, over_frames, widened
from .recipes import Tuning

_PROBE_SECONDS = 2


class CtcLearner(Learner):
    def __init__(self, files: ModelFiles, tuning: Tuning) -> None:
        super().__init__()
        # A model that was only pretrained has neither an alphabet nor a head.
        self.builds_alphabet = not any(files.folder.glob("tokenizer*")) and not any(
            files.folder.glob("vocab.*")
        )
        tokenizer = ctc_tokenizer() if self.builds_alphabet else load_processor(files).tokenizer
        if not isinstance(tokenizer, transformers.Wav2Vec2CTCTokenizer):
            raise DataError(f"{files.name}: only CTC models that spell by character can be trained")
        self.model = model = load_model(
            files,
            "AutoModelForCTC",
            fresh=["masked_spec_embed", *["lm_head"] * self.builds_alphabet],
            ctc_loss_reduction="mean",
            ctc_zero_infinity=True,
            mask_time_min_masks=0,  # Two masks would hide most of a single word.
            **({"vocab_size": len(tokenizer)} if self.builds_alphabet else {}),
        )
        switch_language(files, model, tokenizer, tuning.language)
        tokenizer = ctc_tokenizer(tokenizer, token_names(tokenizer, model.config.vocab_size))
        self.processor = SimpleNamespace(
            tokenizer=tokenizer, feature_extractor=load_extractor(files)
        )
        if hasattr(model, "freeze_feature_encoder"):
            model.freeze_feature_encoder()
        probe = self.collate([np.zeros(_PROBE_SECONDS * RATE, np.float32)], [[]])
        with torch.no_grad():
            frames = model(**probe | {"labels": None}).logits.shape[1]
        self._frames_a_second = frames / _PROBE_SECONDS

    def add_characters(self, characters: Sequence[str]) -> None:
        old = self.processor.tokenizer
        self.processor.tokenizer = ctc_tokenizer(old, token_names(old, old.vocab_size), characters)

    def add_controls(self, tokens: Sequence[str]) -> list[int]:
        old = self.processor.tokenizer
        names = token_names(old, old.vocab_size)
        self.processor.tokenizer = ctc_tokenizer(old, names + [t for t in tokens if t not in names])
        return super().add_controls(tokens)

    def fit_vocabulary(self) -> None:
        tokenizer, config = self.processor.tokenizer, self.model.config
        self.model.lm_head = widened(self.model.lm_head, tokenizer.vocab_size)
        config.vocab_size, config.pad_token_id = tokenizer.vocab_size, tokenizer.pad_token_id

    def too_long(self, ids: Sequence[int], seconds: float) -> str | None:
        return over_frames(ids, seconds, self._frames_a_second)

    def forward(self, **batch: Tensor) -> dict[str, Tensor]:
        return {"loss": self.model(**batch).loss}

    def save(self, folder: Path) -> dict[str, Any]:
        self.model.save_pretrained(folder)
        transformers.Wav2Vec2Processor(**vars(self.processor)).save_pretrained(folder)
        return {}
