import bz2
import csv
import gzip
import io
import json
import lzma
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook
from xopen import xopen

from arabic_dialects.shared.errors import DataError
from arabic_dialects.shared.records import streams, workbook
from arabic_dialects.shared.records.blocks import Reading
from arabic_dialects.shared.records.source import Source
from tests.conftest import jsonl

ROWS = [
    ["1234567890123456789", 'قال "لا", ثم مشى; بسرعة', "EG"],
    ["002", "سطر\nثاني", "IQ"],
    ["3", "يا هلا", "EG"],
]
RECORDS = [dict(zip(["id", "text", "label"], row, strict=True)) for row in ROWS]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")

    def read(content, name="input", **reading):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return list(Source([str(folder / name)], Reading(**reading)))

    return read


def table(rows=(("id", "text", "label"), *ROWS), **dialect):
    out = io.StringIO()
    csv.writer(out, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return out.getvalue()


def xlsx(**sheets):
    book, out = Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(out)
    return out.getvalue()


SAVED = {
    "csv": table(),
    "semicolons": table(delimiter=";"),
    "tabs": table(delimiter="\t"),
    "all quoted": table(delimiter="\t", quoting=csv.QUOTE_ALL),
    "crlf": table().replace("\n", "\r\n"),
    "cr": table().replace("\n", "\r"),
    "no last line end": table()[:-1],
    "upper case": table([("ID", "TWEET", "Label"), *ROWS]),
    "arabic header": table([("المعرف", "التغريدة", "التصنيف"), *ROWS]),
    "nadi header": table([("#1_id", "#2_content", "#3_country_label"), *ROWS], delimiter="\t"),
    "title": table([("Tweets", "", ""), (), ("id", "text", "label"), *ROWS]),
    "sep line": "sep=;\n" + table(delimiter=";"),
    "empty rows": table([(), ("id", "text", "label"), ("", "", ""), *ROWS, (), ()]),
    "joined with cat": table([("id", "text", "label"), ROWS[0]])
    + "\ufeff"
    + table([("id", "text", "label"), *ROWS[1:]]),
    **{name: table().encode(name) for name in ("utf-8-sig", "utf-16", "utf-32")},
    "utf-16-be": ("\ufeff" + table(delimiter="\t")).encode("utf-16-be"),
    **{module.__name__: module.compress(table().encode()) for module in (gzip, bz2, lzma)},
    "jsonl": "\n" + jsonl(RECORDS) + " \n",
    "json keys": jsonl(dict(zip(["ID", "Text", "LABEL"], row, strict=True)) for row in ROWS),
    "array": json.dumps(RECORDS),
    "indented array": json.dumps(RECORDS, indent=2),
    "indented objects": "".join(json.dumps(record, indent=2) for record in RECORDS),
    "xlsx": xlsx(notes=[["made in May"]], data=[["A title"], [], ["ID", "Text", "Label"], *ROWS]),
}


@pytest.mark.parametrize("way", SAVED)
def test_however_it_was_saved_the_records_are_the_same(read, way):
    assert read(SAVED[way]) == RECORDS


def test_zstandard(read, tmp_path):
    with xopen(tmp_path / "a.zst", "wb", threads=0) as file:
        file.write(table().encode())
    assert read((tmp_path / "a.zst").read_bytes()) == RECORDS
    pzstd_frame = b"P*M\x18\4\0\0\0size"
    assert read(pzstd_frame + (tmp_path / "a.zst").read_bytes()) == RECORDS


@pytest.mark.parametrize("module", [gzip, bz2, lzma])
@pytest.mark.parametrize("chunk", [7, 1 << 18])
def test_every_stream_is_read_or_the_file_is_refused(read, module, chunk, monkeypatch):
    monkeypatch.setattr(streams, "CHUNK", chunk)
    first, second = module.compress(b"a b\n" * 50), module.compress(b"c d\n")
    for padding in (b"", bytes(4), bytes(64)):
        found = read(first + padding + second + padding)
        assert [record["text"] for record in found] == ["a b"] * 50 + ["c d"]
    flipped = bytearray(second)
    flipped[len(second) // 2] ^= 0xFF
    for damaged in (b"X" + second[1:], flipped, second[:-4], b"appended text\n"):
        with pytest.raises(DataError, match="damaged or cut short"):
            read(first + damaged)


@pytest.mark.parametrize("text", [table(), jsonl(RECORDS), "يا هلا\n", "النص\nهلا\n"])
def test_cp1256_is_refused_until_it_is_named(read, text):
    with pytest.raises(DataError, match="--encoding cp1256"):
        read(text.encode("cp1256"))
    assert read(text.encode("cp1256"), encoding="cp1256") == read(text)


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ("هلا\n\nغلا\n", {}, [{"id": 1, "text": "هلا"}, {"id": 3, "text": "غلا"}]),
        ("text\nهلا, وغلا\n", {}, [{"id": 1, "text": "هلا, وغلا"}]),
        (
            "t1\tيا هلا\nt2\tيا غلا\n",
            {},
            [{"id": "t1", "text": "يا هلا"}, {"id": "t2", "text": "يا غلا"}],
        ),
        (
            "يا هلا\tEG\nيا غلا\tIQ\n",
            {},
            [
                {"id": 1, "text": "يا هلا", "label": "EG"},
                {"id": 2, "text": "يا غلا", "label": "IQ"},
            ],
        ),
        ("a\tب\n", {"field": "2", "format": "tsv"}, [{"id": 1, "column1": "a", "text": "ب"}]),
        (",label,text\n0,MSA,هلا\n", {}, [{"id": "0", "label": "MSA", "text": "هلا"}]),
        (
            'text\tx\n"هلا"\t1\n"أ\t2\nب"\t3\n',
            {},
            [{"id": i, "text": t, "x": str(i)} for i, t in enumerate(['"هلا"', '"أ', 'ب"'], 1)],
        ),
        ('{"text":"a","ar":"ب"}\n', {"field": "ar"}, [{"id": 1, "text_given": "a", "text": "ب"}]),
        (
            '{"id":123456789012345678901234567890,"text":null}\n',
            {},
            [{"id": 123456789012345678901234567890, "text": ""}],
        ),
    ],
)
def test_columns(read, content, options, expected):
    assert read(content, **options) == expected


