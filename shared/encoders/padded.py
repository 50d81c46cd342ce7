"""Any other architecture, run by transformers on padded batches."""

from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch import Tensor

from ..errors import DataError


def window_of(encoder: Any) -> int:
    """The most tokens that it takes. RoBERTa's relatives count from one past their padding id."""
    positions = max(getattr(encoder.config, "max_position_embeddings", None) or 0, 0) or 512
    padding = getattr(getattr(encoder, "embeddings", None), "padding_idx", None)
    return int(positions if padding is None else positions - padding - 1)


class Padded:
    def __init__(self, model: Any, name: str, device: torch.device, dtype: torch.dtype) -> None:
        self.device, self.dtype = device, dtype
        config = model.config
        self.model = model.to(device, dtype).eval()
        self._encoder = model.get_encoder() if config.is_encoder_decoder else model.base_model
        if model.main_input_name != "input_ids":
            raise DataError(f"{name}: not a text model")
        self._pad = getattr(config, "pad_token_id", None) or 0
        self.window = window_of(self._encoder)
        with torch.inference_mode():
            sample = self._hidden(torch.ones(8, dtype=torch.long, device=device), [8])[0]
        if len({state.shape for state in sample}) != 1 or sample[0].shape[1] < 8:
            raise DataError(f"{name}: its layers differ in shape, so they cannot share a dump")
        self.depth, self.width = len(sample), sample[0].shape[-1]

    def pad(self, ids: Tensor, lengths: Sequence[int]) -> dict[str, Tensor]:
        sizes = torch.tensor(lengths, device=self.device)
        mask = torch.arange(max(lengths), device=self.device) < sizes[:, None]
        padded = torch.full(mask.shape, self._pad, device=self.device).masked_scatter_(mask, ids)
        return {"input_ids": padded, "attention_mask": mask.long()}

    def _hidden(self, ids: Tensor, lengths: Sequence[int]) -> tuple[Sequence[Tensor], Tensor]:
        inputs = self.pad(ids, lengths)
        output = self._encoder(**inputs, output_hidden_states=True)
        return output.hidden_states, inputs["attention_mask"].bool()

    def states(self, ids: Tensor, lengths: Sequence[int]) -> Iterator[Tensor]:
        """Each layer's (tokens, width) output in turn, without the padding."""
        states, mask = self._hidden(ids, lengths)
        return (state[:, : mask.shape[1]][mask].float() for state in states)
