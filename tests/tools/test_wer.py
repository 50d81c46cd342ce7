from functools import partial

import pytest

from tests.conftest import cases, jsonl, run

wer = partial(run, "ad-wer")
SAID = ["صباح الخير, يا جماعة", "", "مع السلامة, يا اخي"]
HEARD = ["صباح النور, يا جماعة", "شكرا", ""]


def pairs(references, hypotheses, **fields):
    return [{"text": r, "hyp": h, **fields} for r, h in zip(references, hypotheses, strict=True)]


@pytest.fixture
def score(tmp_path):
    """Score files, given as `ref`, `ref2`, `hyp` and so on."""

    def with_files(*args, input=b"", **files):
        for name, text in files.items():
            (tmp_path / name).write_text(text, encoding="utf-8")
        named = [word for name in files for word in (f"--{name[:3]}", name)]
        return wer(*named, *args, input=input, cwd=tmp_path)

    return with_files


@pytest.mark.parametrize("case", cases("wer.jsonl"))
def test_cases(case):
    (row,) = wer(*case["args"].split(), input=pairs(case["refs"], case["hyps"])).records
    assert (row["group"], row["wer"], row["summary"]) == ("all", case["wer"], True)


LAYOUTS = {
    "plain": lambda rows: "".join(f"{text}\n" for _, text in sorted(rows)),
    "kaldi": lambda rows: "".join(f"u{n} {text}".strip() + "\n" for n, text in rows),
    "tabbed": lambda rows: "".join(f"{'abc'[n]}\t{text}\n" for n, text in rows),
    "trn": lambda rows: "".join(f"{text} (u-{n})\n" for n, text in rows),
    "jsonl": lambda rows: jsonl({"id": n, "text": text} for n, text in rows),
    "tsv": lambda rows: "id\ttext\n" + "".join(f"{n}\t{text}\n" for n, text in rows),
}


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_files_join_on_id(score, layout):
    (row,) = score(ref=layout([*enumerate(SAID)]), hyp=layout([*enumerate(HEARD)][::-1])).records
    assert [row[n] for n in ("substitutions", "deletions", "insertions", "words")] == [1, 4, 1, 8]


def test_hypotheses_from_a_pipe_bring_their_groups(score):
    piped = [{"id": "u1", "text": "نعم", "hyp": "لا", "dialect": "EG", "duration": 36}]
    row = score("--by", "dialect", ref="u1 نعم\n", input=piped).records[0]
    assert (row["group"], row["wer"], row["hours"]) == ("EG", 1, 0.01)


def test_missing_ids(score):
    files = {"ref": "u1 نعم\nu2 لا\n", "hyp": "u1 نعم\nu3 ربما\n"}
    assert score(**files).fails("u2", "--missing")
    assert score(ref="u1 نعم\n", hyp=files["hyp"]).fails("u3")
    skipped, emptied = (score("--missing", how, **files) for how in ("skip", "empty"))
    assert (skipped.records[0]["wer"], emptied.records[0]["wer"]) == (0, 0.5)
    assert "left out 2" in skipped.err
    assert wer(input=[{"text": "نعم"}]).fails("no hyp")
    assert wer(input=[{"hyp": "نعم"}]).fails("no reference")


def test_a_reference_is_never_taken_for_the_missing_hypothesis(score):
    records = [{"id": "u1", "text": "نعم"}, {"id": "u2", "text": "لا", "hyp": "لا"}]
    assert score(ref="u1 نعم\nu2 لا\n", hyp=jsonl(records)).fails("u1 has no hyp")


def test_duplicate_ids(score):
    assert score(ref="u1 نعم\nu1 لا\n", hyp="u1 نعم\n").fails("ref", "u1", "twice")
    assert score(ref="u1 نعم\n", hyp="u1 نعم\nu1 لا\n").fails("hyp", "u1", "twice")
    assert wer(input=pairs(SAID, HEARD, id="u1")).fails("u1", "twice")


def test_plain_files_must_be_as_long_as_each_other(score):
    assert score("--missing", "skip", ref="نعم\nلا\n", hyp="لا\n").fails("2 lines")


def test_only_empty_references():
    (row,) = wer(input=pairs(["", ""], ["شكرا", ""])).records
    assert (row["wer"], row["insertions"]) == (None, 1)


def test_a_decomposed_letter_is_the_same_letter():
    assert wer(input=pairs(["\u0627\u0654\u0645"], ["\u0623\u0645"])).records[0]["wer"] == 0


