"""sqlite3, and so aiosqlite. Its classes are written in C, so subclasses with the same names take their place."""

import contextlib
import functools
import weakref
from typing import Any, Dict, Optional, Tuple

from .. import context
from ..hooks import Observation, guarded, hide_own_frame, lookalike, observe
from ..link import Record
from ..units import Unit
from . import reads, statements

_FACTORY_POSITION = 5  # Among the arguments of `connect`.
_WRITES = {"insert", "update", "delete", "replace", "with"}


class _Connection(statements.Connection):
    def __init__(self) -> None:
        super().__init__("sqlite3")
        self.returning: Optional[_Returning] = None
        self.settles_in: Optional[Unit] = None  # The unit whose end sends a record that still waits.

    def settle(self, native: Any) -> None:
        if self.returning is not None:
            self.returning.send(native)


class _Returning:
    """A write with RETURNING. SQLite counts its rows only when they have been fetched, so its record waits."""

    def __init__(self, connection: _Connection, unit: Optional[Unit], record: Record, cursor: Any, total: int) -> None:
        self._connection = connection
        self._unit = unit
        self._record = {**record, "frames": context.own_frames()}
        self._total_before = total
        self.cursor = weakref.ref(cursor)

    def has_counted(self, native: Any) -> bool:
        return bool(native.total_changes != self._total_before)

    def send(self, native: Any, is_finished: bool = False) -> None:
        if self._connection.returning is not self:
            return
        self._connection.returning = None
        with contextlib.suppress(_module.Error):  # It is closed, or belongs to another thread.
            count = 0 if native is None else native.total_changes - self._total_before
            if count > 1:  # The total takes in the rows that triggers changed.
                count = _native_cursor(native).execute("SELECT changes()").fetchone()[0]
            if count or (native is not None and (is_finished or self.cursor() is None)):
                self._record["rows"] = count
        self._connection.send(self._unit, self._record)


_connections: Dict[int, _Connection] = {}  # By id, as sqlite3's own take no weak reference.
_module: Any = None
_native_cursor: Any = None


def patch(module: Any) -> None:
    global _module, _native_cursor
    _module, _native_cursor = module, module.Cursor
    native_connection = module.Connection
    module.Cursor, module.Connection = lookalike(module.Cursor), lookalike(module.Connection)
    _patch_cursors(module.Connection, native_connection, module.Cursor)
    reads.observe_execute(module.Cursor, _on_execute, _read_state)
    observe(module.Cursor, "executemany", _on_many)
    observe(module.Cursor, "executescript", _on_script)
    for name in ("fetchone", "fetchall", "close"):
        setattr(module.Cursor, name, _settling(getattr(_native_cursor, name), name))
    _patch_transactions(module.Connection, native_connection)
    observe(module, "connect", functools.partial(_on_connect, module.Connection))


def _patch_cursors(connection_class: Any, native_class: Any, cursor_class: Any) -> None:
    """Have a connection make cursors of the traced class."""

    def cursor(self: Any, *args: Any, **kwargs: Any) -> Any:
        return native_class.cursor(self, *args, **kwargs) if args or kwargs else native_class.cursor(self, cursor_class)

    def shortcut(name: str) -> Any:
        @functools.wraps(getattr(native_class, name))
        def method(self: Any, *args: Any, **kwargs: Any) -> Any:
            try:
                return getattr(native_class.cursor(self, cursor_class), name)(*args, **kwargs)
            except BaseException as error:
                hide_own_frame(error)
                raise

        return method

    connection_class.cursor = functools.wraps(native_class.cursor)(cursor)
    with contextlib.closing(connection_class(":memory:")) as trial:
        asks_for_cursor = type(trial.execute("")) is cursor_class  # Newer Pythons make theirs directly.
    if not asks_for_cursor:
        for name in ("execute", "executemany", "executescript"):
            setattr(connection_class, name, shortcut(name))


def _patch_transactions(connection_class: Any, native_class: Any) -> None:
    def finalize(self: Any, collect: Any = _on_collected) -> None:
        collect(self)
        if hasattr(native_class, "__del__"):
            native_class.__del__(self)

    def on_exit(native: Any, kind: Any, *_rest: Any) -> Observation:
        return _on_ending("commit" if kind is None else "rollback", native)

    observe(connection_class, "commit", functools.partial(_on_ending, "commit"))
    observe(connection_class, "rollback", functools.partial(_on_ending, "rollback"))
    observe(connection_class, "__exit__", on_exit)
    observe(connection_class, "close", _on_close)
    observe(connection_class, "__setattr__", _on_set)
    connection_class.__del__ = finalize


def _connection_of(native: Any) -> _Connection:
    connection = _connections.get(id(native))
    if connection is None:
        connection = _connections[id(native)] = _Connection()
    elif connection.returning is not None:
        connection.settle(native)
    return connection


