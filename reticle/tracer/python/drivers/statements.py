"""Turns what a driver did into records, and sums them up when a unit has very many."""

import functools
import itertools
import re
import weakref
from typing import Any, Dict, Iterable, Iterator, List, Optional

from .. import context, frames, link, values
from ..hooks import guarded
from ..link import Record
from ..units import Unit

LONGEST_SQL = 10_000
MOST_LISTED = 1000
_MOST_SUMS = 200
_MOST_RECORDS = 5000
_READS = {"select", "show", "pragma", "explain", "describe", "set"}
_CONTROLS = {"begin", "start", "commit", "end", "rollback", "abort", "savepoint", "release"}
_FIRST_WORD = re.compile(r"(?:[\s(]|--.*|/\*(?:[^*]|\*(?!/))*\*/)*([A-Za-z]*)")

_ids = itertools.count(1)
_connections: Dict[int, "Connection"] = {}  # By the id of the driver's own object.


@functools.lru_cache(maxsize=512)
def first_word(sql: str) -> str:
    match = _FIRST_WORD.match(sql)
    return match.group(1).lower() if match else ""


def text_of(sql: Any) -> str:
    """Return enough of a statement to show whether it must be cut."""
    return sql if type(sql) is str and len(sql) <= LONGEST_SQL else values.text_of(sql, LONGEST_SQL + 1)


def one_row(parameters: Any) -> List[Any]:
    return [] if parameters is None or (type(parameters) in (tuple, list, dict) and not parameters) else [parameters]


class ManyRows:
    """The first rows of an `executemany`. Give the driver `iterable`, as a generator can be read only once."""

    def __init__(self, rows: Any) -> None:
        self.first: List[Any] = []
        self.iterable = rows
        if type(rows) in (list, tuple):
            self.first = list(rows[: values.MOST_ROWS + 1])
        elif hasattr(type(rows), "__next__"):
            self.iterable = self._noting(rows)

    def _noting(self, rows: Iterable[Any]) -> Iterator[Any]:
        for row in rows:
            if len(self.first) <= values.MOST_ROWS:
                self.first.append(row.copy() if type(row) in (list, dict) else row)
            yield row


