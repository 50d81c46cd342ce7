from arabic_dialects.shared.training.heldout import divide


def test_given_splits_are_honoured():
    splits = ["train", "validation", "test", None]
    parts = divide([{"text": "x", "split": split} for split in splits], None, 0.1, 0)
    assert (parts.train, parts.held_out, parts.test) == ([0, 3], [1], [2])


def test_nothing_held_out_has_a_twin_or_a_copy_in_training():
    records = [{"id": i, "text": f"text {i % 50}", "from": i % 50} for i in range(100)]
    records += [{"id": "c", "text": f"copy {i}", "augmented_from": i, "from": i} for i in range(50)]
    parts = divide(records, None, 0.2, 0)
    assert (len(parts.train), len(parts.held_out)) == (120, 20)
    train, held = ({records[i]["from"] for i in part} for part in (parts.train, parts.held_out))
    assert not train & held
