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
