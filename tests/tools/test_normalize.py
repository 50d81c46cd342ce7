import pytest

from tests.conftest import ROOT, cases, run


def table(name):
    lines = (ROOT / "tests" / "cases" / name).read_text(encoding="utf-8").splitlines()
    return [line.split("\t") for line in lines[1:]]


def normalized(text, *args):
    return run("ad-normalize", *args, input=[{"text": text}]).texts[0]


@pytest.mark.parametrize("case", cases("normalize.jsonl"))
def test_cases(case):
    assert normalized(case["input"], *case["args"].split()) == case["output"]


@pytest.mark.parametrize(("name", "column"), [("abdul-cases.tsv", 1), ("abdul-table.tsv", 2)])
def test_abdul(name, column):
    rows = table(name)
    result = run("ad-normalize", "--preset", "abdul", input=[{"text": row[0]} for row in rows])
    assert result.texts == [row[column] for row in rows]


def test_abdul_keeps_words_of_vowels_alone():
    record = {"tokens": ["à", "Alger", "où"], "tags": ["O", "B-LOC", "O"]}
    (out,) = run("ad-normalize", "--preset", "abdul", input=[record]).records
    assert (out["tokens"], out["tags"]) == (["a", "lgr", "a"], record["tags"])


def test_switches_add_and_remove_rules():
    assert normalized("إلى مدرسة ٣", "--no-teh-marbuta", "--digits") == "الي مدرسة 3"


def test_transliteration_returns_what_it_was_given():
    text = "أَهْلاً بالمدرسة"
    assert normalized(normalized(text, "--into", "safebw"), "--from", "safebw") == text


def test_a_map_replaces_the_abdul_table(tmp_path):
    (tmp_path / "map").write_text("ب\tB\nا\tA\n", encoding="utf-8")
    assert normalized("باب table", "--preset", "abdul", "--map", tmp_path / "map") == "BAB tbl"
    (tmp_path / "map").write_text("باب\tB\n", encoding="utf-8")
    assert run("ad-normalize", "--map", tmp_path / "map", input="باب\n").fails("map:1")
