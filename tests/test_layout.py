import ast
import graphlib
from collections import defaultdict

from tests.conftest import ROOT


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
