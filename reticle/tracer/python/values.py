"""Copies the app's values into plain, bounded ones, without running any of the app's code."""

import itertools
import json
import math
from typing import Any, Dict, List

LONGEST_TEXT = 1000
MOST_ROWS = 100
_MOST_CHARACTERS = 40_000  # In one statement's values. Each value counts for a few more than it has.
_CHARACTERS_OF_A_VALUE = 8
_DEEPEST = 6
_LARGEST_INTEGER = 2**128
_PRINTABLE_MODULES = {"datetime", "decimal", "uuid", "ipaddress", "pathlib", "bson.objectid", "asyncpg.pgproto.pgproto"}
_WRAPPED_VALUE = {"psycopg.types.json": "obj", "psycopg2._json": "adapted", "enum": "_value_"}


class Copier:
    """Copies the values of one statement. `is_cut` says whether any were shortened or left out."""

    def __init__(self) -> None:
        self.is_cut = False
        self._room = _MOST_CHARACTERS

    def row(self, row: Any) -> Any:
        """Return a list or a dict of scalars. A list or a dict among the values becomes its JSON."""
        copy = self._copy(row, 0)
        if type(copy) is dict:
            return {name: self._scalar(value) for name, value in copy.items()}
        return [self._scalar(value) for value in copy] if type(copy) is list else [copy]

    def _scalar(self, value: Any) -> Any:
        return self._text(json.dumps(value, ensure_ascii=False)) if type(value) in (list, dict) else value

    def _copy(self, value: Any, depth: int) -> Any:
        kind = type(value)
        self._room -= _CHARACTERS_OF_A_VALUE
        if value is None or kind is bool:
            return value
        if issubclass(kind, str):
            return self._text(value)
        if issubclass(kind, int):
            return int.__add__(value, 0) if int.__abs__(value) < _LARGEST_INTEGER else self._unread(kind)
        if issubclass(kind, float):
            return float.__add__(value, 0.0) if math.isfinite(value) else float.__repr__(value)
        if issubclass(kind, (bytes, bytearray, memoryview)):
            return self._bytes(value)
        if depth > _DEEPEST:
            return self._unread(kind)
        if issubclass(kind, (list, tuple)):
            items = (list if issubclass(kind, list) else tuple).__iter__(value)
            return [self._copy(item, depth + 1) for item in itertools.takewhile(self._has_room, items)]
        if issubclass(kind, dict):
            pairs = itertools.takewhile(self._has_room, dict.items(value))
            return {str(self._copy(key, _DEEPEST)): self._copy(item, depth + 1) for key, item in pairs}
        return self._object(value, depth)

    def _object(self, value: Any, depth: int) -> Any:
        for base in type(value).__mro__:
            if base.__module__ in _PRINTABLE_MODULES:
                return self._text(base.__str__(value))  # type: ignore[call-arg]
            if base.__module__ in _WRAPPED_VALUE:
                return self._copy(object.__getattribute__(value, _WRAPPED_VALUE[base.__module__]), depth + 1)
        return self._unread(type(value))

    def _has_room(self, _item: object) -> bool:
        self.is_cut |= self._room <= 0
        return self._room > 0

    def _text(self, text: str) -> str:
        start = str.__getitem__(text, slice(LONGEST_TEXT))
        self.is_cut |= str.__len__(text) > LONGEST_TEXT
        self._room -= len(start)
        return start

    def _bytes(self, value: Any) -> str:
        view = memoryview(value)
        try:
            return self._text(str(view, "utf-8")) if view.nbytes <= LONGEST_TEXT else self._unread(bytes)
        except UnicodeDecodeError:
            return self._unread(bytes)

    def _unread(self, kind: type) -> str:
        self.is_cut = True
        return f"<{kind.__name__}>"


def add_values(record: Dict[str, Any], rows: List[Any]) -> None:
    """Give a statement's record its `values`, and `valuesCut` if they are not all there."""
    if len(rows) == 1 and is_plain(rows[0]):
        record["values"] = [list(rows[0])]
        return
    copier = Copier()
    record["values"] = [copier.row(row) for row in itertools.takewhile(copier._has_room, rows[:MOST_ROWS])]
    if copier.is_cut or len(rows) > MOST_ROWS:
        record["valuesCut"] = True


def is_plain(row: Any) -> bool:
    """Return whether a row is a few short texts and small integers, as most are."""
    if type(row) not in (tuple, list) or len(row) > _MOST_CHARACTERS // LONGEST_TEXT:
        return False
    for value in row:
        kind = type(value)
        if kind is int:
            if not -_LARGEST_INTEGER < value < _LARGEST_INTEGER:
                return False
        elif kind is str:
            if len(value) > LONGEST_TEXT:
                return False
        elif value is not None and kind is not bool:
            return False
    return True


def text_of(data: Any, longest: int) -> str:
    """Return the start of a text, or of bytes in UTF-8."""
    if isinstance(data, str):
        return str.__getitem__(data, slice(longest))
    return bytes(data[: 4 * longest]).decode("utf-8", "replace")[:longest]


def message_of(error: BaseException) -> str:
    try:
        return text_of(str(error), LONGEST_TEXT)
    except Exception:
        return ""


def describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {message_of(error)}"
