"""asyncpg. Its transactions are plain statements."""

import functools
from typing import Any, List, Optional

from ..hooks import Observation, before, guarded, hide_own_frame, observe, observe_async
from . import statements

_WRITES = ("insert", "update", "delete", "merge")


def patch(module: Any) -> None:
    connection_class, statement_class = module.Connection, module.prepared_stmt.PreparedStatement
    _patch_queries(connection_class)
    observe(connection_class, "__init__", _on_connect)
    observe_async(connection_class, "execute", _on_script)
    observe_async(connection_class, "_executemany", _on_many)
    observe_async(connection_class, "prepare", _on_prepare)
    observe_async(connection_class, "copy_records_to_table", _on_copy)
    observe_async(connection_class, "copy_to_table", _on_copy)
    before(connection_class, "_cleanup", lambda native: _connection_of(native).closed())
    observe_async(statement_class, "_PreparedStatement__bind_execute", _on_prepared)
    for name in ("executemany", "fetchmany"):
        if hasattr(statement_class, name):
            observe_async(statement_class, name, _on_prepared_many)


def _connection_of(native: Any) -> statements.Connection:
    return statements.connection_of(native, "asyncpg")


@guarded
def _report(native: Any, query: str, rows: List[Any], status: Any, error: Optional[BaseException]) -> None:
    """Report a statement. `status` is the server's tag, such as `UPDATE 2`."""
    connection = _connection_of(native)
    words = statements.text_of(status or "").split()
    count = int(words[-1]) if words and words[-1].isdigit() and words[0] != "SELECT" else None
    is_open = not native.is_closed() and native.is_in_transaction()
    is_from_server = getattr(error, "severity", None) is not None
    aborts = connection.is_open and (is_from_server or not is_open)
    sql = "ROLLBACK" if words == ["ROLLBACK"] and statements.first_word(query) == "commit" else query
    connection.ran(statements.text_of(sql), rows, count, is_open, error, aborts)


def _patch_queries(connection_class: Any) -> None:
    """Watch the method under `fetch` and its kin, and ask it for the server's tag, which they do without."""
    original = connection_class._execute

    @functools.wraps(original)
    async def execute(self: Any, query: Any, args: Any, limit: int, timeout: Any, **options: Any) -> Any:
        if options.get("ignore_custom_codec") or type(query) is not str:  # asyncpg looks up a type.
            return await original(self, query, args, limit, timeout, **options)
        # A write runs to its end whatever the limit, and is counted only if all its rows are taken.
        is_write = statements.first_word(statements.text_of(query)) in _WRITES
        try:
            result = await original(
                self, query, args, 0 if is_write else limit, timeout, **{**options, "return_status": True}
            )
        except Exception as error:
            hide_own_frame(error)
            _report(self, query, statements.one_row(args), None, error)
            raise
        _report(self, query, statements.one_row(args), result[1], None)
        if options.get("return_status"):
            return result
        return result[0][:limit] if limit and result[0] else result[0]

    connection_class._execute = execute


def _on_connect(native: Any, *_args: Any, **_kwargs: Any) -> Observation:
    _connection_of(native)
    yield from ()


def _on_script(native: Any, query: str, *args: Any, **_options: Any) -> Observation:
    if not args:  # With any, it goes through `_execute`.
        status, error = yield None
        _report(native, query, [], status, error)


def _on_many(native: Any, query: str, args: Any, *more: Any, **options: Any) -> Observation:
    rows = statements.ManyRows(args)
    _, error = yield (native, query, rows.iterable, *more), options
    _report(native, query, rows.first, None, error)


def _on_prepare(native: Any, query: str, **_options: Any) -> Observation:
    _, error = yield None
    if error is not None:
        _report(native, query, [], None, error)


def _on_copy(native: Any, table_name: str, **_options: Any) -> Observation:
    status, error = yield None
    _report(native, f'COPY "{table_name}" FROM STDIN', [], status, error)


def _on_prepared(statement: Any, args: Any, *_more: Any) -> Observation:
    _, error = yield None
    _report(statement._connection, statement._query, statements.one_row(args), statement._last_status, error)


def _on_prepared_many(statement: Any, args: Any, **options: Any) -> Observation:
    rows = statements.ManyRows(args)
    _, error = yield (statement, rows.iterable), options
    _report(statement._connection, statement._query, rows.first, None, error)