def test_no_records():
    assert wer().fails("no records")


def test_groups_are_the_given_dialects():
    records = pairs(["لا"], ["نعم"], dialect_given="Egypt", dialect="MA", duration=1800)
    records += pairs(["انا رايح", "البيت"], ["انا رايح", "البيت"], dialect="SA", start=9, end=1809)
    rows = wer("--by", "dialect", input=records).records
    assert [(r["group"], r["wer"], r.get("words"), r.get("hours")) for r in rows] == [
        ("EG", 1, 1, 0.5),
        ("SA", 0, 3, 1),
        ("macro", 0.5, None, None),
        ("all", 0.25, 4, 1.5),
    ]
    predicted = pairs(SAID, HEARD, dialect="EG", dialect_score=0.9)
    assert wer("--by", "dialect", input=predicted).fails("prediction")
    assert wer("--by", "accent", input=records).fails("--by accent")


def test_several_references(score):
    references, heard = ["انا رايح البيت", "انا رايحة للبيت بكرة"], "انا رايح للبيت"
    (row,) = wer(input=[{"refs": references, "hyp": heard}]).records
    assert (row["wer"], row["mr_wer"]) == (1 / 3, 0)
    assert row["av_wer"] == pytest.approx((1 / 3 + 2 / 4) / 2)
    assert score(ref=references[0], ref2=references[1], hyp=heard).records == [row]
    ragged = [{"refs": references, "hyp": heard}, {"text": heard, "hyp": heard}]
    assert wer(input=ragged).fails("as many references")


def test_two_systems(score):
    said = ["صباح الخير"] * 40
    worse, better = pairs(said, ["صباح النور"] * 20 + said[20:]), pairs(said, said)
    first, second = score(hyp=jsonl(worse), hyp2=jsonl(better)).records
    assert first["wer_low"] < first["wer"] == 0.25 < first["wer_high"]
    assert (second["system"], second["wer_diff"]) == ("hyp2", -0.25)
    assert second["wer_diff_high"] < 0
    assert max(second["wer_p"], second["cer_p"]) < 0.001


def test_reading_errors():
    rows = wer("--align", input=pairs(SAID, HEARD)).records
    assert (rows[0]["alignment"], rows[-1]["group"]) == ("صباح [الخير]{النور} يا جماعه", "all")
    top, total = wer("--confusions", 1, input=pairs(SAID + SAID[:1], HEARD + HEARD[:1])).records
    assert (top["ref"], top["hyp"], top["count"], total["words"]) == ("الخير", "النور", 2, 12)


def test_scripts():
    buckwalter = ["SbAH Alxyr yA jmAEp"]
    assert wer(input=pairs(buckwalter, buckwalter)).fails("Buckwalter", "--normalize none")
    assert wer("--normalize", "none", input=pairs(buckwalter, buckwalter)).records[0]["wer"] == 0
    assert wer("--normalize", "none", input=pairs(SAID[:1], buckwalter)).fails("ad-normalize")
    others = ["GOOD MORNING", "Why not try McDonald's, my friend?", "sba7 el 5er"]
    assert wer(input=pairs(others, others)).records[0]["wer"] == 0
    assert wer(input=pairs(["عندي rendez vous"], ["عندي رونديفو"])).records[0]["words"] == 3


def test_a_long_input_adds_up_across_workers():
    (row,) = wer(input=pairs(SAID * 12_000, HEARD * 12_000)).records
    assert (row["wer"], row["utterances"]) == (0.75, 36_000)


def test_it_imports_no_torch():
    result = wer(input=pairs(SAID, HEARD), env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "rapidfuzz" in result.err
    assert "torch" not in result.err


def test_two_systems_on_the_same_clips_are_compared_and_never_pooled(tmp_path):
    for name, heard in (("one", "نعم لا"), ("two", "بلى جدا نعم")):
        (tmp_path / name).write_text(
            jsonl([{"id": 1, "audio": "/a.wav", "text": "نعم نعم", "hyp": heard}])
        )
    assert run("ad-wer", "one", "two", cwd=tmp_path).fails("comes twice", "--hyp")
    scored = run("ad-wer", "--hyp", "one", "--hyp", "two", cwd=tmp_path).out
    assert [(r["model"], r["wer"]) for r in run("ad-compare", input=scored).records] == [
        ("one", 0.5),
        ("two", 1),
    ]
    assert (
        run("ad-wer", "two", "--confusions", 1, cwd=tmp_path).records[0]["error"] == "substitution"
    )
