"""Finds the secrets in a flat table, where a key holds only the index of its value.

SvelteKit and Nuxt write `[{"token": 1}, "..."]`, and React Router writes `[{"_1": 2}, "token", "..."]`.
"""

import json
import re
from typing import Any, Iterator, List, NamedTuple, Set, Tuple

from reticle.redact.keys import Secrecy, looks_like_token, secrecy_of
from reticle.redact.patterns import Found

_START = re.compile(r'\[(?=\{(?:"[^"]{1,60}": ?-?\d{1,6}(?:, ?)?){1,200}\},|\["\w{0,20}Reactive", ?1\],)')
_COMMA = re.compile(r"\s{0,80},\s{0,80}")
_KEY_BY_INDEX = re.compile(r"_\d{1,6}")
_DECODER = json.JSONDecoder(strict=False)
_MAX_UNREADABLE = 20  # The decoder counts the lines before each fault.


class _Cell(NamedTuple):
    value: Any
    start: int
    end: int


def secrets_in_tables(text: str) -> Iterator[Found]:
    at, unreadable = 0, 0
    while unreadable < _MAX_UNREADABLE:
        start = _START.search(text, at)
        if not start:
            return
        cells = _cells_from(text, start.end())
        yield from _secrets_among(cells)
        at = cells[-1].end if cells else start.end()
        unreadable += not text.startswith("]", at)


def _cells_from(text: str, at: int) -> List[_Cell]:
    """Return as many cells as can be read, as the text may have been cut."""
    cells: List[_Cell] = []
    while True:
        try:
            value, end = _DECODER.raw_decode(text, at)
        except (ValueError, RecursionError):
            return cells
        cells.append(_Cell(value, at, end))
        comma = _COMMA.match(text, end)
        if not comma:
            return cells
        at = comma.end()


def _secrets_among(cells: List[_Cell]) -> Iterator[Found]:
    if not any(isinstance(cell.value, str) for cell in cells):
        return
    unread = [(key, index, secrecy_of(key)) for cell in cells for key, index in _members_of(cell.value, cells)]
    read: Set[Tuple[int, Secrecy]] = set()
    while unread:
        key, index, secrecy = unread.pop()
        if not secrecy or (index, secrecy) in read:
            continue
        read.add((index, secrecy))
        value, start, end = cells[index]
        if isinstance(value, str) and (secrecy >= Secrecy.SECTION or looks_like_token(value)):
            yield Found(start + 1, end - 1, key, is_nested=True)
        unread += [(key, inner, secrecy.inside) for _, inner in _members_of(value, cells)]


def _members_of(value: Any, cells: List[_Cell]) -> Iterator[Tuple[str, int]]:
    """Yield the key and the index of each member. A list's members have no key."""
    if not isinstance(value, (dict, list)):
        return
    members = value.items() if isinstance(value, dict) else [("", item) for item in value]
    for key, index in members:
        is_indirect = _KEY_BY_INDEX.fullmatch(key) and int(key[1:]) < len(cells)
        name = cells[int(key[1:])].value if is_indirect else key
        if isinstance(name, str) and type(index) is int and 0 <= index < len(cells):
            yield name, index
