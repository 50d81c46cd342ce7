import os
import subprocess

import pytest

from tests.conftest import BIN, run


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("ad-probe -m marb", "marbert marbertv2"),
        ("ad-cka --baseline mini", "minilm"),
        ("ad-train asr --preset t", "tiny"),
        ("ad-train sp", "speech"),
        ("ad-clean --hash", "--hashtags"),
        ("ad-embed --npy x", "-o default"),
        ("ad-tag -m ./x", "-o default"),
    ],
)
def test_one_line_in_bashrc_completes_every_command(typed, offered):
    name = typed.split()[0]
    script = f"""
        eval "$(_AD_COMPLETE=bash_source ad-clean)"
        compopt() {{ echo "$@"; }}
        COMP_WORDS=({typed}) COMP_CWORD={typed.count(" ")}
        $(complete -p {name} | sed 's/.*-F //') && echo "${{COMPREPLY[@]}}"
    """
    env = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
    assert subprocess.check_output(["bash", "-c", script], env=env, text=True).strip() == offered


@pytest.mark.parametrize(
    ("typed", "suggestion"),
    [
        ("ad-normalize --preset leaderbord", "Did you mean leaderboard?"),
        ("ad-train mlm -o x --preset papr", "Did you mean paper?"),
        ("ad-did --keep Egpyt", "did you mean Egypt?"),
        ("ad-geo --anchor Yemn", "did you mean Yemen?"),
    ],
)
def test_a_slip_gets_a_suggestion(typed, suggestion):
    assert run(*typed.split()).fails(suggestion, status=2)
