"""The daemon's reader of source maps. Lines and columns count from 0, as they do in a map."""

import base64
import itertools
import json
import os
import re
from typing import Any, Iterator, NamedTuple, Optional, Tuple
from urllib.parse import unquote

MAX_BYTES = 64 * 2**20
_BASE64 = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
_DIGITS = {digit: value for value, digit in enumerate(_BASE64)}
_LINK = b"\n//# sourceMappingURL="


class Section(NamedTuple):
    """A plain map, and the place in the generated code at which it starts."""

    map: Any
    line: int
    column: int


class Segment(NamedTuple):
    """A place in the generated code, and the place in a source that it came from."""

    line: int
    column: int
    source: Optional[int]
    source_line: int
    source_column: int


class Original(NamedTuple):
    file: str
    line: int


def original_of(script: str, line: int, column: int, project: str) -> Optional[Original]:
    """Return where a place in a script on disk came from. None if no map in the project says."""
    try:
        map_path, data = _map_of(script, project)
        found = _look_up(json.loads(data), line, column)
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None
    if found and not re.match(r"[\w-]+:|/", found.file):
        return found._replace(file=os.path.join(os.path.dirname(map_path), found.file))
    return found


def sections_of(source_map: Any) -> Iterator[Section]:
    """Yield the sections of an index map. A plain map is its own only section."""
    if "sections" not in source_map:
        yield Section(source_map, 0, 0)
        return
    for section in source_map["sections"]:
        yield Section(section["map"], section["offset"]["line"], section["offset"]["column"])


def segments_of(source_map: Any) -> Iterator[Segment]:
    source = source_line = source_column = 0
    for line, segments in enumerate(source_map["mappings"].split(";")):
        column = 0
        for step, *origin in map(_decode_vlq, filter(None, segments.split(","))):
            column += step
            if origin:
                source += origin[0]
                source_line += origin[1]
                source_column += origin[2]
            yield Segment(line, column, source if origin else None, source_line, source_column)


def source_at(source_map: Any, index: int) -> str:
    """Return the name of one of a map's sources, with the map's root before it."""
    parts = [source_map.get("sourceRoot"), source_map["sources"][index]]
    return "/".join(part.rstrip("/") for part in parts if part)


def _map_of(script: str, project: str) -> Tuple[str, bytes]:
    """Return the path and the content of a script's map. One outside the project is not read."""
    _, has_link, link = _read(script).rpartition(_LINK)
    target = link.strip().decode() if has_link else f"{os.path.basename(script)}.map"
    if target.startswith("data:"):
        return script, base64.b64decode(target.partition(",")[2])
    path = os.path.realpath(os.path.join(os.path.dirname(script), unquote(target[:1000])))
    if not path.startswith(os.path.join(project, "")):
        raise PermissionError(path)
    return path, _read(path)


def _read(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read(MAX_BYTES)


def _look_up(source_map: Any, line: int, column: int) -> Optional[Original]:
    section = [section for section in sections_of(source_map) if (section.line, section.column) <= (line, column)][-1]
    if line == section.line:
        column -= section.column
    line -= section.line
    up_to_the_line = itertools.takewhile(lambda segment: segment.line <= line, segments_of(section.map))
    on_the_line = [segment for segment in up_to_the_line if segment.line == line]
    before = [segment for segment in on_the_line if segment.column <= column]
    found = before[-1] if before else on_the_line[0]
    return None if found.source is None else Original(source_at(section.map, found.source), found.source_line)


def _decode_vlq(segment: str) -> Iterator[int]:
    """Yield the numbers in Base64 VLQ: five bits to a digit, the lowest first, with the sign in the very lowest."""
    number = shift = 0
    for digit in segment:
        number |= (_DIGITS[digit] & 31) << shift
        shift += 5
        if _DIGITS[digit] < 32:
            yield -(number >> 1) if number & 1 else number >> 1
            number = shift = 0