WORDS = [(["زرت", "#", "مصر"], ["O", "O", "B-LOC"]), (["قال", ","], ["O", "O"])]


@pytest.mark.parametrize(
    "content",
    [
        "-DOCSTART- O\n\nزرت O\n# O\nمصر B-LOC\n\nقال O\n, O",
        "# sent_id = 1\nزرت\tV\tO\n#\tX\tO\nمصر\tN\tB-LOC\n\n\nقال\tV\tO\n,\tX\tO\n",
        'زرت,O\n#,O\n"مصر\n",B-LOC\n,\nقال,O\n",",O\n',
        ',Sentence,Token,Tag\n0,0,زرت,O\n1,0,#,O\n2,0,مصر,B-LOC\n3,1,قال,O\n4,1,",",O\n',
        "Word\tPOS\nزرت\tO\n#\tO\nمصر\tB-LOC\nEOS\tEOS\nقال\tO\n,\tO\n",
        table([("Tokens", "NER_Tags"), *WORDS]) + "",
        jsonl({"tokens": tokens, "ner_tags": tags} for tokens, tags in WORDS),
    ],
)
def test_word_level_files(read, content):
    records = read(content)
    assert [(record["tokens"], record["tags"]) for record in records] == WORDS
    assert records[0]["text"] == "زرت # مصر"


