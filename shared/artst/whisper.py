"""Whisper as a learner."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..encoders.loading import load_model
from ..hub import ModelFiles
from ..speech.audio import RATE, Samples
from ..speech.pretrained import load_processor
from ..speech.whisper.checkpoint import control, prompt_of
from ..speech.whisper.spectrogram import log_mel
from ..speech.whisper.thinning import kept_positions, seconds_of, thin_length, with_stand_ins
from .learner import UNSCORED, Learner, over_limit, padded
from .recipes import Tuning


class WhisperLearner(Learner):
    def __init__(self, files: ModelFiles, tuning: Tuning) -> None:
        super().__init__()
        self.processor = load_processor(files)
        self.model = load_model(files, "AutoModelForSpeechSeq2Seq")
        self.model.model.encoder.embed_positions.requires_grad_(False)
        backend = self.processor.tokenizer.backend_tokenizer
        self._prompt = prompt_of(files, backend, tuning.language)
        self._end = control(backend, "endoftext")
        self._thin, self._total = tuning.padding == "thin", self.model.config.max_source_positions
        self.longest_seconds = seconds_of(self._total)
        if getattr(self.model.generation_config, "is_multilingual", False):
            # Plain transformers would otherwise guess the language of each clip.
            self.model.generation_config.language = tuning.language

    def fit_vocabulary(self) -> None:
        if len(self.processor.tokenizer) > self.model.config.vocab_size:
            self.model.resize_token_embeddings(len(self.processor.tokenizer))

    def encode(self, texts: list[str]) -> list[list[int]]:
        return super().encode([f" {text}" for text in texts])  # As Whisper starts its own.

    def too_long(self, ids: Sequence[int], seconds: float) -> str | None:
        return over_limit(ids, self.model.config.max_target_positions - len(self._prompt))

    def cost(self, seconds: float) -> float:
        return seconds_of(thin_length(self._kept(int(seconds * RATE)), self._total))

    def collate(self, clips: Sequence[Samples], labels: Sequence[list[int]]) -> dict[str, Tensor]:
        frames, bands = 2 * self._kept(max(map(len, clips))), self.model.config.num_mel_bins
        return {
            "features": torch.stack([log_mel(clip, frames, bands) for clip in clips]),
            "tokens": padded([[*self._prompt, *ids] for ids in labels], self._end),
            "labels": padded([[*ids, self._end] for ids in labels], UNSCORED),
        }

    def forward(self, features: Tensor, tokens: Tensor, labels: Tensor) -> dict[str, Tensor]:
        network = self.model.model
        with ExitStack() as hooks:
            heard = self._hear(features, hooks) if self._thin else network.encoder(features)[0]
            states = network.decoder(tokens, encoder_hidden_states=heard, use_cache=False)[0]
        scored = labels != UNSCORED
        logits = self.model.proj_out(states[:, len(self._prompt) - 1 :][scored])
        return {"loss": functional.cross_entropy(logits.float(), labels[scored])}

    def save(self, folder: Path) -> dict[str, Any]:
        return super().save(folder) | {"thin_padding": self._thin}

    def _kept(self, samples: int) -> int:
        return kept_positions(samples, self._total) if self._thin else int(self._total)

    def _hear(self, features: Tensor, hooks: ExitStack) -> Tensor:
        """The encoder on thin padding. While `hooks` last, the decoder weighs it likewise."""
        encoder, decoder = self.model.model.encoder, self.model.model.decoder
        convolved = functional.gelu(encoder.conv2(functional.gelu(encoder.conv1(features)))).mT
        states, log_counts = with_stand_ins(convolved, encoder.embed_positions.weight)
        bias = log_counts.view(1, 1, 1, -1)

        def weigh(_: nn.Module, args: Any, kwargs: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
            return args, kwargs | {"attention_mask": bias}

        for layer in decoder.layers:
            hooks.enter_context(
                layer.encoder_attn.register_forward_pre_hook(weigh, with_kwargs=True)
            )
        for layer in encoder.layers:
            output = layer(states, attention_mask=bias)
            states = output if torch.is_tensor(output) else output[0]
        return torch.as_tensor(encoder.layer_norm(states))
