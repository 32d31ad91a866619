"""psycopg 3, both blocking and async."""

import functools
from typing import Any, Generator, List, Optional, Tuple

from .. import context
from ..hooks import Observation, guarded, hide_own_frame, observe, observe_async
from . import reads, statements

_IN_TRANSACTION, _IN_ERROR = 2, 3  # libpq's statuses.


def patch(module: Any) -> None:
    for prefix, watch in (("", observe), ("Async", observe_async)):
        watch(getattr(module, f"{prefix}Cursor"), "executemany", _on_many)
        watch(getattr(module, f"{prefix}ServerCursor"), "execute", _on_execute)
        watch(getattr(module, f"{prefix}Copy"), "finish", _on_copy)
        watch(getattr(module, f"{prefix}Connection"), "close", _on_close)
        observe(getattr(module, f"{prefix}Cursor"), "stream", _on_stream)
    reads.observe_execute(module.Cursor, _on_execute, _read_state)
    observe_async(module.AsyncCursor, "execute", _on_execute)
    observe(module.BaseConnection, "__init__", _on_connect)
    _patch_commands(module.BaseConnection)


def _connection_of(native: Any) -> statements.Connection:
    return statements.connection_of(native, "psycopg")


def _text_of(query: Any, native: Any) -> str:
    if hasattr(query, "interpolations"):  # A template string.
        return statements.text_of("%s".join(query.strings))
    return statements.text_of(query if isinstance(query, (str, bytes)) else query.as_string(native))


def _report(cursor: Any, query: Any, rows: List[Any], error: Optional[BaseException]) -> None:
    native = cursor.connection
    connection, unit = _connection_of(native), context.current_unit()
    if getattr(native, "_pipeline", None) is not None:
        if unit is not None:
            unit.add_gap("it used psycopg's pipeline mode, in which a statement's outcome is not seen")
        return
    sql, status = _text_of(query, native), native.pgconn.transaction_status
    # A write inside WITH reports the rows of the SELECT around it.
    is_counted = statements.first_word(sql) != "with" or not (cursor.statusmessage or "").startswith("SELECT")
    is_open = status in (_IN_TRANSACTION, _IN_ERROR)
    aborts = status == _IN_ERROR or (connection.is_open and status != _IN_TRANSACTION)
    connection.ran(sql, rows, cursor.rowcount if is_counted else None, is_open, error, aborts)


def _read_state(cursor: Any) -> Tuple[statements.Connection, bool]:
    native = cursor.connection
    return statements.connection_of(native, "psycopg"), native.pgconn.transaction_status == _IN_TRANSACTION


def _on_connect(native: Any, *_args: Any, **_kwargs: Any) -> Observation:
    _connection_of(native)
    yield from ()


def _on_execute(cursor: Any, query: Any, params: Any = None, **_options: Any) -> Observation:
    _, error = yield None
    _report(cursor, query, statements.one_row(query.values if hasattr(query, "interpolations") else params), error)


def _on_many(cursor: Any, query: Any, params_seq: Any, **options: Any) -> Observation:
    rows = statements.ManyRows(params_seq)
    _, error = yield (cursor, query, rows.iterable), options
    _report(_AllResults(cursor) if options.get("returning") else cursor, query, rows.first, error)


class _AllResults:
    """A cursor whose row count is that of all its results. Its own is only that of the one selected."""

    def __init__(self, cursor: Any) -> None:
        self.connection = cursor.connection
        self.statusmessage = cursor.statusmessage
        self.rowcount = sum(result.command_tuples or 0 for result in cursor._results)


def _on_stream(cursor: Any, query: Any, params: Any = None, **_options: Any) -> Observation:
    native = cursor.connection
    is_open = not native.autocommit or native.pgconn.transaction_status == _IN_TRANSACTION
    _connection_of(native).ran(_text_of(query, native), statements.one_row(params), None, is_open)
    yield from ()


def _on_copy(copy: Any, exc: Optional[BaseException]) -> Observation:
    _, error = yield None
    _report(_AllResults(copy.cursor), copy.cursor._query.query, [], error or exc)


def _on_close(native: Any) -> Observation:
    yield None
    if native.closed:  # A pool may have taken it back instead.
        _connection_of(native).closed()


def _patch_commands(connection_class: Any) -> None:
    """Watch the generator through which `commit`, `rollback` and `transaction` all send their commands."""
    original = connection_class._exec_command

    @functools.wraps(original)
    def exec_command(self: Any, command: Any, *args: Any, **kwargs: Any) -> Generator[Any, Any, Any]:
        was_doomed = self.pgconn.transaction_status == _IN_ERROR
        try:
            result = yield from original(self, command, *args, **kwargs)
        except Exception as error:
            hide_own_frame(error)
            _after_command(self, command, was_doomed, error)
            raise
        _after_command(self, command, was_doomed, None)
        return result

    connection_class._exec_command = exec_command


@guarded
def _after_command(native: Any, command: Any, was_doomed: bool, error: Optional[BaseException]) -> None:
    sql, connection = _text_of(command, native), _connection_of(native)
    if sql in ("COMMIT", "ROLLBACK"):
        connection.ended("rollback" if was_doomed else sql.lower(), error)
    elif statements.first_word(sql) in ("savepoint", "release", "rollback", "commit", "prepare"):
        connection.ran(sql, [], None, native.pgconn.transaction_status in (_IN_TRANSACTION, _IN_ERROR), error)
