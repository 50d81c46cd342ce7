from tests.conftest import run


def test_dialects_are_counted_and_mapped(tmp_path):
    records = [{"text": "نص", "dialect": name} for name in ("EG", "MSA", "KM", "EG", None)]
    result = run("ad-geo", "--anchor", "Egypt", "--plot", tmp_path / "map.png", input=records)
    first, second, summary = result.records
    assert (first["count"], first["distance_km"], second["dialect"]) == (2, 0, "KM")
    assert (summary["summary"], summary["n"], summary["spearman"]) == (True, 2, None)
    assert "1 MSA" in result.err
    assert (tmp_path / "map.png").exists()


def test_a_table_of_any_score():
    table = "country\tscore\nOman\t4\nEgypt\t3\nAlgeria\t2\nMorocco\t1\n"
    summary = run("ad-geo", "--value", "score", input=table).records[-1]
    assert (summary["spearman"], summary["p"], summary["test"]) == (-1, 2 / 24, "exact")


def test_counts_come_commonest_first_as_shares_of_everything():
    records = [
        {"text": "", "dialect": d} for d in ["MSA"] * 4 + ["SD", "YE", "EG", "EG", "EG", None]
    ]
    *rows, summary = run("ad-geo", input=records).records
    assert [(r["dialect"], r["share"]) for r in rows] == [("EG", 0.3), ("SD", 0.1), ("YE", 0.1)]
    assert (summary["records"], summary["msa"], summary["unplaced"]) == (10, 4, 1)
    *rows, _ = run("ad-geo", "--level", "region", input=records).records
    assert [(r["dialect"], r["count"]) for r in rows] == [("Nile", 4), ("Aden", 1)]