def test_clitics_join_into_words(read):
    rows = [("1-2", "والولد", "_"), (1, "و", "CCONJ"), (2, "الولد", "NOUN"), (3, "ب+", "ADP")]
    rows += [(4, "كتاب", "NOUN"), (5, "+ه", "PRON"), (6, "+", "SYM")]
    content = "# sent_id = s1\n" + "".join(
        f"{i}\t{w}\t_\t{t}" + "\t_" * 6 + "\n" for i, w, t in rows
    )
    assert len(read(content)[0]["tokens"]) == 6
    assert read(content, join_clitics=True) == [
        {
            "id": "s1",
            "text": "والولد بكتابه +",
            "tokens": ["والولد", "بكتابه", "+"],
            "tags": ["CCONJ+NOUN", "ADP+NOUN+PRON", "SYM"],
        }
    ]


def test_paired_files(read, tmp_path):
    def paired(labels):
        (tmp_path / "labels").write_text(labels)
        return read("يا هلا\n\nصباح الخير يا مصر\nمع السلامة\n", labels=(str(tmp_path / "labels"),))

    assert [r["label"] for r in paired("pos\n\nvery good\nneg\n")] == ["pos", "very good", "neg"]
    assert paired("A B\n\nA B C D\nA B\n")[1]["tags"] == ["A", "B", "C", "D"]
    with pytest.raises(DataError, match="input:3: 4 tokens but 3 tags"):
        paired("A B\n\nA B C\nA B\n")
    with pytest.raises(DataError, match="ends before line 4"):
        paired("pos\n\nneg\n")


def test_several_files_say_where_each_record_is_from(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "eg_train.txt").write_text("a\n")
    (tmp_path / "latest.jsonl").write_text('{"text":"b","source":"web"}\n')
    assert list(Source(["eg_train.txt", "latest.jsonl"])) == [
        {"id": "eg_train.txt:1", "text": "a", "source": "eg_train.txt", "split": "train"},
        {"id": "latest.jsonl:1", "text": "b", "source": "latest.jsonl", "source_given": "web"},
    ]


def test_a_retweet_gets_the_whole_original_once(read):
    retweet = {"text": "RT @a: نص…", "referenced_tweets": [{"type": "retweeted", "id": "1"}]}
    original = {"id": "1", "text": "نص ك…", "note_tweet": {"text": "نص كامل"}}
    page = {"data": [retweet, retweet], "includes": {"tweets": [original]}}
    old = {"text": "RT @a: نص…", "retweeted_status": {"extended_tweet": {"full_text": "نص كامل"}}}
    records = read(jsonl([page, {"meta": {"result_count": 0}}, old]))
    assert [record["text"] for record in records] == ["نص كامل"] * 3
    rewritten = [record | {"text": "جديد"} for record in records]
    assert read(jsonl(rewritten)) == rewritten


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,text\n1,هلا, وغلا\n", "input:2: 3 cells"),
        ("id,text,label\n1,هلا\n", "input:2: 2 cells"),
        ('id,text\n1,"هلا\n2,غلا\n', "input:2: broken quoting"),
        ("tweet,content\nأ,ب\n", "several columns could be the text"),
        ('[{"text": "a"},\n{"text": "b"}', "never closed"),
        ('{"tokens":["a"],"tags":[]}\n', "input:1: 1 tokens but 0 tags"),
        ('ext":"a"}\n{"text":"b"}\n', "input:1: not valid JSON"),
        ('{"text":"a","x":' + "[" * 300 + "]" * 300 + "}\n", "limit of 254 levels"),
        ('[{"x":' + "[" * 100_000, "limit of 254 levels"),
        ("a" * (17 << 20), "input:1: longer than the limit of 16 MB"),
        ("صباح الخير يا مصر\n".encode("utf-16-le"), "--encoding utf-16-le"),
        (gzip.compress(b"a\n" * 1000)[:-12], "damaged or cut short"),
        ('هلا\n{"ad-error":"ad-clean: no"}\n', "an earlier command failed: ad-clean: no"),
        (xlsx(a=[["text"], ["x"]], b=[["text"], ["y"]]), "--sheet"),
        (xlsx(a=[["id", "text"], [1234567890123456789, "x"]]), "lost its last digits"),
        (b"PK\x03\x04 and no more", "not a readable Excel workbook"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "bytes",
)
def test_what_cannot_be_read_safely_is_refused(read, content, message):
    with pytest.raises(DataError, match=message):
        read(content)


