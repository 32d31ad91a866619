"""import-linter holds the packages to their layers. This holds the modules inside them to no circle."""

import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]


def name_of(path):
    return ".".join(part for part in path.relative_to(ROOT).with_suffix("").parts if part != "__init__")


def statements_in(node):
    for field in ("body", "orelse", "handlers", "finalbody"):
        for statement in getattr(node, field, ()):
            yield statement
            yield from statements_in(statement)


def imports_in(path, modules):
    """Yield each module of ours that a file names, even in a function or only for types."""
    package = path.relative_to(ROOT).parent.parts
    for node in statements_in(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            start = package[: len(package) + 1 - node.level] if node.level else ()
            origin = ".".join(filter(None, [*start, node.module]))
            for alias in node.names:
                yield f"{origin}.{alias.name}" if f"{origin}.{alias.name}" in modules else origin


def circles_in(graph):
    """Return a circle for each import that closes one."""
    circles, visited = [], set()

    def visit(module, trail):
        if module in trail:
            circles.append(" -> ".join([*trail[trail.index(module) :], module]))
        elif module not in visited:
            visited.add(module)
            for imported in sorted(graph[module]):
                visit(imported, [*trail, module])

    for module in sorted(graph):
        visit(module, [])
    return circles


def test_a_circle_is_found():
    assert circles_in({"a": {"b", "c"}, "b": {"c"}, "c": {"d"}, "d": {"b"}}) == ["b -> c -> d -> b"]


@pytest.mark.one_python
def test_no_modules_import_each_other():
    files = {name_of(path): path for path in (ROOT / "reticle").rglob("*.py")}
    graph = {name: set(imports_in(path, files)) & set(files) for name, path in files.items()}
    assert "reticle.proxy.ledger" in graph["reticle.proxy.server"]
    assert circles_in(graph) == []
