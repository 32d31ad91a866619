"""Edits TOML in place, with the same two functions as `jsonc`. A text that cannot be read raises a ValueError."""

import re
from typing import Any, Dict, Sequence

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import Array, InlineTable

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
    parent[path[-1]] = _keeping_comments(parent.get(path[-1]), _item(value))
    return tomlkit.dumps(document)


def _with_table(text: str, path: Sequence[str], values: Dict[str, Any]) -> str:
    """A new table goes at the end, where it cannot come between a comment and what that is about."""
    gap = "" if not text or text.endswith("\n\n") else "\n" if text.endswith("\n") else "\n\n"
    lines = "".join(f"{key} = {_item(value).as_string()}\n" for key, value in values.items())
    return f"{text}{gap}[{'.'.join(path)}]\n{lines}"


def _item(value: Any) -> Any:
    if not isinstance(value, dict):
        return tomlkit.item(value)
    table = tomlkit.inline_table()
    table.update({key: _item(each) for key, each in value.items()})
    return table


def _keeping_comments(old: Any, new: Any) -> Any:
    if not isinstance(old, Array) or not isinstance(new, Array):
        return new
    comments = "".join(f"  {each}\n" for each in re.findall(_STRING_OR_COMMENT, old.as_string()) if each)
    return tomlkit.array(f"[\n{comments}  {new.as_string()[1:-1]},\n]") if comments else new
