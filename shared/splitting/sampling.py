"""Even out groups of records, by dropping from the large or repeating the small."""

import random
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence


def balance(
    groups: Sequence[Hashable],
    parts: Sequence[Hashable],
    sizes: Sequence[int],
    limit: int | None = None,
    seed: int = 0,
) -> list[int]:
    """The items to keep so that, in each part, no group is larger than the smallest there.

    `limit` caps a group's size over all parts, which shrink in proportion.
    """
    cells: dict[Hashable, dict[Hashable, list[int]]] = defaultdict(lambda: defaultdict(list))
    for item, (group, part) in enumerate(zip(groups, parts, strict=True)):
        cells[part][group].append(item)
    quotas = {
        part: min(sum(sizes[item] for item in items) for items in members.values())
        for part, members in cells.items()
    }
    total = sum(quotas.values())
    if limit and total > limit:
        quotas = {part: quota * limit // total for part, quota in quotas.items()}
    shuffle = random.Random(seed).shuffle
    kept: list[int] = []
    for part, members in cells.items():
        for items in members.values():
            shuffle(items)
            kept += _fill(items, sizes, quotas[part]) or [min(items, key=sizes.__getitem__)]
    return sorted(kept)


def _fill(items: list[int], sizes: Sequence[int], room: int) -> list[int]:
    taken = []
    for item in items:
        if sizes[item] <= room:
            room -= sizes[item]
            taken.append(item)
    return taken


def upsample(classes: Sequence[Hashable | None], seed: int = 0) -> list[int]:
    """Every item, and repeats that bring each class up to the largest. None is in no class."""
    members: dict[Hashable, list[int]] = defaultdict(list)
    for item, name in enumerate(classes):
        if name is not None:
            members[name].append(item)
    largest = max(map(len, members.values()), default=0)
    sample = random.Random(seed).sample
    copies = Counter(range(len(classes)))
    for items in members.values():
        rounds, rest = divmod(largest, len(items))
        copies.update(items * (rounds - 1) + sample(items, rest))
    return list(copies.elements())
