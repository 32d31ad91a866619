"""Decodes the formats besides plain JSON in which frameworks answer a write."""

import re
from typing import Any, List

from reticle.verdict.values import decoded

_MAX_REFERENCES = 6
_CLOSING = ("finish", "finish-step", "done", "end", "complete", "close")


def server_action_result(text: str) -> Any:
    """React's wire format has a row for each value. Row 0 names, under "a", the row of the action's result."""
    value: Any = "$0"
    for step in range(_MAX_REFERENCES):
        reference = re.fullmatch(r"\$@?([0-9a-f]+)", value) if isinstance(value, str) else None
        if not reference:
            break
        row = re.search(rf'^{reference.group(1)}:([\[{{"].*)', text, re.MULTILINE)
        value = decoded(row.group(1))[1] if row else None
        value = value.get("a") if step == 0 and isinstance(value, dict) else value
    return value


def unflattened(table: Any, index: Any = 0, depth: int = 4) -> Any:
    """SvelteKit and React Router write a value as a flat list, in which objects and lists hold indexes."""
    if not isinstance(table, list) or type(index) is not int or not 0 <= index < len(table) or not depth:
        return None
    value = table[index]
    if isinstance(value, dict):
        pairs = list(value.items())[:12]
        names = [unflattened(table, int(key[1:]), 1) if re.fullmatch(r"_\d{1,9}", key) else key for key, _ in pairs]
        return {str(name): unflattened(table, each, depth - 1) for name, (_, each) in zip(names, pairs)}
    return [unflattened(table, each, depth - 1) for each in value[:3]] if isinstance(value, list) else value


def is_json_lines(text: str) -> bool:
    """By its first and last lines, as tRPC and others send them under the type of plain JSON."""
    first, _, rest = text.strip().partition("\n")
    last = rest.rpartition("\n")[2]
    return bool(last) and all(isinstance(decoded(line)[1], (dict, list)) for line in (first, last))


def records_in(text: str, last_lines: int = 0) -> List[Any]:
    """The records that say anything in an event stream or JSON lines: in all of it, or in its last lines."""
    lines = [line for line in text.splitlines() if line.strip() and not line.startswith((":", "id:", "retry:"))]
    records: List[Any] = []
    event = ""
    for line in lines[-last_lines:]:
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
    return [each for each in records if not (isinstance(each, dict) and each.get("type") in _CLOSING)]
