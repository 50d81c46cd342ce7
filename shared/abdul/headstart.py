"""First weights with which a small BERT learns from context at once.

From BERT's own, attention starts out even, and the loss sits at that of word frequencies for
millions of tokens, until the model finds out what a position is. Here it is told.
"""

from typing import Any

import torch

from ..encoders.tokenizing import Ints

_FASTEST, _SLOWEST = 2.5, 0.02  # Radians a position.
_AMPLITUDE, _WORD_SCALE = 0.09, 3  # Large enough to outlast a high learning rate.


@torch.no_grad()
def give_head_start(model: Any, counts: Ints) -> None:
    """`counts` has each token's frequency, which the output then need not learn."""
    model.cls.predictions.bias.copy_(torch.from_numpy((counts + 1) / (counts + 1).sum()).log())
    model.bert.embeddings.word_embeddings.weight.mul_(_WORD_SCALE)
    if model.config.num_attention_heads > 1:
        _attend_to_neighbours(model)


def _attend_to_neighbours(model: Any) -> None:
    """Make each layer's heads look one place back, one ahead, two back, and so on."""
    config, embeddings = model.config, model.bert.embeddings
    size = config.hidden_size // config.num_attention_heads
    speeds = _FASTEST * (_SLOWEST / _FASTEST) ** torch.linspace(0, 1, size // 2)
    angles = torch.arange(config.max_position_embeddings)[:, None] * speeds
    waves = torch.cat([angles.cos(), angles.sin()], dim=1)
    # The first dimensions hold the position alone, as waves that a rotation shifts.
    embeddings.position_embeddings.weight.zero_()[:, :size] = (
        waves * _AMPLITUDE * config.num_attention_heads**0.5
    )
    embeddings.word_embeddings.weight[:, :size] = 0
    embeddings.token_type_embeddings.weight.zero_()
    for layer in model.bert.encoder.layer:
        attention = layer.attention.self
        for head in range(config.num_attention_heads):
            turn = speeds * (head // 2 + 1) * (1 if head % 2 else -1)
            cos, sin = turn.cos().diag(), turn.sin().diag()
            rows = slice(head * size, (head + 1) * size)
            rotation = torch.cat([torch.cat([cos, -sin], dim=1), torch.cat([sin, cos], dim=1)])
            attention.query.weight[rows, :size] = rotation
            attention.key.weight[rows, :size] = torch.eye(size)
