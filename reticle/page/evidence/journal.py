"""What a page did, across its page loads. The journal is bounded, and says what it has dropped."""

import time
from collections import OrderedDict, defaultdict, deque
from typing import DefaultDict, Deque, List, Optional, Tuple, Type, TypeVar

from reticle.model.event import CURSORS_PER_MS, ConsoleLine, Event, cursor_at
from reticle.model.evidence import Gap

_KEPT_OF_A_KIND = 600
_MAX_GAPS = 200
_E = TypeVar("_E", bound=Event)


class Cursors:
    """Rising numbers that follow the clock, so that a cursor from an earlier daemon can be recognised."""

    PER_MS = CURSORS_PER_MS

    def __init__(self) -> None:
        self._last = 0

    def next(self) -> int:
        self._last = max(self._last + 1, cursor_at(time.time()))
        return self._last


class Journal:
    def __init__(self) -> None:
        self.cursors = Cursors()
        self.watched_since = self.cursors.next()
        # Each kind and severity has a shelf of its own, so that chatter cannot push an error out.
        self._shelves: DefaultDict[Tuple[str, str], Deque[Event]] = defaultdict(deque)
        self._gaps: OrderedDict[Tuple[str, str, Optional[int]], int] = OrderedDict()

    def add(self, event: Event, action: Optional[int]) -> None:
        event.cursor, event.action = self.cursors.next(), action
        shelf = self._shelves[event.kind, event.severity]
        shelf.append(event)
        if len(shelf) > _KEPT_OF_A_KIND:
            oldest = shelf.popleft()
            self.note_gap(event.kind, event.severity, oldest.action, oldest.cursor)

    def take_back(self, rejection: str) -> None:
        shelf = self._shelves[ConsoleLine.kind, "uncaught"]
        for event in [line for line in shelf if isinstance(line, ConsoleLine) and line.rejection == rejection]:
            shelf.remove(event)

    def note_gap(self, kind: str, severity: str, action: Optional[int], cursor: Optional[int] = None) -> None:
        key = kind, severity, action
        self._gaps[key] = max(self._gaps.pop(key, 0), cursor or self.cursors.next())
        if len(self._gaps) > _MAX_GAPS:
            _, oldest = self._gaps.popitem(last=False)
            self._gaps["", "", None] = max(self._gaps.get(("", "", None), 0), oldest)

    def events(self, since: int) -> List[Event]:
        found = []
        for shelf in self._shelves.values():
            for event in reversed(shelf):
                if event.cursor <= since:
                    break
                found.append(event)
        return sorted(found, key=lambda event: event.cursor)

    def events_of(self, kind: Type[_E], since: int) -> List[_E]:
        return [event for event in self.events(since) if isinstance(event, kind)]

    def uncaught(self, since: int) -> List[ConsoleLine]:
        shelf = self._shelves[ConsoleLine.kind, "uncaught"]
        return [line for line in shelf if isinstance(line, ConsoleLine) and line.cursor > since]

    def gaps(self, since: int) -> List[Gap]:
        return [
            Gap(kind, severity, cursor, action)
            for (kind, severity, action), cursor in self._gaps.items()
            if cursor > since
        ]
