from collections import Counter

import pytest

from arabic_dialects.shared.errors import DataError
from arabic_dialects.shared.splitting.plan import Plan, arrange


def made(count, **fields):
    return [
        {"id": i, "text": f"نص {i}"} | {name: value(i) for name, value in fields.items()}
        for i in range(count)
    ]


def run(records, notes=None, **plan):
    return arrange(records, Plan(**plan), ([] if notes is None else notes).append)


def tally(records, *fields):
    return Counter(tuple(record[field] for field in fields) for record in records)


def test_a_split_is_stratified_by_label_and_keeps_the_old_one():
    records = run(made(100, label=lambda i: int(i < 20), split=lambda i: "old"), ratio=(80, 20))
    assert tally(records, "split", "label")["test", 1] == 4
    assert tally(records, "split_given") == {("old",): 100}


def test_spellings_of_one_text_stay_together():
    records = run(made(100, text=lambda i: f"{['أهلا', 'اهلاً!'][i % 2]} {i // 2}"), ratio=(1, 1))
    assert all(a["split"] == b["split"] for a, b in zip(records[::2], records[1::2], strict=True))


def test_groups_that_share_a_text_stay_together():
    for seed in range(10):
        records = made(100, user=lambda i: i % 20)
        records[1]["text"] = records[0]["text"]
        records = run(records, ratio=(1, 1), group="user", seed=seed)
        assert len(tally(records, "user", "split")) == 20
        assert records[0]["split"] == records[1]["split"]


def test_groups_still_split_when_all_share_a_text():
    notes = []
    records = made(40, user=lambda i: i % 10, text=lambda i: str(i // 10))
    records = run(records, notes, ratio=(8, 2), group="user")
    assert tally(records, "split") == {("train",): 32, ("test",): 8}
    assert "--dedupe" in notes[0]


def test_balancing_works_within_each_split_and_keeps_order():
    records = made(
        100, d=lambda i: "EG" if i < 80 else "SD", split=lambda i: ["train", "val"][i % 4 == 0]
    )
    records = run(records, balance="d")
    assert tally(records, "split", "d") == {
        ("train", "EG"): 15,
        ("train", "SD"): 15,
        ("val", "EG"): 5,
        ("val", "SD"): 5,
    }
    assert records == sorted(records, key=lambda record: record["id"])


def test_tagged_words_are_balanced_by_tokens():
    def words(i):
        return ["w"] * (2 if i < 20 else 8)

    records = made(40, d=lambda i: i < 20, tokens=words, tags=words)
    assert tally(run(records, balance="d"), "d") == {(True,): 20, (False,): 5}
    assert len(run(records, balance="d", unit="sentences")) == 40
    assert tally(run(records, balance="d", limit=16), "d") == {(True,): 8, (False,): 2}


def test_records_with_no_group_do_not_shrink_the_others():
    notes = []
    assert len(run(made(21, d=lambda i: i % 2 if i else None), notes, balance="d")) == 20
    assert notes == ["dropped 1 with no d"]


def test_only_the_training_part_is_upsampled():
    records = run(made(100, label=lambda i: int(i < 30)), ratio=(80, 20), upsample="label")
    assert tally(records, "split", "label") == {
        ("train", 0): 56,
        ("train", 1): 56,
        ("test", 0): 14,
        ("test", 1): 6,
    }
    rare = [record for record in records if record["label"] and record["split"] == "train"]
    assert set(tally(rare, "id").values()) == {2, 3}


@pytest.mark.parametrize(
    ("plan", "cause"),
    [
        ({"ratio": (8, 1, 1), "group": "d"}, "too few to leave any for test"),
        ({"balance": "nothing"}, "no record has this field"),
        ({"upsample": "d"}, "no record's split is train"),
    ],
)
def test_impossible_plans_are_refused(plan, cause):
    with pytest.raises(DataError, match=cause):
        run(made(20, d=lambda i: i % 2, split=lambda i: "test"), **plan)
