from collections import Counter

from tests.conftest import run

TEXTS = "أهلا بك\nاهلا  بك!\nأهلا بك\n!!\n??\n"


def test_dedupe_is_exact_and_assigns_nothing():
    records = run("ad-split", "--dedupe", input=TEXTS).records
    assert [(r["id"], *r) for r in records] == [(i, "id", "text") for i in (1, 2, 4, 5)]


def test_normalised_dedupe_leaves_the_text_as_it_was():
    assert run("ad-split", "--fuzzy", input=TEXTS).texts == ["أهلا بك", "!!", "??"]


def test_with_no_options_it_splits():
    records = run("ad-split", input=[{"text": f"نص {i}"} for i in range(50)]).records
    assert Counter(r["split"] for r in records) == {"train": 40, "dev": 5, "test": 5}


def test_a_ratio_needs_two_or_three_parts():
    assert run("ad-split", "--ratio", "80", input=TEXTS).fails("80,10,10", status=2)
