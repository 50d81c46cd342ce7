import pytest

from tests.conftest import cases, run


@pytest.mark.parametrize("case", cases("clean.jsonl"))
def test_cases(case):
    result = run("ad-clean", *case["args"].split(), input=[{"text": case["input"]}])
    assert result.texts == [case["output"]]


@pytest.mark.parametrize("case", cases("inputs.jsonl"))
def test_inputs_from_a_path_and_from_standard_input(case, tmp_path):
    (tmp_path / case["name"]).write_bytes(case["content"].encode())
    by_path = run("ad-clean", case["name"], cwd=tmp_path)
    piped = run("ad-clean", input=case["content"])
    if "error" in case:
        assert by_path.fails(case["error"])
        assert piped.fails(case["error"].replace(case["name"], "stdin"))
        return
    assert by_path.texts == case["texts"]
    assert by_path.records == piped.records
    if "ids" in case:
        assert [record["id"] for record in by_path.records] == case["ids"]


def test_min_words_drops_after_numbering_and_raw_is_kept():
    result = run("ad-clean", "--min-words", 2, "--keep-raw", input="هلا 😂\n@a صباح الخير\n")
    assert result.records == [{"id": 2, "text": "صباح الخير", "raw": "@a صباح الخير"}]


def test_a_stale_embedding_goes():
    record = {"id": "a", "text": "هلا", "embedding": {"row": 0}}
    assert run("ad-clean", input=[record]).records == [{"id": "a", "text": "هلا"}]
