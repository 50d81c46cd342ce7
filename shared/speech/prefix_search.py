"""CTC prefix beam search, with a language model's vote at the end of each word."""

import heapq
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from kenlm import State

from .audio import Samples
from .language_model import LanguageModel

# Tokens this far below a frame's best, and prefixes this far below the best, are not followed.
_TOKEN_MARGIN = 8.0
_PREFIX_MARGIN = 20.0
_MOST_TOKENS = 16


@dataclass(frozen=True)
class _Prefix:
    """Text so far. `token` was its last; `state` and `vote` cover its finished words."""

    words: str
    partial: str
    token: int
    state: State | None = field(compare=False)
    vote: float = field(compare=False)

    def extend(self, token: int, spelling: str, lm: LanguageModel | None) -> "_Prefix":
        *done, partial = (self.partial + spelling).split(" ")
        words, state, vote = self.words, self.state, self.vote
        for word in filter(None, done):
            words += f"{word} "
            if lm:
                state, score = lm.step(state, word)
                vote += score
        return _Prefix(words, partial, token, state, vote)


def prefix_search(
    log_probs: Samples, spellings: Sequence[str], blank: int, width: int, lm: LanguageModel | None
) -> tuple[str, float]:
    """The best text for (frames, tokens) log-probabilities, and its score without the vote.

    A space in a token's spelling ends a word.
    """
    # Each prefix's log-probability by paths that end in a blank, and in its last token.
    beams = {_Prefix("", "", blank, lm.start() if lm else None, 0.0): [0.0, -math.inf]}
    for frame in log_probs:
        best = np.argsort(-frame)[:_MOST_TOKENS]
        likely = best[frame[best] >= frame[best[0]] - _TOKEN_MARGIN]
        grown: dict[_Prefix, list[float]] = defaultdict(lambda: [-math.inf, -math.inf])
        for token, score in zip(likely.tolist(), frame[likely].tolist(), strict=True):
            for prefix, (after_blank, after_token) in beams.items():
                before = _add(after_blank, after_token)
                if token == blank:
                    grown[prefix][0] = before + score
                    continue
                if token == prefix.token:
                    # The same token again is held, unless a blank came between.
                    grown[prefix][1] = _add(grown[prefix][1], after_token + score)
                    before = after_blank
                paths = grown[prefix.extend(token, spellings[token], lm)]
                paths[1] = _add(paths[1], before + score)
        totals = {prefix: _add(*paths) + prefix.vote for prefix, paths in grown.items()}
        kept = heapq.nlargest(width, totals, key=totals.__getitem__)
        beams = {p: grown[p] for p in kept if totals[p] >= totals[kept[0]] - _PREFIX_MARGIN}

    texts: dict[str, float] = defaultdict(lambda: -math.inf)
    for prefix, paths in beams.items():
        text = (prefix.words + prefix.partial).strip()
        texts[text] = _add(texts[text], _add(*paths))
    return max(texts.items(), key=lambda pair: pair[1] + (lm.score(pair[0]) if lm else 0))


def _add(a: float, b: float) -> float:
    """log(exp(a) + exp(b))"""
    high, low = (a, b) if a > b else (b, a)
    return high if low == -math.inf else high + math.log1p(math.exp(low - high))
