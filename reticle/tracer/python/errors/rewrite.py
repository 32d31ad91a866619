"""Puts a call into each catch-all of a syntax tree, with no line added or moved.

`except Exception:` becomes `except HOOK.caught(Exception, may_raise):`, which Python evaluates only for an exception
that gets that far. In a handler that may raise, `HOOK.raising()` goes before each `raise`, on its line.
"""

import ast
from typing import Any, Iterator, List

_CATCH_ALLS = ("Exception", "BaseException")
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def rewrite(tree: Any, hook: str) -> None:
    if any("jit" in ast.dump(decorator) for decorator in getattr(tree, "decorator_list", ())):
        return  # Numba and its kin compile the bytecode, and know no hook.
    for block in _blocks(tree):
        for node in block:
            rewrite(node, hook)
    if isinstance(tree, ast.Try):
        for handler in tree.handlers:
            if _catches_all(handler.type) and not isinstance(handler.body[-1], ast.Raise):
                may_raise = _mark_raises(handler, hook)
                call = _parse(f"{hook}.caught(BaseException, {may_raise})", handler.type or handler).value
                call.args[0] = handler.type or call.args[0]
                handler.type = call


def _blocks(node: Any) -> Iterator[List[Any]]:
    for field in ("body", "handlers", "orelse", "finalbody", "cases"):
        block = getattr(node, field, None)
        if isinstance(block, list):
            yield block


def _catches_all(kind: Any) -> bool:
    if isinstance(kind, ast.Tuple):
        return any(_catches_all(member) for member in kind.elts)
    return kind is None or (isinstance(kind, ast.Name) and kind.id in _CATCH_ALLS)


def _mark_raises(node: Any, hook: str) -> bool:
    """Return whether there was a `raise` to mark."""
    found = False
    for block in _blocks(node):
        for statement in list(block):
            if isinstance(statement, ast.Raise):
                block.insert(block.index(statement), _parse(f"{hook}.raising()", statement))
                found = True
            elif not isinstance(statement, _DEFINITIONS):
                found |= _mark_raises(statement, hook)
    return found


def _parse(source: str, position: Any) -> Any:
    """Return a statement that takes no room, at the start of another node."""
    statement = ast.parse(source).body[0]
    node: Any
    for node in ast.walk(statement):
        if "lineno" in node._attributes:
            node.lineno = node.end_lineno = position.lineno
            node.col_offset = node.end_col_offset = position.col_offset
    return statement
