"""Reads source maps, and takes a frame in a server's bundle back to its source."""

import base64
import itertools
import json
import os
import re
from typing import Any, Iterator, List, NamedTuple, Optional, Tuple
from urllib.parse import unquote

from reticle.model.server import Frame

MAX_BYTES = 64 * 2**20
_DIGITS = {
    digit: value for value, digit in enumerate("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/")
}
_LINK = b"//# sourceMappingURL="


class Segment(NamedTuple):
    """Lines and columns count from 0."""

    line: int
    column: int
    source: Optional[int]
    source_line: int
    source_column: int


def original_of(frame: Frame, project: str) -> Optional[Frame]:
    """`frame.file` is a real path. None if it has no map in the project, or the map says nothing of the place."""
    try:
        link = _read(frame.file).rpartition(b"\n" + _LINK)
        target = link[2].strip().decode() if link[1] else f"{os.path.basename(frame.file)}.map"
        path = os.path.realpath(os.path.join(os.path.dirname(frame.file), unquote(target[:1000])))
        if target.startswith("data:"):
            path, text = frame.file, base64.b64decode(target.partition(",")[2])
        else:
            text = _read(path) if path.startswith(os.path.join(project, "")) else b""
        found = _look_up(json.loads(text), frame.line - 1, frame.column - 1)
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None
    is_relative = found and not re.match(r"[\w-]+:|/", found.file)
    return found._replace(file=os.path.join(os.path.dirname(path), found.file)) if found and is_relative else found


def _read(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read(MAX_BYTES)


def parts_of(source_map: Any) -> Iterator[Tuple[Any, int, int]]:
    """The map itself or, if it is in sections, each of those, with the line and column at which it starts."""
    for section in source_map.get("sections", [{"map": source_map, "offset": {"line": 0, "column": 0}}]):
        yield section["map"], section["offset"]["line"], section["offset"]["column"]


def segments_of(source_map: Any) -> Iterator[Segment]:
    source = source_line = source_column = 0
    for line, segments in enumerate(source_map["mappings"].split(";")):
        column = 0
        for step, *more in map(_numbers_in, filter(None, segments.split(","))):
            column += step
            if more:
                source, source_line, source_column = source + more[0], source_line + more[1], source_column + more[2]
            yield Segment(line, column, source if more else None, source_line, source_column)


def source_at(source_map: Any, index: int) -> str:
    parts: List[str] = [source_map.get("sourceRoot") or "", source_map["sources"][index]]
    return "/".join(part.rstrip("/") for part in parts if part)


def _look_up(whole_map: Any, line: int, column: int) -> Optional[Frame]:
    source_map, top, left = [part for part in parts_of(whole_map) if part[1:] <= (line, column)][-1]
    line, column = line - top, column - left * (top == line)
    up_to_it = itertools.takewhile(lambda each: each.line <= line, segments_of(source_map))
    on_it = [each for each in up_to_it if each.line == line]
    found = ([each for each in on_it if each.column <= column] or on_it[:1])[-1]
    return None if found.source is None else Frame(source_at(source_map, found.source), found.source_line + 1)


def _numbers_in(segment: str) -> Iterator[int]:
    """Base64 VLQ: five bits to a digit, the lowest first, with the sign in the very lowest."""
    number = shift = 0
    for digit in segment:
        number |= (_DIGITS[digit] & 31) << shift
        shift += 5
        if _DIGITS[digit] < 32:
            yield -(number >> 1) if number & 1 else number >> 1
            number = shift = 0
