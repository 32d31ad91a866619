"""This process's log: JSON lines, capped in size, safe when several processes write to one file.

Logging never raises and never waits for another process. loguru loads with the first line, not with this module.
"""

import contextlib
import functools
import json
import os
import sys
from typing import TYPE_CHECKING, Any, Optional

from reticle.host.home import state_dir

if TYPE_CHECKING:
    import loguru

    from reticle.redact import Redactor

MAX_BYTES = 2**20
_MAX_FIELD_CHARACTERS = 8000

_name: Optional[str] = None


def write_to(role: str, port: int) -> None:
    """Send all later lines to `<role>-<port>.log`. Until this is called they are dropped."""
    global _name
    _name = _file_name(role, port)


def path_of(role: str, port: int) -> str:
    return os.path.join(state_dir(), _file_name(role, port))


def conceal(*secrets: Optional[str]) -> None:
    """Mask these values in all later lines: an exception's own message may quote one."""
    for secret in filter(None, secrets):
        redactor().learn(secret)


def event(name: str, **fields: Any) -> None:
    """Log that something happened. Fields that are strings are redacted."""
    _emit(name, fields, None)


def crash(where: str, error: Optional[BaseException] = None) -> None:
    """Log an exception, by default the one being handled, with its trace but no variable's value."""
    _emit("reticle_crash", {"where": where}, error or sys.exc_info()[1])


def _file_name(role: str, port: int) -> str:
    return f"{role}-{port}.log"


def _emit(name: str, fields: Any, error: Optional[BaseException]) -> None:
    if _name is not None:
        with contextlib.suppress(Exception):  # A full disk must not end the proxy.
            _logger().bind(fields=fields).opt(exception=error).log("ERROR" if error else "INFO", name)


@functools.lru_cache(maxsize=None)
def _logger() -> "loguru.Logger":
    from loguru import logger

    logger.remove()
    logger.add(_sink, format=lambda _: "{exception}", backtrace=False, diagnose=False, colorize=False, catch=False)
    return logger


def _sink(trace: "loguru.Message") -> None:
    record = trace.record
    line = {"ts": record["time"].isoformat(timespec="milliseconds"), "event": record["message"], "pid": os.getpid()}
    for key, value in record["extra"].get("fields", {}).items():
        line[key] = _masked(value)[:_MAX_FIELD_CHARACTERS] if isinstance(value, str) else value
    if trace:
        line["trace"] = _masked(trace)[-_MAX_FIELD_CHARACTERS:]
    _append(os.path.join(state_dir(), str(_name)), json.dumps(line, default=str).encode() + b"\n")


@functools.lru_cache(maxsize=None)
def redactor() -> "Redactor":
    """Return what masks this process's lines."""
    from reticle.redact import process_redactor

    return process_redactor()


def _masked(text: str) -> str:
    return redactor().text(text)


def _append(path: str, line: bytes) -> None:
    """Append a line, and rotate a full log.

    One write to a file opened for appending lands whole, so only rotation needs a lock.
    """
    with open(path, "ab", buffering=0) as file:
        file.write(line)
        full = file.tell() > MAX_BYTES
    if full:
        _rotate(path)


def _rotate(path: str) -> None:
    from filelock import FileLock

    # A lock that is held raises an OSError: its holder is rotating.
    with contextlib.suppress(OSError), FileLock(f"{path}.lock", timeout=0):
        if os.path.getsize(path) > MAX_BYTES:
            os.replace(path, f"{path}.1")
