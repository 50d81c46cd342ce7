import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arabic_dialects.shared.records.atomic import is_file_output
from arabic_dialects.shared.records.fields import one_spelling, rewrite_text, split_name
from arabic_dialects.shared.records.reports import render
from arabic_dialects.shared.records.source import Source
from arabic_dialects.shared.records.writing import encode, open_sink
from arabic_dialects.shared.scores import spans
from arabic_dialects.shared.text.clean import Cleaner, Cleaning


def written(to, *batches):
    out = io.BytesIO()
    with open_sink(out, to) as sink:
        for batch in batches:
            sink(encode(batch, to))
    return out.getvalue()


def test_a_spreadsheet_gets_arabic_and_no_formulas_and_every_field():
    texts = ["=1+1", "+x", "-2+3", "@user", "هلا"]
    data = written("csv", [{"text": text} for text in texts], [{"text": "-1", "late": -0.5}])
    assert data.startswith(b"\xef\xbb\xbf")
    header, *rows = csv.reader(io.StringIO(data.decode("utf-8-sig")))
    assert header == ["text", "late"]
    assert [row[0] for row in rows] == ["'=1+1", "'+x", "'-2+3", "'@user", "هلا", "-1"]
    assert rows[-1][1] == "-0.5"


@given(
    st.lists(st.text("اب'=@-\"\n\t,; ", max_size=6), min_size=1, max_size=5),
    st.sampled_from(["csv", "tsv"]),
)
def test_a_table_reads_back_as_it_was(tmp_path_factory, texts, to):
    records = [{"id": f"t{i}", "text": text, "refs": [text]} for i, text in enumerate(texts)]
    path = tmp_path_factory.getbasetemp() / f"table.{to}"
    path.write_bytes(written(to, records))
    assert list(Source([str(path)])) == records


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-(10**25), 10**25) | st.floats(-1e30, 1e30) | st.text(),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3)
    ),
    max_leaves=6,
)


@given(
    st.integers(0, 10**25) | st.text(min_size=1),
    st.dictionaries(st.sampled_from(["x", "Y", "مكان", "user", "data"]), VALUES),
)
def test_ids_and_unknown_fields_pass_through(tmp_path_factory, id, extra):
    record = {"id": id, "text": "هلا", **extra}
    path = tmp_path_factory.getbasetemp() / "record.jsonl"
    path.write_text(json.dumps(record) + "\n")
    out = json.loads(written("jsonl", list(Source([str(path)]))))
    assert json.dumps(out) == json.dumps(record)


WORDS = st.sampled_from(["مصر", "😂", "@a", "#يا_هلا", "ﷺ", "\u200f", "x"])


@given(st.lists(st.tuples(WORDS, st.sampled_from(["O", "B-LOC", "I-LOC"])), min_size=1))
def test_tags_stay_with_their_words(words):
    tokens, tags = map(list, zip(*words, strict=True))
    record = {
        "text": " ".join(tokens),
        "tokens": tokens,
        "tags": tags,
        "pos": list(range(len(tags))),
    }
    cleaner = Cleaner(Cleaning(hashtags="split"))
    rewrite_text([record], cleaner)
    assert record["tokens"] == record["text"].split()
    for token, tag, origin in zip(record["tokens"], record["tags"], record["pos"], strict=True):
        assert token in cleaner([tokens[origin]])[0].split()
        assert tag[2:] == tags[origin][2:]


def test_an_entity_that_loses_its_first_word_stays_apart_from_the_one_before():
    record = {"text": "", "tokens": ["مصر", "😂", "#يا_هلا"], "tags": ["B-LOC", "B-LOC", "I-LOC"]}
    rewrite_text([record], Cleaner(Cleaning(hashtags="split")))
    assert spans(record["tags"]) == [(0, 1, "LOC"), (1, 3, "LOC")]


def test_splits_and_labels_in_any_spelling():
    values = ["corpus-6-test-corpus-26-train", "Validation", "tweets", None]
    assert list(map(split_name, values)) == ["train", "dev", None, None]
    assert one_spelling(["Egypt", "EG", "Pos", "pos", "1", "1.0", "-1"]) == [
        *("Egypt", "Egypt", "Pos", "Pos", "1", "1", "-1")
    ]


@pytest.mark.parametrize(
    ("to", "cell"),
    [("markdown", r"a\|b\_c% d"), ("latex", r"a\textbar{}b\_c\% d"), ("table", "a|b_c% d")],
)
def test_a_label_stays_text_in_a_table(to, cell):
    assert cell in render([{"label": "a|b_c%\x1bd", "f1": 0.5}], to)


def test_a_file_under_dev_is_a_file():
    paths = (None, "-", "/dev/stdout", "/dev/null", "/dev/shm/new.jsonl", __file__)
    assert list(map(is_file_output, paths)) == [False] * 4 + [True] * 2


def test_a_wide_table_goes_on_in_blocks_that_name_their_rows():
    rows = [
        {"model": m, "layer": n, "km": 50.0 * n, "a": "x" * 9, "b": f"{m}{n}"}
        for m in "pq"
        for n in (0, 3)
    ]
    assert render(rows, "table", width=22).split("\n\n") == [
        "a: xxxxxxxxx",
        "model  layer     km\np          0    0.0\np          3  150.0\n"
        "q          0    0.0\nq          3  150.0",
        "model  layer  b\np          0  p0\np          3  p3\nq          0  q0\nq          3  q3\n",
    ]
