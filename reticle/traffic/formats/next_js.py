"""Next's server actions, in React's wire format. It has a row for each value, and row 0 names the action's result."""

import json
import re
from typing import Any, Dict, Optional

from reticle.model.network.traffic import Answer
from reticle.traffic.formats import plain
from reticle.traffic.formats.received import Received
from reticle.traffic.text import at, decoded

_ROW_START = re.compile(rb"([0-9a-f]*):(?:[TAOoUSsLlGgMmV]([0-9a-f]{1,8}),)?")
# A plain reference, or one to a promise, a Map, a Set or an Error.
_REFERENCE = re.compile(r"\$[@QWZ]?([0-9a-f]+)")
_MAX_DEPTH = 20
_MAX_ITEMS = 50


def read(received: Received) -> Optional[Answer]:
    if not received.content_type.startswith("text/x-component") or received.is_cut:
        return None
    rows = _rows_in(received.text.encode("utf-8", "replace"))
    result = _resolved(at(decoded(rows.get("0", ""))[1], "a"), rows, 0)
    return plain.of_result(result, received.payload)


def _rows_in(data: bytes) -> Dict[str, str]:
    """Return each row's JSON by its id. A long text gives its length in bytes, and has no newline after it."""
    rows: Dict[str, str] = {}
    position = 0
    while True:
        start = _ROW_START.match(data, position)
        if not start:
            return rows
        if start.group(2):
            end = position = start.end() + int(start.group(2), 16)
        else:
            newline = data.find(b"\n", start.end())
            end = len(data) if newline < 0 else newline
            position = end + 1
        content = data[start.end() : end].decode("utf-8", "replace")
        if start.group(2):
            rows[start.group(1).decode()] = json.dumps(content)
        elif content[:1] == "E":
            rows[start.group(1).decode()] = f'{{"error":{content[1:]}}}'
        elif not content[:1].isupper():  # Other tagged rows are hints and debug information.
            rows[start.group(1).decode()] = content


def _resolved(value: Any, rows: Dict[str, str], depth: int) -> Any:
    """Return the value with its references followed. Each row is read once."""
    if depth > _MAX_DEPTH:
        return None
    if isinstance(value, list):
        return [_resolved(item, rows, depth + 1) for item in value[:_MAX_ITEMS]]
    if isinstance(value, dict):
        return {key: _resolved(item, rows, depth + 1) for key, item in list(value.items())[:_MAX_ITEMS]}
    if not isinstance(value, str) or not value.startswith("$"):
        return value
    if value.startswith("$$"):
        return value[1:]
    reference = _REFERENCE.fullmatch(value)
    if reference:
        target = _resolved(decoded(rows.pop(reference.group(1), ""))[1], rows, depth + 1)
        is_map = value.startswith("$Q") and isinstance(target, list)
        return {str(at(entry, 0)): at(entry, 1) for entry in target} if is_map else target
    return True if value == "$Z" else None  # An Error whose words production leaves out; or undefined, a date, ...
