import os
import subprocess

from tests.conftest import BIN, ROOT


def test_the_makefile_redoes_only_what_is_missing_or_changed(tmp_path):
    def make(*words):
        command = [
            "make",
            "-f",
            ROOT / "examples/transfer/Makefile",
            "TASKS=Sentiment",
            "DID=",
            *words,
        ]
        path = {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
        return subprocess.check_output(command, cwd=tmp_path, env=os.environ | path, text=True)

    assert make("sets").count("ad-clean") == 5
    balanced = tmp_path / "transfer-out/balanced/Sentiment.jsonl"
    whole = balanced.read_bytes()
    assert whole.count(b"\n") == 150
    assert "ad-" not in make("sets")
    balanced.unlink()
    assert "ad-clean" not in make("sets")
    assert balanced.read_bytes() == whole
    make("sets", "LIMIT.Sentiment=10")
    assert balanced.read_bytes().count(b"\n") == 50
    assert make("-n", "PAPER=1").count("ad-probe") == 13