def _in_transaction(native: Any) -> bool:
    try:
        return bool(native.in_transaction)
    except _module.Error:  # It is closed.
        return False


def _total_changes(native: Any) -> int:
    try:
        return int(native.total_changes)
    except _module.Error:
        return 0


def _on_connect(connection_class: Any, *args: Any, **kwargs: Any) -> Observation:
    if len(args) <= _FACTORY_POSITION:
        kwargs.setdefault("factory", connection_class)
    native, error = yield args, kwargs
    if error is None:
        _connection_of(native)


def _read_state(cursor: Any) -> Tuple[_Connection, bool]:
    native = cursor.connection
    return _connections.get(id(native)) or _connection_of(native), native.in_transaction


def _on_execute(cursor: Any, sql: Any, parameters: Any = None) -> Observation:
    native = cursor.connection
    sql = statements.text_of(sql)
    word = statements.first_word(sql)
    # A read may come between a write and the fetching of its rows, as it does when Django logs queries.
    connection = (_connections.get(id(native)) if word == "select" else None) or _connection_of(native)
    is_write = word in _WRITES
    total = _total_changes(native) if is_write else 0
    _, error = yield None
    rows, is_open = statements.one_row(parameters), _in_transaction(native)
    if error is not None or not is_write:
        connection.ran(sql, rows, None, is_open, error, aborts=connection.is_open and not is_open)
    elif cursor.description is None:
        # sqlite3 counts no rows for a statement that starts with WITH.
        count = cursor.rowcount if cursor.rowcount >= 0 else _total_changes(native) - total
        connection.ran(sql, rows, count, is_open)
    else:
        _await_count(connection, cursor, sql, rows, total)


def _await_count(connection: _Connection, cursor: Any, sql: str, rows: Any, total: int) -> None:
    unit = context.current_unit()
    record = connection.describe(unit, sql, rows, None, _in_transaction(cursor.connection))
    if record is not None:
        connection.returning = _Returning(connection, unit, record, cursor, total)
        if unit is not None and connection.settles_in is not unit:
            connection.settles_in = unit
            unit.at_end(lambda: connection.settle(None))


def _settling(native_method: Any, name: str) -> Any:
    """Return a cursor's method that also sends the record of a write with RETURNING, once that can be counted."""

    @functools.wraps(native_method)
    def method(self: Any) -> Any:
        try:
            result = native_method(self)
        except BaseException as error:
            hide_own_frame(error)
            raise
        connection = _connections.get(id(self.connection))
        if connection is not None and connection.returning is not None:
            _after_fetch(connection.returning, self, is_finished=name != "fetchone" or result is None)
        return result

    return method


@guarded
def _after_fetch(returning: _Returning, cursor: Any, is_finished: bool) -> None:
    native = cursor.connection
    if returning.cursor() is cursor and (is_finished or returning.has_counted(native)):
        returning.send(native, is_finished)


def _on_many(cursor: Any, sql: Any, parameters: Any) -> Observation:
    connection, rows = _connection_of(cursor.connection), statements.ManyRows(parameters)
    _, error = yield (cursor, sql, rows.iterable), {}
    is_open = _in_transaction(cursor.connection)
    aborts = connection.is_open and not is_open
    connection.ran(statements.text_of(sql), rows.first, cursor.rowcount, is_open, error, aborts)


def _on_script(cursor: Any, sql: Any) -> Observation:
    native = cursor.connection
    connection = _connection_of(native)
    if _in_transaction(native) and not isinstance(getattr(native, "autocommit", None), bool):
        connection.ended("commit")  # sqlite3 does so before a script.
    _, error = yield None
    connection.ran(statements.text_of(sql), [], None, _in_transaction(native), error)


def _on_ending(kind: str, native: Any) -> Observation:
    connection = _connection_of(native)
    if _in_transaction(native) and getattr(native, "autocommit", None) is not True:
        _, error = yield None
        if error is not None and _in_transaction(native):  # As when the file is locked. It may be tried again.
            connection.ran(kind.upper(), [], None, True, error)
        elif connection.is_open:  # An older Python's `__exit__` has called `commit`, which has reported it.
            connection.ended(kind, error)


def _on_set(native: Any, name: str, _value: Any) -> Observation:
    if name in ("isolation_level", "autocommit") and _in_transaction(native):
        yield None
        if not _in_transaction(native):
            _connection_of(native).ended("commit")


def _on_close(native: Any) -> Observation:
    connection = _connection_of(native)
    _, error = yield None
    if error is None:
        connection.closed()


@guarded
def _on_collected(native: Any) -> None:
    connection = _connections.pop(id(native), None)
    if connection is not None:
        connection.settle(native)
        connection.collected()
