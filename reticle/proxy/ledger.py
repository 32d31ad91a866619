"""The tool calls that wait for a daemon. No I/O: the caller says what happened, and when.

A call leaves the ledger exactly once. One that may have reached a daemon is handed out again only if it is read-only.
"""

import itertools
from typing import Container, Dict, Generic, List, Optional, TypeVar

Call = TypeVar("Call")

DEADLINE_SECONDS = 54.0
# A read that takes the daemon down each time must not do so for ever: others share it.
MAX_SENDS = 10
# More would only queue in the daemon, and be lost with it.
MAX_IN_FLIGHT = 256


class Entry(Generic[Call]):
    """`serial` is the call's id on the way to the daemon."""

    def __init__(self, serial: int, call: Call, read_only: bool, deadline: float) -> None:
        self.serial = serial
        self.call = call
        self.read_only = read_only
        self.deadline = deadline
        self.sends = 0


class Ledger(Generic[Call]):
    def __init__(self) -> None:
        self._serials = itertools.count(1)
        self._by_call: Dict[Call, Entry[Call]] = {}
        self._waiting: Dict[int, Entry[Call]] = {}  # Both are in the order of arrival.
        self._in_flight: Dict[int, Entry[Call]] = {}
        self._abandoned: List[int] = []

    def __len__(self) -> int:
        return len(self._by_call)

    def add(self, call: Call, read_only: bool, now: float) -> None:
        entry = Entry(next(self._serials), call, read_only, now + DEADLINE_SECONDS)
        self._by_call[call] = self._waiting[entry.serial] = entry

    def take_next(self) -> Optional[Entry[Call]]:
        """Return the next call to send, which from now on counts as sent."""
        if not self._waiting or len(self._in_flight) >= MAX_IN_FLIGHT:
            return None
        entry = self._waiting.pop(next(iter(self._waiting)))
        entry.sends += 1
        self._in_flight[entry.serial] = entry
        return entry

    def take_abandoned(self) -> List[int]:
        """Return the calls that the daemon should stop working on."""
        abandoned, self._abandoned = self._abandoned, []
        return abandoned

    def settle(self, serial: int) -> Optional[Call]:
        """Remove and return the call that a reply answers, unless that is no longer open."""
        entry = self._in_flight.pop(serial, None)
        return None if entry is None else self._by_call.pop(entry.call).call

    def cancel(self, call: Call) -> None:
        if call in self._by_call:
            self._drop([self._by_call[call]])

    def expire(self, now: float) -> List[Entry[Call]]:
        """Remove and return the calls whose time is up."""
        return self._drop([entry for entry in self._by_call.values() if entry.deadline <= now])

    def give_up_waiting(self) -> List[Entry[Call]]:
        """Remove and return the calls that wait for a daemon, when none can be had."""
        return self._drop(list(self._waiting.values()))

    def disconnect(self, started: Optional[Container[int]] = None) -> List[Entry[Call]]:
        """Remove and return the calls whose outcome is unknown now that the daemon is gone. The others wait.

        `started` is the daemon's list of the calls that it had begun. Without it, any may have begun.
        """
        lost = []
        for entry in self._in_flight.values():
            if started is not None and entry.serial not in started:
                entry.sends -= 1
            elif not entry.read_only or entry.sends >= MAX_SENDS:
                lost.append(entry)
        self._drop(lost)
        self._waiting = {**self._in_flight, **self._waiting}
        self._in_flight, self._abandoned = {}, []
        return lost

    def _drop(self, entries: List[Entry[Call]]) -> List[Entry[Call]]:
        for entry in entries:
            del self._by_call[entry.call]
            self._waiting.pop(entry.serial, None)
            if self._in_flight.pop(entry.serial, None) is not None:
                self._abandoned.append(entry.serial)
        return entries
