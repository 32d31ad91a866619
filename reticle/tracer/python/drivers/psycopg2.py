"""psycopg2. Its classes are written in C, so subclasses with the same names take their place."""

import functools
from typing import Any, List, Optional, Tuple

from .. import context
from ..hooks import Observation, lookalike, observe
from . import reads, statements

_IN_TRANSACTION, _IN_ERROR = 2, 3  # libpq's statuses.


def patch(module: Any) -> None:
    cursor_class = module.cursor = lookalike(module.cursor)
    connection_class = module.connection = lookalike(module.connection)

    def on_connect(dsn: Any, connection_factory: Any = None, *args: Any, **kwargs: Any) -> Observation:
        native, error = yield (dsn, connection_factory or connection_class, *args), kwargs
        if error is None:
            _connection_of(native)

    def on_cursor(native: Any, name: Any = None, cursor_factory: Any = None, *args: Any, **kwargs: Any) -> Observation:
        yield (native, name, cursor_factory or native.cursor_factory or cursor_class, *args), kwargs

    observe(module, "_connect", on_connect)
    observe(connection_class, "cursor", on_cursor)
    for name in ("commit", "rollback"):  # Its context manager calls these by name.
        observe(connection_class, name, functools.partial(_on_ending, name))
    observe(connection_class, "reset", functools.partial(_on_ending, "rollback"))
    observe(connection_class, "set_isolation_level", functools.partial(_on_ending, "rollback"))
    observe(connection_class, "tpc_commit", functools.partial(_on_ending, "commit"))
    observe(connection_class, "close", _on_close)
    reads.observe_execute(cursor_class, _on_execute, _read_state)
    observe(cursor_class, "executemany", _on_many)
    observe(cursor_class, "callproc", _on_procedure)
    observe(cursor_class, "copy_expert", _on_copy_expert)
    observe(cursor_class, "copy_from", _on_copy_from)


def _connection_of(native: Any) -> statements.Connection:
    return statements.connection_of(native, "psycopg2")


def _status(native: Any) -> int:
    return 0 if native.closed else int(native.get_transaction_status())


def _report(cursor: Any, query: Any, rows: List[Any], error: Optional[BaseException]) -> None:
    native = cursor.connection
    connection, unit = _connection_of(native), context.current_unit()
    if native.async_:
        if unit is not None:
            unit.add_gap("it used psycopg2's asynchronous mode, in which a statement's outcome is not seen")
        return
    sql = statements.text_of(query if isinstance(query, (str, bytes)) else query.as_string(native))
    status = _status(native)
    # A write inside WITH reports the rows of the SELECT around it.
    is_counted = statements.first_word(sql) != "with" or not (cursor.statusmessage or "").startswith("SELECT")
    is_open = status in (_IN_TRANSACTION, _IN_ERROR)
    aborts = status == _IN_ERROR or (connection.is_open and not is_open)
    connection.ran(sql, rows, cursor.rowcount if is_counted else None, is_open, error, aborts)


def _read_state(cursor: Any) -> Tuple[statements.Connection, bool]:
    return _connection_of(cursor.connection), _status(cursor.connection) == _IN_TRANSACTION


def _on_execute(cursor: Any, query: Any, vars: Any = None) -> Observation:
    _, error = yield None
    _report(cursor, query, statements.one_row(vars), error)


def _on_many(cursor: Any, query: Any, vars_list: Any) -> Observation:
    rows = statements.ManyRows(vars_list)
    _, error = yield (cursor, query, rows.iterable), {}
    _report(cursor, query, rows.first, error)


def _on_procedure(cursor: Any, procname: str, parameters: Any = None) -> Observation:
    _, error = yield None
    _report(cursor, f"CALL {procname}()", statements.one_row(parameters), error)


def _on_copy_expert(cursor: Any, sql: Any, *_args: Any, **_kwargs: Any) -> Observation:
    _, error = yield None
    _report(cursor, sql, [], error)


def _on_copy_from(cursor: Any, file: Any, table: str, *_args: Any, **_kwargs: Any) -> Observation:
    _, error = yield None
    _report(cursor, f"COPY {table} FROM STDIN", [], error)


def _on_ending(kind: str, native: Any, *_args: Any) -> Observation:
    status = _status(native)
    if status in (_IN_TRANSACTION, _IN_ERROR):
        _, error = yield None
        if _status(native) != status:  # In autocommit mode, these do nothing to a transaction that BEGIN opened.
            _connection_of(native).ended("rollback" if status == _IN_ERROR else kind, error)


def _on_close(native: Any) -> Observation:
    yield None
    _connection_of(native).closed()
