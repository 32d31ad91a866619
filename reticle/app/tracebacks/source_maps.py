"""Takes a frame in a server's bundle back to its source."""

import base64
import json
import os
import re
from typing import Any, Iterator, List, Optional
from urllib.parse import unquote

from reticle.model.server import Frame

MAX_BYTES = 64 * 2**20
_DIGITS = {
    digit: value for value, digit in enumerate("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/")
}
_LINK = b"//# sourceMappingURL="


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


def _look_up(source_map: Any, line: int, column: int) -> Optional[Frame]:
    for section in reversed(source_map.get("sections", ())):
        top, left = section["offset"]["line"], section["offset"]["column"]
        if (top, left) <= (line, column):
            return _look_up(section["map"], line - top, column - left * (top == line))
    source = source_line = 0
    found = None
    for number, segments in enumerate(source_map["mappings"].split(";", line + 1)[: line + 1]):
        generated = 0
        for fields in map(list, map(_numbers_in, filter(None, segments.split(",")))):
            generated += fields[0]
            if len(fields) >= 4:
                source, source_line = source + fields[1], source_line + fields[2]
            if number == line and (generated <= column or found is None):
                found = Frame(_source_at(source_map, source), source_line + 1) if len(fields) >= 4 else None
    return found


def _source_at(source_map: Any, index: int) -> str:
    parts: List[str] = [source_map.get("sourceRoot") or "", source_map["sources"][index]]
    return "/".join(part.rstrip("/") for part in parts if part)


def _numbers_in(segment: str) -> Iterator[int]:
    """Base64 VLQ: five bits to a digit, the lowest first, with the sign in the very lowest."""
    number = shift = 0
    for digit in segment:
        number |= (_DIGITS[digit] & 31) << shift
        shift += 5
        if _DIGITS[digit] < 32:
            yield -(number >> 1) if number & 1 else number >> 1
            number = shift = 0
