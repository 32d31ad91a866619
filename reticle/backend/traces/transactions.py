"""Follows one database connection, to say what became of each write on it."""

from typing import List, NamedTuple, Optional, Sequence, Tuple

from reticle.backend.traces import sql
from reticle.model.server import Frame
from reticle.model.trace import ABANDONED, COMMITTED, FAILED, ROLLED_BACK, Statement


class _Failure(NamedTuple):
    error: str
    frames: Sequence[Frame]
    aborts: bool  # The transaction can now only be rolled back.


class Connection:
    def __init__(self) -> None:
        self._open: List[Statement] = []
        self._savepoints: List[Tuple[str, int]] = []  # Each with the number of writes before it.
        self._failure: Optional[_Failure] = None

    @property
    def is_idle(self) -> bool:
        return not (self._open or self._savepoints or self._failure)

    def ran(self, statement: Statement, is_open: bool, aborts: bool = False) -> None:
        """Take a statement of any kind. `is_open` says whether a transaction is open after it."""
        at = statement.cursor
        if statement.error:
            statement.fate, statement.ended = FAILED, at
            if not (self._failure and self._failure.aborts):
                self._failure = _Failure(statement.error, statement.frames, aborts)
            if not is_open:
                self.roll_back(at, statement.frames)
            return
        if statement.op == sql.ROLLBACK:
            self.roll_back(at, statement.frames)
        elif statement.op in (sql.SAVEPOINT, sql.RELEASE, sql.ROLLBACK_TO):
            self._take_savepoint(statement)
        elif statement.is_write:
            self._open.append(statement)
        if statement.op == sql.COMMIT or not is_open:
            self.commit(at)

    def commit(self, at: int) -> None:
        if self._failure and self._failure.aborts:  # PostgreSQL takes the COMMIT, and rolls back.
            self.roll_back(at, ())
        for statement in self._open:
            statement.fate, statement.ended = COMMITTED, at
        self._end()

    def roll_back(self, at: int, frames: Sequence[Frame], error: str = "", is_closed: bool = False) -> None:
        """Undo the open writes.

        `error` is that of a commit that failed. A rollback that no line of the project asked for is a pool's.
        """
        if error:
            self._failure = _Failure(error, frames, aborts=True)
        is_deliberate = bool(frames) and not is_closed
        self._undo(self._open, at, frames if is_deliberate else ())
        self._end()

    def _take_savepoint(self, statement: Statement) -> None:
        names = [name for name, _ in self._savepoints]
        if statement.op == sql.SAVEPOINT:
            self._savepoints.append((statement.table, len(self._open)))
        elif statement.table in names:
            place = len(names) - 1 - names[::-1].index(statement.table)
            if statement.op == sql.RELEASE:
                del self._savepoints[place:]
                return
            kept = self._savepoints[place][1]
            self._undo(self._open[kept:], statement.cursor, statement.frames)
            del self._open[kept:], self._savepoints[place + 1 :]
            self._failure = None

    def _undo(self, statements: Sequence[Statement], at: int, frames: Sequence[Frame]) -> None:
        failure = self._failure
        for statement in statements:
            statement.fate, statement.ended = ROLLED_BACK if failure or frames else ABANDONED, at
            statement.undone_at = (failure and failure.frames) or frames
            statement.cause = failure.error if failure else ""

    def _end(self) -> None:
        self._open, self._savepoints, self._failure = [], [], None
