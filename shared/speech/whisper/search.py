"""Beam search over a batch of clips, each of which leaves the batch as soon as it is done."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass, field
from threading import Event
from typing import TypeVar

import torch
from torch import Tensor

from .network import Decoder

Step = TypeVar("Step")

_STEPS_BETWEEN_LOOP_CHECKS = 16


@dataclass(frozen=True)
class Rules:
    """How a transcript starts and ends, and what it may not hold."""

    prompt: tuple[int, ...]
    end: int
    banned: Tensor
    banned_first: Tensor
    beams: int
    is_stuck: Callable[[Sequence[int]], bool]
    unrepeatable: int = 0
    cancelled: Event = field(default_factory=Event)

    def until_cancelled(self, steps: Iterable[Step]) -> Iterator[Step]:
        for step in steps:
            if self.cancelled.is_set():
                raise CancelledError
            yield step


@dataclass(frozen=True)
class Beam:
    """Tokens and their total log-probability; `parent` is the beam that it grew from."""

    tokens: tuple[int, ...]
    score: float
    parent: int = 0
    finished: bool = False

    @property
    def mean(self) -> float:
        return self.score / (len(self.tokens) + self.finished)


@dataclass
class _Search:
    """The beams of one clip."""

    limit: int
    live: list[Beam] = field(default_factory=lambda: [Beam((), 0.0)])
    ended: list[Beam] = field(default_factory=list)

    def advance(self, scores: list[list[float]], tokens: list[list[int]], rules: Rules) -> bool:
        """Grow the beams by their likeliest next tokens, and say whether to go on."""
        candidates = [
            (beam.score + score, parent, token)
            for parent, beam in enumerate(self.live)
            for score, token in zip(scores[parent], tokens[parent], strict=True)
        ]
        grown: list[Beam] = []
        for score, parent, token in sorted(candidates, reverse=True):
            before = self.live[parent].tokens
            if token == rules.end:
                self.ended.append(Beam(before, score, finished=True))
            else:
                grown.append(Beam((*before, token), score, parent))
                if len(grown) == rules.beams:
                    break
        self.live, best = grown, grown[0]
        # Poor beams may all end while a better one is still mid-sentence.
        settled = any(beam.score >= best.score for beam in self.ended)
        if settled and len(self.ended) >= rules.beams:
            return False
        due = len(best.tokens) % _STEPS_BETWEEN_LOOP_CHECKS == 0
        if len(best.tokens) >= self.limit or (due and rules.is_stuck(best.tokens)):
            self.ended = self.ended if settled else self.live
            return False
        return True


def beam_search(
    decoder: Decoder,
    encoded: Iterable[tuple[Tensor, Tensor]],
    limits: Sequence[int],
    rules: Rules,
    extend_prompt: Callable[[Tensor], list[int]] | None = None,
) -> list[list[Beam]]:
    """Each clip's transcripts of at most its limit in tokens, by falling mean log-probability.

    `extend_prompt` chooses one more token for each clip's prompt, from the scores that follow it.
    """
    searches = [_Search(limit) for limit in limits]
    active = list(searches)
    size, device = len(rules.prompt), rules.banned.device
    memory = decoder.remember(
        list(rules.until_cancelled(encoded)), size + 1 + max(limits) * rules.beams
    )
    tokens = torch.tensor([rules.prompt] * len(active), device=device)
    visible = torch.ones(len(active), size, size, dtype=torch.bool, device=device).tril()
    states = decoder.read(memory, tokens, torch.arange(size, device=device), visible)[:, -1:]
    if extend_prompt:
        tokens = torch.tensor(extend_prompt(decoder.logits(states)[:, 0]), device=device)[:, None]
        visible = visible.new_ones(len(active), 1, size + 1)
        states = decoder.read(memory, tokens, torch.tensor([size], device=device), visible)
        size += 1
    visible = visible[:, -1:]
    itself = torch.eye(rules.beams, dtype=torch.bool, device=device)

    for position in rules.until_cancelled(range(size, size + max(limits))):
        scores, choices = _likeliest(decoder.logits(states), active, rules)
        rows = list(range(len(active)))
        for row in reversed(range(len(active))):
            if not active[row].advance(scores[row], choices[row], rules):
                # The last row takes its place, so that the rows in use stay together.
                active[row], rows[row] = active[-1], rows[-1]
                if row < len(active) - 1:
                    memory.move(len(active) - 1, row)
                del active[-1], rows[-1]
        if not active:
            break
        parents = torch.tensor([[beam.parent for beam in search.live] for search in active])
        inherited = visible[torch.tensor(rows)[:, None], parents]
        visible = torch.cat([inherited, itself.expand(len(active), -1, -1)], dim=2)
        tokens = torch.tensor([[b.tokens[-1] for b in s.live] for s in active], device=device)
        states = decoder.read(memory, tokens, torch.tensor([position], device=device), visible)
    return [sorted(search.ended, key=lambda beam: -beam.mean) for search in searches]


def _likeliest(
    logits: Tensor, searches: Sequence[_Search], rules: Rules
) -> tuple[list[list[list[float]]], list[list[list[int]]]]:
    """For each beam of each clip, its best allowed tokens' log-probabilities, and those tokens."""
    banned = rules.banned if searches[0].live[0].tokens else rules.banned_first
    logits.index_fill_(2, banned, -math.inf)
    if rules.unrepeatable:
        for row, search in zip(logits, searches, strict=True):
            for scores, beam in zip(row, search.live, strict=True):
                scores[_repeating(beam.tokens, rules.unrepeatable)] = -math.inf
    # One more than the beams, because one of them may be the end.
    best = logits.log_softmax(2).topk(rules.beams + 1)
    return best.values.tolist(), best.indices.tolist()


def _repeating(tokens: tuple[int, ...], size: int) -> list[int]:
    """The tokens that would complete a second run of `size` tokens."""
    tail = tokens[1 - size :]
    return [tokens[n] for n in range(size - 1, len(tokens)) if tokens[n + 1 - size : n] == tail]
