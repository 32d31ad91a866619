"""Edits JSON with comments and trailing commas in place: no character outside the value that is set is lost.

A text that cannot be read raises a ValueError that gives the place.
"""

from typing import Any, Sequence

from reticle.files.jsonc.layout import Layout, line_end_of
from reticle.files.jsonc.parser import Parser


def read(text: str) -> Any:
    """Return a text's value. A text of nothing but comments and white space counts as an empty object."""
    root = Parser(text).document()
    return root.value if root else {}


def put(text: str, path: Sequence[Any], value: Any) -> str:
    """Set the value at a path of keys and indexes, making the objects that lead to it. The next index appends."""
    root = Parser(text).document()
    if root is None:
        line_end = line_end_of(text)
        if text and text[-1] not in line_end:
            text += line_end
        return put(text + "{}" + line_end, path, value)
    layout, node = Layout(text, root), root
    for depth, key in enumerate(path, 1):
        if key not in node.members:
            return layout.add(node, key, _nested(path[depth:], value))
        member = node.members[key]
        node = member.node
        if depth == len(path) or not isinstance(node.value, list if isinstance(path[depth], int) else dict):
            return layout.replace(member, _nested(path[depth:], value))
    raise KeyError("The path is empty.")


def rewrite(text: str, wanted: Any) -> str:
    """Return the text edited to hold this value, with as few changes as that takes."""

    def changed(text: str, path: Sequence[Any], old: Any, new: Any) -> str:
        if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
            old, new = dict(enumerate(old)), dict(enumerate(new))
        if not isinstance(old, dict) or not isinstance(new, dict):
            return text if (type(old), old) == (type(new), new) else put(text, path, new)
        for key in new:
            text = changed(text, [*path, key], old[key], new[key]) if key in old else put(text, [*path, key], new[key])
        for key in [key for key in old if key not in new]:
            text = _without(text, path, key)
        return text

    edited = changed(text, [], read(text), wanted)
    if read(edited) != wanted:
        raise ValueError("it is laid out in a way that cannot be edited safely")
    return edited


def _without(text: str, path: Sequence[Any], key: str) -> str:
    root = parent = Parser(text).document()
    assert root and parent
    for step in path:
        parent = parent.members[step].node
    return Layout(text, root).remove(parent, parent.members[key])


def _nested(keys: Sequence[str], value: Any) -> Any:
    return {keys[0]: _nested(keys[1:], value)} if keys else value
