"""The fast path for a plain read that succeeds. Most statements are such reads, so they decide what tracing costs."""

import contextlib
import functools
import sys
from typing import Any, Callable, Tuple

from .. import context, frames, link, values
from ..hooks import Observer, guarded, hide_own_frame, observed, report_failure
from . import statements

_READS = ("select", "pragma")

# Given a cursor, returns its connection and whether that has a transaction.
StateReader = Callable[[Any], Tuple[statements.Connection, bool]]


def observe_execute(cursor_class: Any, observer: Observer, read_state: StateReader) -> None:
    """Watch a cursor's `execute`. For a read, the observer must need nothing from before the call."""
    original = cursor_class.execute
    watched = observed(original, observer)

    def replay(outcome: Any, *args: Any) -> None:
        observation = observer(*args)
        next(observation)
        with contextlib.suppress(StopIteration):
            observation.send(outcome)

    @functools.wraps(original)
    def execute(*args: Any, **kwargs: Any) -> Any:
        sql = args[1] if len(args) > 1 else None
        is_read = type(sql) is str and len(sql) <= statements.LONGEST_SQL and statements.first_word(sql) in _READS
        try:
            result = original(*args, **kwargs) if is_read else watched(*args, **kwargs)
        except BaseException as error:
            hide_own_frame(error)
            if is_read:
                guarded(replay)((None, error), *args)
            raise
        if is_read:
            try:
                if "params" in kwargs or "vars" in kwargs:
                    args = (*args, kwargs.get("params", kwargs.get("vars")))
                if not _report(read_state(args[0]), args[1], args[2] if len(args) > 2 else None):
                    replay((result, None), *args)
            except Exception as failure:
                report_failure(failure)
        return result

    cursor_class.execute = execute


def _report(state: Tuple[statements.Connection, bool], sql: str, row: Any) -> bool:
    """Add a read's record, and return whether that was all that it needs."""
    connection, is_open = state
    scope = context.scope.get()
    unit = None if scope is None else scope.unit
    if unit is None:
        connection.is_open = is_open
        return True
    if unit.statements >= statements.MOST_LISTED or not (row is None or values.is_plain(row)):
        return False
    frame: Any = sys._getframe(2)
    paths = frames.stack_paths
    while frame is not None and paths[frame.f_code.co_filename] == "":
        frame = frame.f_back
    path = None if frame is None else paths[frame.f_code.co_filename]
    if path is None:
        return False
    connection.is_open = is_open
    unit.statements += 1
    record = {"t": "sql", "at": link.now(), "connection": connection.id, "sql": sql, "open": is_open}
    record["frames"] = [(path, frame.f_lineno or 1, 1)]
    if row:
        record["values"] = [tuple(row)]  # A copy, as it is encoded only when it is sent.
    unit.add(record)
    return True
