"""Event streams and JSON lines. A stream has failed if the last record that says anything is an error."""

import re
from typing import Any, List, Optional

from reticle.model.network.traffic import Answer
from reticle.traffic.formats import plain
from reticle.traffic.formats.received import Received
from reticle.traffic.text import at, decoded, texts_in

_TYPES = re.compile(r"event-stream|ndjson|jsonl|text/plain")
_CLOSING = ("finish", "finish-step", "done", "end", "complete", "close")
_LAST_LINES = 8  # An error may be followed by the records that close a stream.
_ERROR_STATUS = 400


def read(received: Received) -> Optional[Answer]:
    if received.is_json or received.is_cut or received.status >= _ERROR_STATUS:
        return None
    lines = [
        line for line in received.text.splitlines() if line.strip() and not line.startswith((":", "id:", "retry:"))
    ]
    if not (_TYPES.search(received.content_type) or _is_json_lines(lines)):
        return None
    last = _records_in(lines[-_LAST_LINES:])
    if not last or not _is_error(last[-1]):
        return Answer()
    earlier = texts_in([record for record in _records_in(lines) if not _is_error(record)])
    return plain.error(last[-1])._replace(before_error=" ".join(earlier))


def _is_json_lines(lines: List[str]) -> bool:
    """Return whether the first and the last line are JSON. Some streams are sent as application/json."""
    return len(lines) > 1 and all(isinstance(decoded(line)[1], (dict, list)) for line in (lines[0], lines[-1]))


def _records_in(lines: List[str]) -> List[Any]:
    records: List[Any] = []
    event = ""
    for line in lines:
        field, _, rest = line.partition(":")
        if field == "event":
            event = rest.strip()
            continue
        is_json, value = decoded(rest if field in ("data", "3") else line)
        if event == "error" or (field == "3" and isinstance(value, str)):  # The second is the Vercel AI SDK's.
            records.append({"error": (value if is_json else rest.strip()) or True})
        elif event not in _CLOSING and rest.strip() != "[DONE]" and field not in ("d", "e"):
            records.append(value)
        event = ""
    return [record for record in records if at(record, "type") not in _CLOSING]


def _is_error(record: Any) -> bool:
    return bool(at(record, "type") == "error" or at(record, "error"))
