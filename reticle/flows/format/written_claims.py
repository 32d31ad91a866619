"""Walks a claim as it was written, aliases and all, without changing what it says."""

from typing import Any, Callable

from reticle.base.schema import Json, Key, convert
from reticle.compat import arguments

_OBJECT = Key("object")
_PARTS = Key("array", items="any")


def kind_of(node: Json) -> Any:
    return node.get("kind") or node.get("type")


def rewritten(predicate: Any, change: Callable[[Json], Json]) -> Json:
    """Copy a predicate with `change` applied to it and to each of its parts."""
    node = change(dict(convert(predicate, _OBJECT, "the predicate")))
    for key in [key for key in ("predicates", "predicate", *arguments.PARTS) if node.get(key)]:
        if kind_of(node) in ("not", "persists"):
            node[key] = rewritten(node[key], change)
        elif kind_of(node) in ("allOf", "anyOf"):
            node[key] = [rewritten(part, change) for part in convert(node[key], _PARTS, f'"{key}"')]
    return node
