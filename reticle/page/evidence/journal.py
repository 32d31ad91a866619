"""What a page did, across its page loads. The journal is bounded, and says what it has dropped."""

import time
from collections import OrderedDict, defaultdict, deque
from typing import DefaultDict, Deque, List, Optional, Tuple

from reticle.schema import Json
from reticle.verdict.evidence import Event, Gap

_KEPT_OF_A_KIND = 600
_MAX_GAPS = 200
_ORIGIN = 1_735_689_600  # 2025, to keep cursors short.


class Cursors:
    """Rising numbers that follow the clock, so that a cursor from an earlier daemon is known for one."""

    PER_MS = 10

    def __init__(self) -> None:
        self._last = 0

    def next(self) -> int:
        self._last = max(self._last + 1, int((time.time() - _ORIGIN) * 1000 * self.PER_MS))
        return self._last


class Journal:
    def __init__(self) -> None:
        self.cursors = Cursors()
        self.born = self.cursors.next()
        # Each kind and level has a shelf of its own, so that chatter cannot push an error out.
        self._shelves: DefaultDict[Tuple[str, str], Deque[Event]] = defaultdict(deque)
        self._gaps: OrderedDict[Tuple[str, str, Optional[int]], int] = OrderedDict()

    def add(self, kind: str, action: Optional[int], fields: Json) -> Event:
        level = "uncaught" if fields.get("uncaught") else fields.get("level", "")
        shelf = self._shelves[kind, level]
        event = Event(kind, self.cursors.next(), action, fields)
        shelf.append(event)
        if len(shelf) > _KEPT_OF_A_KIND:
            oldest = shelf.popleft()
            self.note_gap(kind, level, oldest.action, oldest.cursor)
        return event

    def take_back(self, rejection: str) -> None:
        shelf = self._shelves["console", "uncaught"]
        for event in [each for each in shelf if each.fields.get("rejection") == rejection]:
            shelf.remove(event)

    def note_gap(self, kind: str, level: str, action: Optional[int], cursor: Optional[int] = None) -> None:
        key = kind, level, action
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

    def gaps(self, since: int) -> List[Gap]:
        return [
            Gap(kind, level, cursor, action) for (kind, level, action), cursor in self._gaps.items() if cursor > since
        ]
