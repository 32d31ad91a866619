"""The requests and messages that traced servers have dealt with lately. They are kept in memory alone."""

from collections import OrderedDict, deque
from typing import Any, Callable, Deque, Dict, List, Optional, Sequence

from gevent.event import Event

from reticle.backend.traces import records
from reticle.model.trace import ServerWork

MAX_UNITS = 3000
MAX_WORK = 50_000
_MAX_BACKGROUND = 500
DROPPED = "its trace has been dropped, as the server has done much since"


class Process:
    """One of a server's processes."""

    def __init__(self) -> None:
        self.databases: Sequence[str] = ()
        self.gaps: Sequence[str] = ()


class Unit:
    """A request or a socket's message, with all that it started."""

    def __init__(self, begin: records.Begin, process: Process) -> None:
        self.id = str(begin.id)
        self.begin = begin
        self.process = process
        self.work: List[ServerWork] = []
        self.raised: Dict[Any, ServerWork] = {}  # By the tracer's key for each exception.
        self.stored: List[str] = []
        self.templates: List[str] = []
        self.children: List[str] = []  # The units that its calls began in other traced processes.
        self.gap = ""
        self.waiting_for = ""  # What goes on after it was answered.
        self.ended: Optional[int] = None
        self.changed = 0  # The cursor of its latest record.
        self.is_claimed = False  # Whether a page has taken it for one of its messages.
        self.on_change: Callable[[], None] = lambda: None

    def describe(self) -> str:
        return f"{self.begin.method} {self.begin.path}" if self.begin.digest is None else "a socket's message"


class Units:
    def __init__(self) -> None:
        self.processes: List[Process] = []
        self.background: Deque[ServerWork] = deque(maxlen=_MAX_BACKGROUND)  # Writes outside any unit.
        self.news = Event()
        self._by_id: OrderedDict[str, Unit] = OrderedDict()
        self._work = 0

    def get(self, unit_id: Optional[str]) -> Optional[Unit]:
        return self._by_id.get(unit_id or "")

    def messages_since(self, cursor: int, digest: int) -> List[Unit]:
        """Return the units that began with such a message, oldest first."""
        found = []
        for unit in reversed(self._by_id.values()):
            if unit.changed < cursor and unit.begin.cursor < cursor:
                break
            if unit.begin.digest == digest and unit.begin.cursor >= cursor and not unit.is_claimed:
                found.append(unit)
        return found[::-1]

    def add(self, unit: Unit) -> None:
        self._by_id[unit.id] = unit
        self._make_room()

    def add_work(self, unit: Optional[Unit], work: ServerWork) -> None:
        if unit is None:
            self.background.append(work)
            return
        work.unit = unit.id
        unit.work.append(work)
        self._work += 1
        self._make_room()

    def _make_room(self) -> None:
        while len(self._by_id) > MAX_UNITS or self._work > MAX_WORK:
            oldest = self._by_id.popitem(last=False)[1]
            self._work -= len(oldest.work)
            oldest.work, oldest.raised, oldest.gap = [], {}, DROPPED
            oldest.ended = oldest.ended or oldest.changed