class Connection:
    def __init__(self, driver: str) -> None:
        self.id = next(_ids)
        self.is_open = False  # Whether it has a transaction.
        self.reference: Any = None
        self._awaits_ending = False  # A statement has been sent that the transaction's end decides on.
        self._last_unit: Optional[Unit] = None
        link.add_database(driver)

    def ran(
        self,
        sql: str,
        rows: List[Any],
        count: Optional[int],
        is_open: bool,
        error: Optional[BaseException] = None,
        aborts: bool = False,
    ) -> None:
        """Report a statement. `rows` are its values, and `count` is the number of rows that it changed."""
        unit = context.current_unit()
        if unit is not None and unit.sums and error is None and self._add_to_sum(unit, sql, count, is_open):
            return
        record = self.describe(unit, sql, rows, count, is_open)
        if record is not None:
            if error is not None:
                record.update(error=values.describe(error), rows=None)
                if aborts:
                    record["aborts"] = True
            self.send(unit, record)

    def describe(
        self, unit: Optional[Unit], sql: str, rows: List[Any], count: Optional[int], is_open: bool
    ) -> Optional[Record]:
        """Return a statement's record, or None if it is not to be sent."""
        self.is_open = is_open
        word = first_word(sql)
        if unit is None and (word in _READS or not link.find_listeners()):
            return None
        record: Record = {"t": "sql", "at": link.now(), "connection": self.id, "sql": sql, "open": is_open}
        if len(sql) > LONGEST_SQL:
            record.update(sql=sql[:LONGEST_SQL], cut=True)
        if word != "select":
            record["rows"] = None if count is None or count < 0 else count
        if rows and (unit is None or unit.statements < MOST_LISTED):
            values.add_values(record, rows)
        return record

    def ended(self, kind: str, error: Optional[BaseException] = None, **more: Any) -> None:
        """Report the end of a transaction, by `commit` or `rollback`."""
        self.is_open = False
        unit = context.current_unit()
        if unit is not None or link.find_listeners():
            failure = {} if error is None else {"t": "rollback", "error": values.describe(error)}
            self.send(unit, {"t": kind, "at": link.now(), "connection": self.id, **failure, **more})

    def closed(self) -> None:
        if self.is_open:
            self.ended("rollback", closed=True)

    def collected(self) -> None:
        """Report the rollback of a connection that was garbage collected.

        The collector may run in any unit, so the loss goes to the one that used the connection last.
        """
        if self.is_open and self._awaits_ending and link.is_connected():
            record = {"t": "rollback", "at": link.now(), "connection": self.id, "closed": True, "frames": []}
            self.send(self._last_unit, record)

    def send(self, unit: Optional[Unit], record: Record) -> None:
        if self._last_unit is not unit:
            if self._last_unit is not None:
                self._send_sums(self._last_unit)
            self._last_unit = unit
        if unit is not None:
            unit.statements += 1
            if unit.statements > MOST_LISTED and not self._is_worth_a_record(unit, record):
                return
        self._awaits_ending = self.is_open
        if "frames" not in record:
            # Reading the stack is the larger part of a record's cost, and one line is enough to find a SELECT.
            record["frames"] = context.own_frames(frames.MOST_FRAMES if "rows" in record or record["t"] != "sql" else 1)
        if unit is None:
            link.add({**record, "id": None})
        else:
            unit.add(record)

    def _is_worth_a_record(self, unit: Unit, record: Record) -> bool:
        """Return whether a statement past the listed ones must be sent as it is. Else it is summed up or dropped."""
        is_control = record["t"] != "sql" or first_word(record.get("sql", "")) in _CONTROLS
        if not is_control and "error" not in record and unit.records < _MOST_RECORDS and not unit.has_ended:
            self._sum(unit, record)
            return False
        self._send_sums(unit)
        if unit.records < _MOST_RECORDS:
            return True
        unit.add_gap(f"only its first {_MOST_RECORDS:,} statements, commits and rollbacks were recorded")
        return is_control and self._awaits_ending and not self.is_open

    def _sum(self, unit: Unit, record: Record) -> None:
        text = record.get("sql") or f"{record['op']} {record['table']}"
        if self._add_to_sum(unit, text, record.get("rows"), record["open"]):
            return
        if len(unit.sums) < _MOST_SUMS:
            if not unit.sums:
                unit.at_end(functools.partial(_send_all_sums, unit))
            record.pop("values", None)
            unit.sums[self.id, text, record["open"]] = {"frames": context.own_frames(), **record, "times": 1}
            self._awaits_ending = self.is_open
        else:
            unit.add_gap(f"past {MOST_LISTED:,} statements, it ran more than {_MOST_SUMS} different ones")

    def _add_to_sum(self, unit: Unit, sql: str, count: Optional[int], is_open: bool) -> bool:
        """Return whether the unit has a sum of such statements, to which this one has then been added."""
        total = unit.sums.get((self.id, sql, is_open))
        if total is None:
            return False
        total["times"] += 1
        if total.get("rows") is not None:
            total["rows"] = None if count is None or count < 0 else total["rows"] + count
        return True

    def _send_sums(self, unit: Unit) -> None:
        for key in [key for key in list(unit.sums) if key[0] == self.id]:
            unit.add(unit.sums.pop(key))


def _send_all_sums(unit: Unit) -> None:
    for key in list(unit.sums):
        unit.add(unit.sums.pop(key))


def connection_of(native: object, driver: str) -> Connection:
    """Return what is known of a driver's connection, which must take weak references."""
    key = id(native)
    connection = _connections.get(key)
    if connection is None:
        connection = _connections[key] = Connection(driver)
        connection.reference = weakref.ref(native, guarded(lambda _: _connections.pop(key).collected()))
    return connection
