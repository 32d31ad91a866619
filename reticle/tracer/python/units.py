"""A unit is one request or one socket message, with all the work that it starts. It ends with its last hold."""

import _thread
import itertools
from typing import Any, Callable, Dict, List, Optional, Set

from . import link
from .link import Record

_MOST_OF_A_KIND = {"gap": 10, "http": 200, "mail": 200, "raised": 100, "stored": 5, "template": 200}
_WOULD_BE_MISSED = {"http": "requests to other services", "mail": "mails"}

_numbers = itertools.count()
before_first_unit: List[Callable[[], None]] = []
after_each_unit: List[Callable[[], None]] = []


class Unit:
    def __init__(self, **begin: Any) -> None:
        while before_first_unit:
            before_first_unit.pop()()
        self.id = f"{link.process_id()}{next(_numbers):04x}"
        self.status: Optional[int] = None
        self.has_ended = False
        self.statements = 0  # With commits and rollbacks.
        self.records = 0
        self.sums: Dict[Any, Record] = {}
        self.before_end: List[Callable[[], None]] = []
        self._is_answered = False
        self._lock = _thread.RLock()
        self._holds: Dict[int, str] = {}
        self._idle_holds: Set[int] = set()
        self._seen: Dict[str, Set[object]] = {}
        link.add({"t": "begin", "id": self.id, "at": link.now(), **begin})

    @property
    def unit(self) -> "Unit":
        """Return itself, as a unit is its own `context.Scope`."""
        return self

    @property
    def server_timing(self) -> str:
        return f'reticle;desc="{self.id}"'

    @property
    def is_idle(self) -> bool:
        return len(self._idle_holds) == len(self._holds)

    def add(self, record: Record) -> None:
        record["id"] = self.id
        self.records += 1
        link.add(record, self._is_answered)

    def add_once(self, record: Record, key: object = None) -> None:
        """Add a record, unless one of its kind had the same key, or there have been too many."""
        kind = record["t"]
        seen = self._seen.setdefault(kind, set())
        if key in seen:
            return
        if len(seen) < _MOST_OF_A_KIND[kind]:
            seen.add(len(seen) if key is None else key)
            self.add(record)
        elif kind in _WOULD_BE_MISSED:
            self.add_gap(f"only its first {len(seen)} {_WOULD_BE_MISSED[kind]} were recorded")

    def add_gap(self, why: str) -> None:
        self.add_once({"t": "gap", "why": why}, why)

    def at_end(self, callback: Callable[[], None]) -> None:
        """Call this just before the unit ends, or now if it has."""
        with self._lock:
            if self.has_ended:
                callback()
            else:
                self.before_end.append(callback)

    def answer(self) -> None:
        """Say that the request or message has been dealt with, if work on it goes on."""
        if self._is_answered:
            return
        with self._lock:
            if self._holds and not self._is_answered:
                self._is_answered = True
                self._add_mark("answered", waiting=list(self._holds.values())[-1])

    def _add_mark(self, kind: str, **more: str) -> None:
        status = {} if self.status is None else {"status": self.status}
        self.add({"t": kind, "at": link.now(), **status, **more})

    def _release(self, hold: int) -> None:
        with self._lock:
            self._idle_holds.discard(hold)
            if self._holds.pop(hold, None) is None or self._holds or self.has_ended:
                return
            try:
                while self.before_end:
                    self.before_end.pop(0)()
                for callback in after_each_unit:
                    callback()
            finally:
                self.has_ended = self._is_answered = True
                self._add_mark("end")


class Hold:
    """Keeps a unit from ending until it is released, or collected along with the work that it stood for."""

    def __init__(self, unit: Unit, what: str) -> None:
        self.unit = unit
        self.is_held = not unit.has_ended
        if self.is_held:
            unit._holds[id(self)] = what

    def set_idle(self, is_idle: bool) -> None:
        if not self.is_held:
            return
        if is_idle:
            self.unit._idle_holds.add(id(self))
        else:
            self.unit._idle_holds.discard(id(self))

    def release(self, *_: object) -> None:
        if self.is_held:
            self.is_held = False
            try:
                if self.unit.id.startswith(link.process_id()):  # A forked child does not end its parent's units.
                    self.unit._release(id(self))
            except Exception:  # Python is shutting down, or the stack has run out.
                return

    __del__ = release


def report(unit: Optional[Unit], record: Record, key: object = None) -> None:
    """Add a record to a unit, or send it as work outside any."""
    if unit is not None:
        unit.add_once(record, key)
    elif link.find_listeners():
        link.add({**record, "id": None})
