"""BERT's masking, and a model that computes its predictions at the masked places alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ..encoders.tokenizing import Ints

IGNORED = -100
_BERT_LAYERS = ("bert", "roberta", "xlm-roberta", "camembert", "electra")


@dataclass(frozen=True)
class Masker:
    first: int
    last: int
    mask: int
    special: Sequence[int]
    size: int
    rate: float
    noisy: bool = True
    """Of the chosen tokens, leave a tenth as they are and make a tenth random."""

    def __call__(self, blocks: list[Ints]) -> dict[str, Tensor]:
        """`places` and `labels` have one shape for every batch of a length, which suits a GPU."""
        ids = functional.pad(torch.from_numpy(np.stack(blocks)), (1, 1))
        ids[:, 0], ids[:, -1] = self.first, self.last
        ordinary = ~torch.isin(ids, torch.tensor(self.special))
        most = max(1, round(self.rate * (ids.shape[1] - 2)))
        places = (torch.rand(ids.shape) + ordinary).topk(most).indices
        wanted = (self.rate * ordinary.sum(1, keepdim=True)).round().clamp(min=1)
        chosen = (torch.arange(most) < wanted) & ordinary.gather(1, places)
        originals = ids.gather(1, places)
        lots = torch.rand(places.shape) * self.noisy
        shown = torch.where(lots < 0.8, self.mask, torch.randint(self.size, places.shape))
        ids.scatter_(1, places, torch.where(chosen & (lots < 0.9), shown, originals))
        return {"input_ids": ids, "places": places, "labels": originals.where(chosen, IGNORED)}


class MaskedPlaces(nn.Module):
    """A transformers masked LM with the same loss and gradients, for a part of the work.

    Nothing reads the other places once the last layer has attended to them, so they are dropped
    there; in an architecture whose layers we do not know, just before the head.
    """

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, input_ids: Tensor, places: Tensor, labels: Tensor) -> dict[str, Tensor]:
        def pick(states: Tensor) -> Tensor:
            return states.gather(1, places[..., None].expand(-1, -1, states.shape[-1]))

        def pick_output(_module: nn.Module, _inputs: Any, output: Any) -> None:
            output["last_hidden_state"] = pick(output["last_hidden_state"])

        encoder = self.model.base_model
        if self.model.config.model_type in _BERT_LAYERS:
            attended = encoder.encoder.layer[-1].attention.output
            hook = attended.register_forward_pre_hook(lambda _, inputs: tuple(map(pick, inputs)))
        else:
            hook = encoder.register_forward_hook(pick_output)
        with hook:
            logits = self.model(input_ids=input_ids).logits.flatten(0, 1).float()
        total = functional.cross_entropy(logits, labels.flatten(), reduction="sum")
        return {"loss": total / (labels != IGNORED).sum().clamp(min=1)}
