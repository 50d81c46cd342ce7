import ast
import graphlib
import re
import subprocess
from collections import defaultdict

import pytest

from arabic_dialects.shared.hub import ALIASES
from tests.conftest import BIN, ROOT


def subject_imports():
    """Which parts of shared/ each part of it imports."""
    graph = defaultdict(set)
    for path in (ROOT / "shared").rglob("*.py"):
        parts = path.relative_to(ROOT / "shared").with_suffix("").parts
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.level >= len(parts):
                assert node.level == len(parts), f"{path} imports from outside shared/"
                names = [node.module] if node.module else [alias.name for alias in node.names]
                graph[parts[0]] |= {name.split(".")[0] for name in names} - {
                    "__version__",
                    parts[0],
                }
    return graph


def test_imports_run_one_way():
    graph = subject_imports()
    graphlib.TopologicalSorter(graph).prepare()
    assert graph["records"] | graph["text"] | graph["places"] == {"errors", "places"}
    assert not [subject for subject, imported in graph.items() if "cli" in imported]


def test_the_docs_list_every_alias():
    page = (ROOT / "docs" / "models.md").read_text(encoding="utf-8")
    assert all(f"| `{alias}` | `{k.id}` | {k.licence} |" in page for alias, k in ALIASES.items())


def shown_commands():
    for name in ("README.md", "docs/text.md", "docs/model-card.md"):
        for block in re.findall(r"```console\n(.*?)```", (ROOT / name).read_text("utf-8"), re.S):
            yield from re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", block, re.M)


@pytest.mark.parametrize(("command", "output"), list(shown_commands()))
def test_the_docs_show_real_output(command, output):
    line = f"PATH={BIN}:$PATH; {command}"
    assert subprocess.check_output(line, shell=True, cwd=ROOT, encoding="utf-8") == output
