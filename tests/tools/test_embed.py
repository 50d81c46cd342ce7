import json

import numpy as np
import pytest

from arabic_dialects.shared.encoders.dumps import open_dump
from arabic_dialects.shared.encoders.references import gather
from arabic_dialects.shared.errors import DataError
from tests.warm import run

RECORDS = [{"text": "صباح الخير"}, {"text": " "}, {"text": "مع السلامة يا صديقي"}]


@pytest.fixture
def embed(tiny_bert, tmp_path):
    return lambda *args, input=RECORDS, name="d.npy": run(
        "ad-embed", "-m", tiny_bert, "--npy", tmp_path / name, *args, input=input
    )


def test_records_point_into_a_plain_npy_until_it_is_overwritten(embed, tmp_path):
    result = embed("--layers", "0,-1")
    first, blank, last = result.records
    array = np.load(tmp_path / "d.npy", mmap_mode="r")
    about = json.loads((tmp_path / "d.npy.json").read_text())
    assert (array.shape, about["layers"], result.err) == ((2, 2, 32), [0, 2], "")
    assert (blank["embedding"], last["embedding"]["row"]) == (None, 1)
    assert last["embedding"]["stamp"] == about["stamp"]
    assert np.array_equal(gather([last, first]).take(np.arange(2)), array[::-1])

    again = embed("--layers", "0,-1", input=[RECORDS[0], {"text": "نص آخر"}]).records
    assert again[0] == first
    with pytest.raises(DataError, match="overwritten since record 3"):
        gather([first, last])

    (words, *_) = embed("--per-word", name="w.npy").records
    assert (words["tokens"], words["embedding"]["rows"]) == (["صباح", "الخير"], [0, 2])
    with pytest.raises(DataError, match="pooling mean and per-word-last"):
        gather([first, words])

    (tmp_path / "d.npy.json").write_text(json.dumps(about | {"format_version": 2}))
    with pytest.raises(DataError, match="newer release"):
        open_dump(tmp_path / "d.npy")


def test_bad_input_leaves_no_dump(embed, tmp_path):
    assert embed(input='{"text":"هلا"}\n{"text":\n').fails("stdin:2")
    assert not list(tmp_path.iterdir())
