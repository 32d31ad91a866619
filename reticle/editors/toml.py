"""Edits TOML in place, with the same two functions as `jsonc`. A text that cannot be read raises a ValueError."""

import re
from collections import Counter
from itertools import takewhile
from typing import Any, Dict, List, Sequence

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import Array, InlineTable, Table

_STRING_OR_COMMENT = r""""(?:[^"\\]|\\.)*"|'[^']*'|(#[^\r\n]*)"""


def read(text: str) -> Any:
    try:
        return tomlkit.parse(text).unwrap()
    except (TOMLKitError, RecursionError) as error:
        raise ValueError(str(error)) from None


def put(text: str, path: Sequence[str], value: Any) -> str:
    """Set the value at a path of bare keys. Only a table can be set where its parent is missing."""
    if "\r\n" in text and text.count("\r\n") == text.count("\n"):  # tomlkit ends its own lines with \n.
        return put(text.replace("\r\n", "\n"), path, value).replace("\n", "\r\n")
    document = tomlkit.parse(text)
    parent: Any = document
    for key in path[:-1]:
        parent = parent.get(key, {})
    if isinstance(value, dict) and path[-1] not in parent and not isinstance(parent, InlineTable):
        return _with_table(text, path, value)
    old = parent.get(path[-1])
    is_table = isinstance(old, Table) and isinstance(value, dict)
    parent[path[-1]] = _in_place_of(old, value) if is_table else _keeping_comments(old, _item(value))
    edited = tomlkit.dumps(document)
    if Counter(_comments(text)) - Counter(_comments(edited)):
        raise ValueError("a comment would be lost")
    return edited


def _comments(text: str) -> List[str]:
    return [comment.rstrip() for comment in re.findall(_STRING_OR_COMMENT, text) if comment]


def _in_place_of(old: Table, values: Dict[str, Any]) -> Any:
    """Return a table of these values that keeps the old table's comments.

    The comments that end a table are about what follows it, and stay last. The others come first.
    """
    lines = old.as_string().splitlines(keepends=True)
    ending = "".join(reversed(list(takewhile(lambda line: line.strip()[:1] in "#", reversed(lines)))))
    leading = "".join(f"{comment}\n" for comment in _comments("".join(lines)[: -len(ending) or None]))
    header = f"[t]{old.trivia.comment_ws}{old.trivia.comment}\n"
    return tomlkit.parse(header + leading + _lines(values) + ending)["t"]


def _lines(values: Dict[str, Any]) -> str:
    return "".join(f"{key} = {_item(value).as_string()}\n" for key, value in values.items())


def _with_table(text: str, path: Sequence[str], values: Dict[str, Any]) -> str:
    """Return the text with a new table at its end, where that cannot come between a comment and its subject."""
    while text and not text.endswith("\n\n"):
        text += "\n"
    return f"{text}[{'.'.join(path)}]\n{_lines(values)}"


def _item(value: Any) -> Any:
    if not isinstance(value, dict):
        return tomlkit.item(value)
    table = tomlkit.inline_table()
    table.update({key: _item(member) for key, member in value.items()})
    return table


def _keeping_comments(old: Any, new: Any) -> Any:
    if not isinstance(old, Array) or not isinstance(new, Array):
        return new
    comments = "".join(f"  {comment}\n" for comment in _comments(old.as_string()))
    return tomlkit.array(f"[\n{comments}  {new.as_string()[1:-1]},\n]") if comments else new
