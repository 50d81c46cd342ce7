from contextlib import nullcontext

import numpy as np
import pytest

from arabic_dialects.shared.cka.estimate import Method, compare
from arabic_dialects.shared.cka.files import compare_files
from arabic_dialects.shared.cka.layers import Layers
from arabic_dialects.shared.cka.scenarios import Study, compare_models
from arabic_dialects.shared.cka.varieties import line_up, variety_name
from arabic_dialects.shared.encoders.dumps import Destination
from arabic_dialects.shared.encoders.embedding import embed_records
from arabic_dialects.shared.encoders.encoder import Encoder
from arabic_dialects.shared.encoders.pooling import Pooling
from arabic_dialects.shared.errors import DataError
from arabic_dialects.shared.records.blocks import Reading
from tests.conftest import ROOT, jsonl
from tests.tiny import save_model

CITIES = {"MSA": "MSA", "CAI": "Egypt", "ALX": "Saudi", "FES": "Morocco"}


def sentences(city):
    path = ROOT / "examples/transfer/sample/Sentiment" / CITIES[city] / "sentences.tsv"
    return [line.split("\t")[3] for line in path.read_text("utf-8").splitlines()[1:13]]


def parallel():
    return [
        {"id": i, "lang": city, "text": text}
        for city in CITIES
        for i, text in list(enumerate(sentences(city)))[:: -1 if city == "CAI" else 1]
    ]


def lined_up(records, notes=None):
    return line_up(records, None, "MSA", None, 0, ([] if notes is None else notes).append)


def test_three_scenarios_with_each_text_embedded_once(tiny_bert, tmp_path, monkeypatch):
    models = [str(tiny_bert), str(save_model(tmp_path, "roberta"))]
    a, b = (
        {city: Layers.of(Encoder(model).embed(sentences(city), Pooling())) for city in CITIES}
        for model in models
    )
    seen, embed = [], Encoder.vectors

    def counting(self, texts, *args):
        seen.extend((self.files.name, text) for text in texts)
        return embed(self, texts, *args)

    monkeypatch.setattr(Encoder, "vectors", counting)
    study = Study(models[0], tuple(models))
    rows = compare_models(lined_up(parallel()), study, Method(), lambda *_: nullcontext(int))
    assert len(seen) == len(set(seen)) == 2 * 48
    readings = {
        (1, "EG"): [("CAI", "CAI"), ("ALX", "ALX")],
        (2, "MA"): [("MSA", "MSA")],
        (3, "EG"): [("MSA", "CAI"), ("MSA", "ALX")],
        (3, "MA"): [("MSA", "FES")],
    }
    for key, pairs in readings.items():
        expected = np.mean([compare(a[x], b[y], Method()).cka for x, y in pairs], 0)
        own = [r for r in rows if (r["model"], r["scenario"], r["dialect"]) == (models[1], *key)]
        assert [row["cka"] for row in own] == pytest.approx(expected, abs=1e-4)


def test_only_ids_with_text_in_every_variety_are_used():
    records, notes = parallel()[1:], []
    records[-1]["text"] = " "
    for own in lined_up(records, notes).values():
        assert sorted(record["id"] for record in own) == list(range(1, 11))
    assert "left out 2 ids" in notes[0]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda rs: [*rs, dict(rs[0])], "id 0 occurs twice"),
        (lambda rs: [r | {"id": i} for i, r in enumerate(rs)], "share 0 ids"),
        (lambda rs: rs[12:], "needs MSA"),
        (
            lambda rs: [
                r | {"source": r["lang"], "id": f"{r['lang']}:{i}"} for i, r in enumerate(rs)
            ],
            "equally long",
        ),
    ],
)
def test_text_that_does_not_line_up_is_refused(change, cause):
    with pytest.raises(DataError, match=cause):
        lined_up(change(parallel()))


def test_a_files_name_can_name_its_variety():
    names = ["flores/arb_Arab.devtest", "MADAR.corpus.Cairo.tsv", "Egypt", "poetry"]
    assert list(map(variety_name, names)) == ["MSA", "CAI", "EG", "poetry"]


def test_saved_sides_pair_by_text_or_id_whatever_their_order(tiny_bert, tmp_path):
    encoder, records = Encoder(str(tiny_bert)), parallel()[:12]
    for name, own in {"a": records, "b": records[5:] + records[:5], "c": records[1:]}.items():
        (done,) = embed_records([own], encoder, Pooling(), Destination(tmp_path / f"{name}.npy"))
        (tmp_path / f"{name}.jsonl").write_text(jsonl(done), "utf-8")

    def scores(*names):
        paths = (str(tmp_path / name) for name in names)
        return [row["cka"] for row in compare_files(*paths, Reading(), Method(), print)]

    assert min(scores("a.npy", "b.npy") + scores("a.jsonl", "b.jsonl")) > 0.9999
    with pytest.raises(DataError, match=r"1 ids are in .*a\.jsonl alone"):
        scores("a.jsonl", "c.jsonl")