def test_workbooks_past_the_limits_are_refused_before_loading(read, monkeypatch):
    book, out = Workbook(), io.BytesIO()
    book.active["A1"] = book.active["XFD1000000"] = "text"
    book.save(out)
    with pytest.raises(DataError, match="cells a sheet"):
        read(out.getvalue())
    monkeypatch.setattr(workbook, "SIZE_LIMIT", 100_000)
    with zipfile.ZipFile(out, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("padding", bytes(200_000))
    with pytest.raises(DataError, match="unpacked"):
        read(out.getvalue())


def test_a_hidden_sheet_is_passed_over_and_text_lost_to_a_formula_is_named(read):
    book, out = Workbook(), io.BytesIO()
    for sheet in (book.active, book.create_sheet()):
        for row in (["text", "note"], ["هلا", "#N/A"], ["#NAME?", "x"]):
            sheet.append(row)
    sheet.sheet_state = "veryHidden"
    book.save(out)
    with pytest.raises(DataError, match="input:3: Excel took the text for a formula"):
        read(out.getvalue())
    assert read(out.getvalue(), skip_bad=True) == [{"id": 1, "text": "هلا", "note": "#N/A"}]


def test_lists_as_pandas_writes_numpy_arrays(read):
    (record,) = read(
        table([["tokens", "tags"], ["['قال' \"l'an\"\n 'a b']", "['V' 'N' 'N']"]]), "a.csv"
    )
    assert (record["tokens"], record["tags"]) == (["قال", "l'an", "a b"], ["V", "N", "N"])


CELLS = st.text(st.sampled_from('اب "\n\t,;\\{}x'), max_size=8)


@settings(max_examples=60)
@given(
    st.lists(CELLS, min_size=1, max_size=30),
    st.sampled_from([",", ";", "jsonl", "json"]),
    st.integers(1, 40),
)
def test_records_do_not_depend_on_where_blocks_are_cut(read, texts, way, chunk):
    records = [{"id": f"t{i}", "text": text} for i, text in enumerate(texts)]
    content = {
        "jsonl": jsonl(records),
        "json": json.dumps(records, indent=1, ensure_ascii=False),
    }.get(way)
    content = content or table([("id", "text"), *(r.values() for r in records)], delimiter=way)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(streams, "CHUNK", chunk)
        patch.setattr(streams, "HEAD", 40)
        assert read(content) == records


PIECES = [*'\n\n\r\t,;"{}[]:# 1\\', "text", "id", "tokens", "tag", "word", "O", "B-X", "هلا", "1-2"]
PIECES += [
    '{"text":',
    '{"data":',
    "null",
    '"\\ud83d"',
    "\t_" * 8,
    "1\tx\t_\tNOUN",
    '"retweeted_status":',
]
FORMATS = [None, "jsonl", "json", "text", "csv", "tsv", "conll", "conllu"]


@settings(max_examples=600)
@given(
    st.lists(st.sampled_from([*map(str.encode, PIECES), b"\xff"]), max_size=25),
    st.sampled_from(FORMATS),
    st.booleans(),
)
def test_any_bytes_give_sound_records_or_a_clear_error(read, pieces, format, lenient):
    try:
        records = read(b"".join(pieces), format=format, skip_bad=lenient, join_clitics=lenient)
    except DataError:
        return
    for record in records:
        assert isinstance(record["text"], str)
        assert json.dumps(record, ensure_ascii=False).encode()
