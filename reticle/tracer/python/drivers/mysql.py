"""PyMySQL and mysqlclient, which have the same classes and methods."""

import functools
import importlib
import re
from typing import Any, List, Optional

from .. import context
from ..hooks import Arguments, Observation, observe
from . import statements

_IN_TRANSACTION = 1  # A bit of the server's status.
_DEADLOCK = 1213  # The one error that rolls back the whole transaction.
_IMPLICIT_COMMITS = {"create", "alter", "drop", "truncate", "rename", "grant", "revoke", "lock"}


class _Driver:
    name = ""

    def patch(self, connection_class: Any, cursor_class: Any) -> None:
        observe(cursor_class, "execute", self._on_execute)
        observe(cursor_class, "executemany", self._on_many)
        observe(connection_class, "query", self._on_query)
        observe(connection_class, "__init__", self._on_connect)
        observe(connection_class, "begin", self._on_begin)
        observe(connection_class, "commit", functools.partial(self._on_ending, "commit"))
        observe(connection_class, "rollback", functools.partial(self._on_ending, "rollback"))
        observe(connection_class, "autocommit", self._on_autocommit)
        observe(connection_class, "close", self._on_close)

    def summary(self, native: Any) -> str:
        """Return the server's words on the last statement, such as `Rows matched: 1  Changed: 0`."""
        raise NotImplementedError

    def is_open_after(self, native: Any, sql: str, was_open: bool) -> bool:
        raise NotImplementedError

    def _connection_of(self, native: Any) -> statements.Connection:
        return statements.connection_of(native, self.name)

    def _on_connect(self, native: Any, *_args: Any, **_kwargs: Any) -> Observation:
        was_covered = context.is_covered.get()
        context.is_covered.set(True)
        _, error = yield None
        context.is_covered.set(was_covered)
        if error is None:
            self._connection_of(native)

    def _on_execute(self, cursor: Any, query: Any, args: Any = None) -> Observation:
        return self._statement(cursor.connection, query, statements.one_row(args), cursor)

    def _on_many(self, cursor: Any, query: Any, args: Any) -> Observation:
        rows = statements.ManyRows(args)
        if rows.iterable is not args or rows.first or not isinstance(args, (list, tuple)):
            call: Arguments = ((cursor, query, rows.iterable), {})
            yield from self._statement(cursor.connection, query, rows.first, cursor, call)

    def _on_query(self, native: Any, *args: Any, **kwargs: Any) -> Observation:
        return self._statement(native, args[0] if args else kwargs.get("sql") or kwargs["query"], [], None)

    def _on_begin(self, native: Any) -> Observation:
        if self._connection_of(native).is_open:
            self._connection_of(native).ended("commit")  # BEGIN does that.
        return self._statement(native, "BEGIN", [], None)

    def _statement(self, native: Any, query: Any, rows: List[Any], cursor: Any, call: Any = None) -> Observation:
        if native is None or context.is_covered.get():
            return
        context.is_covered.set(True)
        _, error = yield call
        context.is_covered.set(False)
        connection, sql = self._connection_of(native), statements.text_of(query)
        if error is None:
            count = self._count(native, sql, cursor, is_many=call is not None)
            connection.ran(sql, rows, count, self.is_open_after(native, sql, connection.is_open))
        else:
            aborts = not native.open or error.args[:1] == (_DEADLOCK,)
            is_open = not aborts and (connection.is_open or not native.get_autocommit())
            connection.ran(sql, rows, None, is_open, error, aborts)

    def _count(self, native: Any, sql: str, cursor: Any, is_many: bool) -> Optional[int]:
        """Return the rows that were matched. MySQL's own count leaves out a row that had the new values already."""
        count = cursor.rowcount if cursor is not None else None
        if statements.first_word(sql) != "update":
            return count
        if is_many:
            return count or None
        matched = re.search(r":\s*(\d+)", self.summary(native))
        return int(matched.group(1)) if matched else count

    def _on_ending(self, kind: str, native: Any) -> Observation:
        connection = self._connection_of(native)
        if connection.is_open:
            _, error = yield None
            connection.ended(kind, error)

    def _on_autocommit(self, native: Any, *_args: Any, **_kwargs: Any) -> Observation:
        if not context.is_covered.get() and self._connection_of(native).is_open and not native.get_autocommit():
            yield None
            if native.get_autocommit():
                self._connection_of(native).ended("commit")

    def _on_close(self, native: Any) -> Observation:
        yield None
        self._connection_of(native).closed()


class _PyMySQL(_Driver):
    name = "pymysql"

    def summary(self, native: Any) -> str:
        return statements.text_of(native._result.message or "")

    def is_open_after(self, native: Any, sql: str, was_open: bool) -> bool:
        if native._result is not None and native._result.field_count:  # The status is not read after rows.
            return was_open or not native.get_autocommit()
        return bool(native.server_status & _IN_TRANSACTION)


class _MySQLClient(_Driver):
    name = "mysqlclient"

    def summary(self, native: Any) -> str:
        return native.info() or ""

    def is_open_after(self, native: Any, sql: str, was_open: bool) -> bool:
        """Return whether a transaction is open, by MySQL's rules. mysqlclient does not show the server's status."""
        word, second = statements.first_word(sql), "".join(sql[:40].lower().split()[1:2])
        if word in ("begin", "start"):
            return True
        if word == "commit" or (word == "rollback" and second != "to"):
            return False
        if word in _IMPLICIT_COMMITS and second != "temporary":
            return False
        if word == "set":
            return was_open and not ("autocommit" in sql.lower() and native.get_autocommit())
        return was_open or not native.get_autocommit()


def patch_pymysql(module: Any) -> None:
    _PyMySQL().patch(module.Connection, module.Cursor)


def patch_mysqlclient(module: Any) -> None:
    _MySQLClient().patch(module.Connection, importlib.import_module("MySQLdb.cursors").BaseCursor)
