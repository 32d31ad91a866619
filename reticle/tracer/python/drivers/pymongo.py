"""PyMongo, through its own monitoring of commands. A session's transaction stands for a connection's."""

from typing import Any, Dict, List, Optional, Tuple

from .. import context, link, values
from ..hooks import guarded
from . import statements

# Each command's operation, and the key of its documents.
_COMMANDS = {
    "insert": ("insert", "documents"),
    "update": ("update", "updates"),
    "delete": ("delete", "deletes"),
    "findAndModify": ("update", "update"),
    "find": ("select", "filter"),
    "aggregate": ("select", "pipeline"),
    "count": ("select", "query"),
    "distinct": ("select", "query"),
}
_ENDINGS = {"commitTransaction": "commit", "abortTransaction": "rollback"}
_MOST_TRANSACTIONS = 1000

_commands: Dict[Tuple[Any, int], Any] = {}  # Those under way.
_transactions: Dict[Any, statements.Connection] = {}  # By session.


def patch(monitoring: Any) -> None:
    class Listener(monitoring.CommandListener):  # type: ignore[misc]
        @guarded
        def started(self, event: Any) -> None:
            link.add_database("pymongo")
            _commands[event.connection_id, event.request_id] = event.command

        @guarded
        def succeeded(self, event: Any) -> None:
            failures = event.reply.get("writeErrors")
            _finish(event, event.reply, failures[0] if failures else None)

        @guarded
        def failed(self, event: Any) -> None:
            _finish(event, {}, event.failure)

    monitoring.register(Listener())


def _finish(event: Any, reply: Any, failure: Any) -> None:
    command, name = _commands.pop((event.connection_id, event.request_id)), event.command_name
    error = None if failure is None else f"OperationFailure: {failure.get('errmsg', '')}"[: values.LONGEST_TEXT]
    session = bytes(command["lsid"]["id"]) if command.get("autocommit") is False else None
    if name in _ENDINGS and session in _transactions:
        more = {} if error is None else {"t": "rollback", "error": error}
        _transactions.pop(session).ended(_ENDINGS[name], None, **more)
    elif name in _COMMANDS:
        _report(_connection_of(session), name, command, reply, error)
    unit = context.current_unit()
    stages = command.get("pipeline", ()) if name == "aggregate" else ()
    if unit is not None and (name == "bulkWrite" or any("$out" in stage or "$merge" in stage for stage in stages)):
        unit.add_gap(f"what MongoDB's {name} wrote is not seen")


def _connection_of(session: Optional[bytes]) -> statements.Connection:
    if session is None:
        return _outside_transactions()
    if session not in _transactions:
        if len(_transactions) >= _MOST_TRANSACTIONS:
            del _transactions[next(iter(_transactions))]
        _transactions[session] = statements.Connection("pymongo")
        _transactions[session].is_open = True
    return _transactions[session]


def _outside_transactions() -> statements.Connection:
    return statements.connection_of(statements, "pymongo")


def _report(connection: statements.Connection, name: str, command: Any, reply: Any, error: Optional[str]) -> None:
    operation, key = _COMMANDS[name]
    documents = _documents(name, command.get(key))
    if name == "findAndModify":
        reply = reply.get("lastErrorObject", {})
        operation = "delete" if command.get("remove") else operation
    inserted = len(reply["upserted"]) if name == "update" and "upserted" in reply else int("upserted" in reply)
    count = reply.get("n")
    if inserted and inserted == count:
        operation = "insert"
    if error is not None and count and not connection.is_open:  # A batch keeps what it wrote before it failed.
        _send(connection, operation, command[name], [], count, None)
    _send(connection, operation, command[name], documents, None if error else count, error)


def _send(
    connection: statements.Connection, operation: str, table: Any, rows: Any, count: Optional[int], error: Optional[str]
) -> None:
    unit = context.current_unit()
    record = connection.describe(unit, operation, rows, count, connection.is_open)
    if record is not None:
        del record["sql"]
        record.update(op=operation, table=str(table))
        if error is not None:
            record["error"] = error
            if connection.is_open:
                record["aborts"] = True
        connection.send(unit, record)


def _documents(name: str, given: Any) -> List[Any]:
    """Return a command's documents, with the fields of an update's operators and filter brought to the top."""
    if not given:
        return []
    documents = given[: values.MOST_ROWS + 1] if isinstance(given, list) else [given]
    if name in ("update", "delete"):
        return [{**_fields(change.get("q")), **_fields(change.get("u"))} for change in documents]
    return [_fields(document) for document in documents]


def _fields(document: Any) -> Any:
    if not isinstance(document, dict):
        return {} if document is None else {"value": document}
    fields = {}
    for key, value in dict.items(document):
        fields.update(value if key.startswith("$") and isinstance(value, dict) else {key: value})
    return fields
