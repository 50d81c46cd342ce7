"""Derive a word list for `ad-augment switch --lexicon` from sentence pairs.

    python3 lexicon.py < pairs.tsv > lexicon.tsv

Each line of the input starts with an Arabic sentence, a tab and its French. An Arabic word gets the
French word with which it has the highest Dice coefficient, if that is high enough.
"""

import re
import sys
from collections import Counter, defaultdict

FEWEST_PAIRS, LOWEST_DICE = 3, 0.25

arabic: Counter[str] = Counter()
french: Counter[str] = Counter()
together: defaultdict[str, Counter[str]] = defaultdict(Counter)
for line in sys.stdin.buffer:
    source, target, *_ = line.decode().split("\t")
    words = set(re.findall("[\u0621-\u064a]{2,}", re.sub("[\u064b-\u0652]", "", source)))
    others = set(re.findall(r"[^\W\d_]{3,}", target.lower()))
    arabic.update(words)
    french.update(others)
    for word in words:
        together[word].update(others)

for word, counts in sorted(together.items()):
    common = [(other, count) for other, count in counts.items() if count >= FEWEST_PAIRS]
    scores = [(2 * count / (arabic[word] + french[other]), other) for other, count in common]
    dice, best = max(scores, default=(0, ""))
    if dice >= LOWEST_DICE:
        sys.stdout.buffer.write(f"{word}\t{best}\n".encode())
