"""Deal items into parts by ratio: seeded, stratified, and with each group on one side."""

import random
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence


def assign_parts(
    groups: Sequence[Hashable],
    ratio: Sequence[float],
    labels: Sequence[Hashable] | None = None,
    seed: int = 0,
) -> list[int]:
    """Each item's part, as a position in `ratio`. `groups` is usually the items' texts.

    Every class reaches the largest part, and also every other whose ratio is not zero if it has
    that many groups. Where groups mix classes, the rarest classes are served first.
    """
    classes: dict[Hashable, Counter[Hashable]] = defaultdict(Counter)
    for group, label in zip(
        groups, [None] * len(groups) if labels is None else labels, strict=True
    ):
        classes[label][group] += 1
    shares = [each / sum(ratio) for each in ratio]
    largest, *others = sorted((p for p, s in enumerate(shares) if s), key=lambda p: -shares[p])
    shuffle = random.Random(seed).shuffle
    part_of: dict[Hashable, int] = {}
    owed = [0.0] * len(shares)  # Rounding, carried from class to class so that the totals hold.

    for sizes in sorted(classes.values(), key=len):
        free = [group for group in sizes if group not in part_of]
        shuffle(free)
        held = [0] * len(shares)
        for group in sizes.keys() & part_of.keys():
            held[part_of[group]] += sizes[group]
        quotas = [share * sizes.total() + debt for share, debt in zip(shares, owed, strict=True)]
        for part in [largest, *others]:
            if free and not held[part]:
                group = _first_that_fits(free, sizes, quotas[part], part == largest)
                free.remove(group)
                part_of[group], held[part] = part, sizes[group]
        for group in free:
            size = sizes[group]
            part = next((p for p in others if held[p] + size / 2 < quotas[p]), largest)
            part_of[group] = part
            held[part] += size
        owed = [max(-0.5, min(0.5, quota - has)) for quota, has in zip(quotas, held, strict=True)]
    return [part_of[group] for group in groups]


def _first_that_fits(
    free: list[Hashable], sizes: Counter[Hashable], quota: float, largest: bool
) -> Hashable:
    """The largest part takes the largest group, which would swamp any other."""
    if largest:
        return max(free, key=sizes.__getitem__)
    fitting = next((i for i, group in enumerate(free) if sizes[group] <= quota), None)
    return min(free, key=sizes.__getitem__) if fitting is None else free[fitting]
