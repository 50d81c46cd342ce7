import pytest

from tests.conftest import run

SCORES = "model,task,f1\negybert,POS,0.5\negybert,NER,0.4\ndziribert,POS,0.25\ndziribert,NER,0.2\n"


@pytest.mark.parametrize(
    ("option", "field", "first"),
    [
        ("--wide", "NER", 0.4),
        ("--baseline=dziribert", "gain", 0.5),
        ("--rank", "rank", 1),
        ("--size", "pretraining_tokens", 1.07e9),
    ],
)
def test_each_report_and_its_figure(tmp_path, option, field, first):
    rows = run("ad-compare", option, "--plot", tmp_path / "a.pdf", input=SCORES).records
    assert rows[0][field] == first
    assert (tmp_path / "a.pdf").exists()


def test_an_unknown_baseline_lists_the_models():
    assert run("ad-compare", "--baseline", "mbert", input=SCORES).fails("egybert", "dziribert")
