import heapq
from collections import Counter
from typing import Any, List, Optional, Sequence

from reticle.base.record import key
from reticle.base.schema import brief, refuse
from reticle.model.event import Event
from reticle.model.evidence import Evidence
from reticle.model.trace import COMMITTED, OPEN, SELECT, WRITE_OPS, Statement
from reticle.model.verdict import NO, UNKNOWN, YES, Finding
from reticle.traffic.text import texts_in
from reticle.verdict.claims.bases import TracePredicate
from reticle.verdict.claims.logic import negated
from reticle.verdict.claims.values import amount, weigh_amount
from reticle.verdict.facts import server_work


class Db(TracePredicate):
    """[The app's server](server.md#claims) ran such statements. `rows` and `count` take `$lt` and its kin."""

    kind = "db"

    op: Optional[str] = key(default=None, choices=(*WRITE_OPS, SELECT))
    table: Optional[str] = key(default=None, may_be_blank=False)
    contains: Optional[str] = key(default=None, may_be_blank=False)
    rows: Any = key(default=None, parse=amount)
    count: Any = key(default=None, parse=amount)
    committed: Optional[bool] = None

    def validate(self, where: str) -> None:
        if self.op == SELECT and (self.rows is not None or self.committed is False):
            raise refuse(f'{where} is about a select, which changes no "rows" and is not "committed". Use "count".')
        if self.absent and (self.rows or self.count):
            raise refuse(f'{where} has both "absent" and an amount. Keep one.')

    @property
    def is_negative(self) -> bool:
        return self.absent or self.count == 0

    def expects_fault(self, fault: Event, affirmed: bool) -> bool:
        """Return whether it expects this lost or doubled write.

        A lost one is expected by `committed: false`, `rows: 0` or `absent`, and a doubled one by an amount.
        """
        if not isinstance(fault, Statement) or not self._is_about(fault):
            return False
        if fault.has_stored:
            return affirmed and (self.rows is not None or self.count is not None)
        if affirmed == self.is_negative:
            return self.committed is not False and bool(self.table or self.contains or self.op)
        return self.rows == 0 if fault.fate == COMMITTED else self.committed is False

    def check(self, evidence: Evidence) -> Finding:
        statements = [work for work in self.work_in(evidence) if isinstance(work, Statement)]
        about = [statement for statement in statements if self._is_about(statement)]
        fitting = [statement for statement in about if self._has_its_fate(statement)]
        doubt = self.why_unseen(evidence, reads_too=self.op in (None, SELECT)) or self._doubt(statements, fitting)
        if self.rows is None and self.count is None:
            found = self._presence(about, fitting, doubt)
        else:
            found = self._amounts(about, fitting, doubt)
        return negated(found) if self.absent else found

    def _presence(self, about: List[Statement], fitting: List[Statement], doubt: str) -> Finding:
        if fitting:
            return Finding(YES, server_work.describe(fitting[0]), certain=True, fresh=True, subjects=(fitting[0],))
        if doubt:
            return Finding(UNKNOWN, doubt)
        fact = server_work.describe(about[-1]) if about else f"no {self._what} ran"
        return Finding(NO, fact, by_absence=True, subjects=tuple(about[-1:]))

    def _amounts(self, about: List[Statement], fitting: List[Statement], doubt: str) -> Finding:
        count = sum(statement.times for statement in fitting)
        rows = sum(statement.rows or 0 for statement in fitting)
        asked = [(wanted, seen) for wanted, seen in ((self.count, count), (self.rows, rows)) if wanted is not None]
        findings = [weigh_amount(seen, wanted, may_grow=bool(doubt)) for wanted, seen in asked]
        fact, subjects = self._describe_amounts(count, rows), tuple(_heaviest(fitting) or about[-1:])
        wants_rows_of_nothing = self.rows is not None and not fitting and self.count != 0 and not doubt
        if False in findings or wants_rows_of_nothing:
            lost = f"; {server_work.describe(about[-1])}" if about and not fitting else ""
            return Finding(NO, f"{fact}, not {self._describe_wanted()}{lost}", by_absence=True, subjects=subjects)
        if None in findings:
            return Finding(UNKNOWN, doubt)
        return Finding(YES, fact, by_absence=True, fresh=True if count else None, subjects=subjects)

    def _describe_amounts(self, count: int, rows: int) -> str:
        ran = f"{self._what} ran {'once' if count == 1 else f'{count} times'}"
        return ran if self.rows is None else f"{ran} and changed {rows} {'row' if rows == 1 else 'rows'}"

    def _describe_wanted(self) -> str:
        return brief({name: value for name, value in (("rows", self.rows), ("count", self.count)) if value is not None})

    def _doubt(self, statements: Sequence[Statement], fitting: Sequence[Statement]) -> str:
        if self.rows is not None and any(statement.is_write and statement.rows is None for statement in fitting):
            return "the driver did not say how many rows a statement changed"
        cut = [
            statement
            for statement in statements
            if statement.lacks_values and self.replace(contains=None)._is_about(statement)
        ]
        return "its values were too many or too long to be kept whole" if self.contains and cut else ""

    def _is_about(self, statement: Statement) -> bool:
        tables = [table.lower() for table in statement.tables]
        if self.op not in (None, statement.op) or (self.table and self.table.lower().rpartition(".")[2] not in tables):
            return False
        return not self.contains or any(self.contains in text for text in _texts_of(statement.values))

    def _has_its_fate(self, statement: Statement) -> bool:
        if not statement.is_write:
            return self.committed is None or self.op == SELECT
        return statement.fate != OPEN and (statement.fate == COMMITTED) == (self.committed is not False)

    @property
    def _what(self) -> str:
        on_table = f" on {self.table}" if self.table else ""
        return (
            (self.op.upper() if self.op else "statement")
            + on_table
            + (f" with {brief(self.contains)}" if self.contains else "")
        )


def _heaviest(statements: Sequence[Statement]) -> List[Statement]:
    """Return the one that changed most rows, or else was repeated most, in a list that may be empty."""
    repeats = Counter(statement.sql for statement in statements[:200])
    return heapq.nlargest(1, statements, key=lambda statement: (statement.rows or 0, repeats[statement.sql]))


def _texts_of(values: Sequence[Any]) -> List[str]:
    rows = [row for row in values if isinstance(row, dict)]
    numbers = [str(value) for row in rows for value in row.values() if type(value) in (int, float)]
    return [*texts_in(list(values)), *numbers]
