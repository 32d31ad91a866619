"""Finds the last crash in the logs of one port."""

import contextlib
import json
from pathlib import Path
from typing import Iterator, List

from reticle.base.schema import Json
from reticle.host import log

_TRACE_LINES = 24
_CRASHES = {
    "reticle_crash": "an uncaught exception",
    "reticle_mcp_daemon_lost": "the daemon went without a word, as when it is killed or runs out of memory",
    "reticle_mcp_daemon_frozen": "the daemon froze, and was replaced",
}


def describe_last(port: int) -> List[str]:
    """Return lines on the last exception and, if that came later, on the last loss of a daemon."""
    logs = [Path(f"{log.path_of(role, port)}{suffix}") for role in ("proxy", "daemon") for suffix in (".1", "")]
    crashes = sorted((crash for path in logs for crash in _crashes_in(path)), key=lambda crash: str(crash.get("ts")))
    traced = [crash for crash in crashes if crash["event"] == "reticle_crash"][-1:]
    shown = traced + [crash for crash in crashes[-1:] if crash not in traced]
    return [line for crash in shown for line in _describe(crash)]


def _crashes_in(path: Path) -> Iterator[Json]:
    with contextlib.suppress(OSError):
        for line in path.read_bytes().splitlines():
            with contextlib.suppress(ValueError, KeyError, TypeError):  # A full disk leaves half a line.
                entry = json.loads(line)
                if entry["event"] in _CRASHES:
                    yield {**entry, "log": path}


def _describe(crash: Json) -> List[str]:
    where = f" in {crash['where']}" if "where" in crash else ""
    trace = str(crash.get("trace", "")).strip().splitlines()[-_TRACE_LINES:]
    heading = f"Last crash, at {crash.get('ts')}: {_CRASHES[crash['event']]}{where} ({crash['log']})"
    return [heading, *(f"  {line}" for line in trace)]
