from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from arabic_dialects.shared.splitting.parts import assign_parts


def test_totals_and_each_class_follow_the_ratio():
    labels = [i % 7 for i in range(1000)]
    parts = assign_parts(range(1000), [80, 10, 10], labels)
    assert Counter(parts) == {0: 800, 1: 100, 2: 100}
    cells = Counter(zip(labels, parts, strict=True))
    assert all(cells[label, 2] in (14, 15) for label in range(7))


def test_the_seed_decides():
    runs = [assign_parts(range(50), [1] * 5, seed=seed) for seed in (1, 1, 2)]
    assert runs[0] == runs[1] != runs[2]
    assert set(Counter(runs[0]).values()) == {10}


def test_a_large_group_does_not_swamp_a_small_part():
    groups = ["large"] * 70 + list(range(30))
    for seed in range(20):
        assert Counter(assign_parts(groups, [80, 20], seed=seed)) == {0: 80, 1: 20}


@given(st.lists(st.integers(0, 40)), st.sampled_from([(8, 1, 1), (7, 1, 0), (1, 4)]), st.integers())
def test_groups_stay_whole_and_classes_reach_every_part(groups, ratio, seed):
    parts = assign_parts(groups, ratio, [group % 5 for group in groups], seed)
    assert len(set(zip(groups, parts, strict=True))) == len(set(groups))
    usable = {part for part, share in enumerate(ratio) if share}
    for label, count in Counter(group % 5 for group in set(groups)).items():
        reached = {part for group, part in zip(groups, parts, strict=True) if group % 5 == label}
        assert ratio.index(max(ratio)) in reached
        assert reached <= usable
        assert len(reached) == min(count, len(usable))
