"""Reads one line of a server's output: without its colours and its prefix, with its level and the request it names."""

import json
import re
from typing import Any, List, NamedTuple, Optional

from reticle.verdict import guesses

_ESCAPES = re.compile(
    r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)?|[ -/]*[0-~])?|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]"
)
_LEVEL_WORD = r"(?!(?i:info|error|warn|warning|debug|critical|fatal)\b)"
# Docker Compose's and foreman's, Turborepo's, and that of concurrently; then a container's time stamp.
_PREFIX = re.compile(
    rf"(?:(?:\d\d:\d\d:\d\d )?{_LEVEL_WORD}(?P<service>[A-Za-z][\w.-]{{0,60}}) +\| ?"
    r"|(?P<task>[@\w/.-]{1,60}:(?:dev|start|serve)): ?"
    rf"|\[{_LEVEL_WORD}(?!\d{{3}}\]|stacktrace)(?P<tag>[\w:@/.-]{{1,40}})\](?: |$))?"
    r"(?:\d{4}-\d\d-\d\dT[\d:]{8}\.\d{9}Z ?)?"
)
_LEVELS = {
    "error": r"\b(?:ERROR|ERR|CRITICAL|FATAL|SEVERE|EMERGENCY)\b|^(?:fail|crit): |\d[Z\]]? error: "
    r"|(?i:\[\s*error\s*\]|:error\]|level=(?:error|fatal)|^\s*(?:error|fatal)\b)"
    r"|^\s*\u2a2f|^Internal Server Error|Internal server error:|\bpanic(?::| serving| recovered)|PHP Fatal|^\[5\d\d\] ",
    "warn": r"\bWARN(?:ING)?\b|(?i:\[\s*warn(?:ing)?\s*\]|level=warn|^\s*warn(?:ing)?\b)"
    r"|^\s*\u26a0|\b[A-Z]\w*Warning: ",
    "debug": r"\bDEBUG\b|(?i:\[\s*debug\s*\]|level=debug)",
    "info": r"\b(?:INFO|NOTICE)\b|(?i:\[\s*info\s*\]|level=info)",
}
_LEVEL = re.compile("|".join(f"(?P<{level}>{words})" for level, words in _LEVELS.items()))
_METHOD = r"\b(?:GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS)"
_PATH = r"(?:https?://[^/\s]+)?(?P<path>/[^\s\"?]*)"
_ACCESS = re.compile(rf'{_METHOD} +{_PATH}\S*(?: HTTP/[\d.]+)?"? (?P<status>[1-5]\d\d)\b')
_NAMES_A_REQUEST = re.compile(rf'(?:Exception on |Internal Server Error: |{_METHOD}\]? +"?){_PATH}')
_START = 160  # A line's level and its request are named this near its start.
_NUMBERED_LEVELS = ((50, "ERROR"), (40, "WARNING"), (30, "INFO"), (0, "DEBUG"))  # pino's and bunyan's.
_TRACE_KEYS = (
    "stack",
    "stack_trace",
    "stacktrace",
    "traceback",
    "exc_info",
    "exception",
    "error.stack",
    "err",
    "error",
)


class Line(NamedTuple):
    whole: str
    service: str  # What its prefix says that it came from.
    body: str  # Without that prefix.
    level: Optional[str] = None
    path: Optional[str] = None
    status: Optional[int] = None
    is_record: bool = False  # A JSON log line, which is whole in itself.

    @property
    def may_be_error(self) -> bool:
        return self.level is None and self.status is None and guesses.may_be_logged_error(self.body[:_START])


def without_colours(text: str) -> str:
    """Return the text less its colour codes and all else that steers a terminal."""
    return _ESCAPES.sub("", text)


def read_line(text: str) -> Line:
    whole = without_colours(text).rstrip()
    prefix = _PREFIX.match(whole)
    assert prefix is not None
    service, body = next(filter(None, prefix.groups()), ""), whole[prefix.end() :]
    unfolded = _json_line_as_text(body) if body[:1] == "{" and body[-1:] == "}" else None
    body = unfolded or body
    start = body[:_START].partition("\n")[0]
    access = _ACCESS.search(start)
    request = access or _NAMES_A_REQUEST.search(start)
    status = int(access.group("status")) if access else None
    named = _LEVEL.search(start[: access.start()] if access else start)
    level = named.lastgroup if named else None
    if status and status >= 500:
        level = "error"
    whole = whole[: prefix.end()] + body
    return Line(whole, service, body, level, request.group("path") if request else None, status, bool(unfolded))


def _json_line_as_text(text: str) -> Optional[str]:
    """Return a JSON log line as text: its level, its request, its other fields, and below those its traceback."""
    try:
        record = json.loads(text)
    except (ValueError, RecursionError):
        return None
    level = next((record[key] for key in ("level", "levelname", "severity", "log.level") if key in record), "")
    if isinstance(level, int):
        level = next((name for least, name in _NUMBERED_LEVELS if level >= least), "")
    traces = _take_traces(record)
    request = record["req"] if isinstance(record.get("req"), dict) else record
    path = next((request[key] for key in ("url", "path") if isinstance(request.get(key), str)), None)
    head = [str(level).upper(), f"{request.get('method', 'GET')} {path}" if path else ""]
    head += [str(record.pop(key)) for key in ("msg", "message", "event") if key in record]
    head += [json.dumps(record, ensure_ascii=False)]
    return "\n".join([" ".join(filter(None, head)), *traces]) if level or traces else None


def _take_traces(record: Any, depth: int = 2) -> List[str]:
    traces = []
    for key in [key for key in _TRACE_KEYS if key in record]:
        if isinstance(record[key], str) and "\n" in record[key]:
            traces.append(record.pop(key))
        elif isinstance(record[key], dict) and depth:
            traces += _take_traces(record[key], depth - 1)
    return traces
