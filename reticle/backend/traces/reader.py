"""Turns the records of one traced process into units of work."""

import time
from collections import defaultdict
from typing import Any, DefaultDict, List, Optional

from reticle.backend.traces import records, sql
from reticle.backend.traces.transactions import Connection
from reticle.backend.traces.units import Process, Unit, Units
from reticle.model.event import cursor_at
from reticle.model.trace import (
    LOGGED,
    MAX_TEMPLATES,
    SELECT,
    SWALLOWED,
    UNCAUGHT,
    WRITE_OPS,
    Mail,
    Raised,
    ServiceCall,
    Statement,
)

_WORSE = {SWALLOWED: 0, LOGGED: 1, UNCAUGHT: 2}
_MAX_NAMES = 50


class Reader:
    def __init__(self, units: Units) -> None:
        self._units = units
        self._process = Process()
        self._connections: DefaultDict[Any, Connection] = defaultdict(Connection)
        self._running: List[Unit] = []
        units.processes.append(self._process)

    def take(self, report: records.Report) -> None:
        if isinstance(report, records.State):
            self._process.databases, self._process.gaps = report.databases, report.gaps
            return
        if isinstance(report, records.Begin):
            self._running.append(Unit(report, self._process))
            self._units.add(self._running[-1])
        unit = self._units.get(report.id)
        if isinstance(report, (records.Sql, records.Commit, records.Rollback)):
            self._take_from_database(report, unit)
        elif unit or report.id is None:
            self._take_work(report, unit)
        if unit:
            self._take_progress(report, unit)
            unit.changed = cursor_at(time.time())
            unit.on_change()

    def lose(self, why: str) -> None:
        """Mark what is running as not wholly seen."""
        for unit in self._running:
            unit.gap = unit.gap or why

    def close(self) -> None:
        """End the units and roll back the open transactions of a process that has gone."""
        now = cursor_at(time.time())
        self.lose("the server's process ended before its work did")
        for connection in self._connections.values():
            connection.roll_back(now, (), is_closed=True)
        for unit in self._running:
            unit.ended = unit.changed = now
            unit.on_change()
        self._units.processes.remove(self._process)

    def _take_from_database(self, report: Any, unit: Optional[Unit]) -> None:
        connection = self._connections[report.connection]
        if isinstance(report, records.Commit):
            connection.commit(report.cursor)
        elif isinstance(report, records.Rollback):
            connection.roll_back(report.cursor, report.places, report.error, report.closed)
        else:
            statements = _statements_in(report)
            for place, statement in enumerate(statements, 1):
                # Within a script, only its own words say whether a transaction is open.
                is_open = report.open if place == len(statements) else True
                connection.ran(statement, is_open, report.aborts)
                if statement.is_write or (unit and statement.op == SELECT):
                    if unit or report.id is None:
                        self._units.add_work(unit, statement)
                elif unit and statement.op == sql.UNCLEAR:
                    unit.gap = unit.gap or "it called a stored procedure, whose writes are not seen"
        if connection.is_idle:
            del self._connections[report.connection]

    def _take_work(self, report: records.Report, unit: Optional[Unit]) -> None:
        known = {"cursor": report.cursor, "ended": report.cursor, "frames": report.places, "error": report.error}
        if isinstance(report, records.Sent):
            values = [*report.to, report.subject, report.text]
            self._units.add_work(
                unit, Mail(to=report.to, subject=report.subject, text=report.text, values=values).replace(**known)
            )
        elif isinstance(report, records.Http) and unit:
            call = ServiceCall(method=report.method, url=report.url, status=report.status, values=[report.body])
            self._units.add_work(unit, call.replace(**known))
            unit.children += report.children
            is_passed_on = report.url.partition("?")[0].endswith(unit.begin.path.partition("?")[0] or "\0")
            if call.is_write and not report.children and (is_passed_on or not self._process.databases):
                unit.gap = unit.gap or "it passed the write on to a service that is not traced"
        elif isinstance(report, records.Thrown) and unit:
            self._take_exception(report, unit)

    def _take_exception(self, report: records.Thrown, unit: Unit) -> None:
        """Add an exception once, though it may be logged, thrown again and then end the request."""
        raised = unit.raised.get(report.key)
        if not isinstance(raised, Raised):
            error = f"{report.type}: {report.message}" if report.message else report.type
            raised = Raised(
                how=report.how, error=error, frames=report.places, cursor=report.cursor, ended=report.cursor
            )
            self._units.add_work(unit, raised)
            if report.key is not None:
                unit.raised[report.key] = raised
        elif _WORSE[report.how] > _WORSE[raised.how]:
            raised.how, raised.ended, raised.frames = report.how, report.cursor, raised.frames or report.places

    def _take_progress(self, report: records.Report, unit: Unit) -> None:
        if isinstance(report, records.Gap):
            unit.gap = unit.gap or report.why
        elif isinstance(report, records.Stored) and len(unit.stored) < _MAX_NAMES:
            unit.stored.append(report.what)
        elif isinstance(report, records.Rendered) and len(unit.templates) < MAX_TEMPLATES:
            unit.templates.append(report.file)
        elif isinstance(report, records.Answered):
            unit.waiting_for = report.waiting
        elif isinstance(report, records.End):
            unit.ended = unit.ended or report.cursor
            self._running = [running for running in self._running if running.ended is None]


def _statements_in(report: records.Sql) -> List[Statement]:
    known = {"cursor": report.cursor, "frames": report.places, "times": report.times, "error": report.error}
    known["lacks_values"] = report.values_cut or report.times > 1
    if report.op:  # It is not SQL.
        return [Statement(op=report.op, tables=[report.table], values=report.values, rows=report.rows).replace(**known)]
    script = sql.parse(report.sql)
    rows = report.rows if sum(parsed.op in WRITE_OPS for parsed in script) == 1 else None
    return [
        Statement(
            op=parsed.op,
            tables=parsed.tables,
            sql=report.sql,
            values=[row for row in map(parsed.bound, report.values or [None]) if row],
            rows=rows if rows is None or rows >= 0 else None,
        ).replace(**known)
        for parsed in script
        if parsed.op != SELECT or parsed.tables  # One that reads no table is a driver's own, and may repeat a secret.
    ]
