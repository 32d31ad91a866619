"""Ties what traced servers did to the page's own requests and messages.

A response names its units in a header. A socket's message is known by its checksum, and by when its socket opened.
"""

import re
from collections import OrderedDict
from typing import Any, Callable, Dict, List, Optional, Sequence, Set

from reticle.backend.traces.units import Unit, Units
from reticle.model.event import CURSORS_PER_MS, Message, Outgoing
from reticle.model.evidence import Work
from reticle.model.network.request import Request
from reticle.model.network.site import Site
from reticle.model.trace import ABANDONED, OPEN, Mail, Served, ServerWork, ServiceCall, Statement, Trace
from reticle.page.evidence.requests.tracked import TrackedRequest
from reticle.redact import Redactor, excerpt, is_secret_key
from reticle.traffic.payloads import payload_of
from reticle.traffic.text import folded
from reticle.verdict.facts import writes

_LAG_CURSORS = 500 * CURSORS_PER_MS  # The tracer and the wire may report this much later than the page.
_SAME_OPENING_SECONDS = 0.05
_MAX_TIED = 500
_FEWEST_CHARACTERS = 4  # Fewer could be in a background job's values by chance.
_PROTOCOL = re.compile(r"\d(?:probe)?|4[01].*|ping|pong|", re.DOTALL)  # A library's own, which no handler gets.
NOT_TRACED = "the server is not traced"


class PageTraces:
    def __init__(self, units: Units, redactor: Redactor, now: Callable[[], int], on_news: Callable[[], None]) -> None:
        self._units = units
        self._redactor = redactor
        self._now = now
        self._on_news = on_news
        self._tied: OrderedDict[Outgoing, List[Unit]] = OrderedDict()
        self._by_action: Dict[int, List[Outgoing]] = {}
        self._sockets: Dict[float, Any] = {}  # The server's connection for each of the page's sockets.
        self._strangers: Set[str] = set()  # Ids that no tracer has told of, such as a cached response's.
        self._has_met_a_tracer = False

    @property
    def is_on(self) -> bool:
        return self._has_met_a_tracer and bool(self._units.processes)

    @property
    def has_sockets(self) -> bool:
        return bool(self._sockets)

    def trace(
        self, sent: Sequence[Outgoing], site: Site, typed: Sequence[str] = (), action: Optional[int] = None
    ) -> Trace:
        """Return what the server did for these requests and messages. `typed` is what `action` may have sent."""
        carriers = [carrier for carrier in sent if _may_be_traced(carrier, site)]
        if not self._units.processes and not self._tied:
            return Trace(served=[Served(carrier, NOT_TRACED) for carrier in carriers])
        served: List[Served] = []
        carrier_of: Dict[Unit, Outgoing] = {}  # Two responses may name one unit, whose work was still done once.
        for carrier in carriers:
            units = self.units_of(carrier)
            served.append(self._served(carrier, units))
            for unit in units:
                carrier_of.setdefault(unit, carrier)
        work = [self._adopted(item, carrier, unit) for unit, carrier in carrier_of.items() for item in unit.work]
        work += self._in_the_background([carrier for carrier in carriers if carrier.action == action], typed)
        return Trace(self.is_on, served, sorted(work, key=lambda item: item.cursor))

    def pending(self, trace: Trace, action: Optional[int]) -> List[Work]:
        """Return what the server has yet to finish for an action, or to tell of."""
        pending = []
        for served in trace.served:
            carrier = served.carrier
            if carrier.action != action or not served.is_running or getattr(carrier, "repeat", False):
                continue
            running = [unit for unit in self.units_of(carrier) if unit.ended is None]
            if running:
                what = f"{running[0].waiting_for or 'work'} on the server, for {running[0].describe()},"
                pending.append(Work("server", excerpt(what)))
            else:
                pending.append(Work("linger", "word from the server's tracer"))
        return pending

    def carriers_of(self, action: int) -> List[Outgoing]:
        return list(self._by_action.get(action, ()))

    def has_changed_since(self, cursor: int, action: int) -> bool:
        """Return whether the server may have done more for an action."""
        units = [unit for carrier in self._by_action.get(action, ()) for unit in self._tied.get(carrier, ())]
        is_busy = bool(self._units.background) and (self._units.background[-1].ended or 0) > cursor
        return bool(units) and (is_busy or any(unit.changed > cursor for unit in units))

    def is_running(self) -> bool:
        """Return whether the server is still at work for any action."""
        return any(unit.ended is None for units in self._tied.values() for unit in units)

    def units_of(self, carrier: Outgoing) -> List[Unit]:
        units = self._tied.get(carrier) or []
        if isinstance(carrier, Message) and not units:
            units = self._unit_of_message(carrier)
        named = self._named_by(carrier) if isinstance(carrier, Request) else ()
        for unit_id in [*named, *(child for unit in units for child in unit.children)]:
            unit = self._units.get(unit_id)
            # A response from the cache names the unit of its first request.
            if unit and unit not in units and unit.begin.cursor >= (carrier.action or 0):
                units = [*units, unit]
        if units and len(units) != len(self._tied.get(carrier, ())):
            self._tie(carrier, units)
            return self.units_of(carrier)
        return units

    def _named_by(self, request: Request) -> Sequence[str]:
        """Return the ids of its units. Chromium may add one hop's headers to those of the hop before or after it."""
        if request.via != "document":  # Only a page load has a record for each hop.
            return request.trace_ids
        units = filter(None, map(self._units.get, request.trace_ids))
        return [unit.id for unit in units if unit.begin.method == request.method]

    def _tie(self, carrier: Outgoing, units: List[Unit]) -> None:
        if carrier not in self._tied and carrier.action is not None:
            self._by_action.setdefault(carrier.action, []).append(carrier)
        self._tied[carrier], self._has_met_a_tracer = units, True
        for unit in units:
            unit.is_claimed, unit.on_change = True, self._on_news
        if len(self._tied) > _MAX_TIED:
            self._by_action.pop(self._tied.popitem(last=False)[0].action or 0, None)

    def _unit_of_message(self, message: Message) -> List[Unit]:
        candidates = self._units.messages_since(message.action or message.cursor, message.digest or 0)
        if message.opened_at in self._sockets:
            return [unit for unit in candidates if unit.begin.connection == self._sockets[message.opened_at]][:1]
        # Two pages may send the same at once. Their sockets did not open at once.
        nearest = min(candidates, key=lambda unit: abs(unit.begin.opened_at - message.opened_at), default=None)
        if nearest is None:
            return []
        is_close = abs(nearest.begin.opened_at - message.opened_at) < _SAME_OPENING_SECONDS
        if not is_close and self._now() < message.cursor + _LAG_CURSORS:
            return []
        self._sockets[message.opened_at] = nearest.begin.connection
        return [nearest]

    def _served(self, carrier: Outgoing, units: List[Unit]) -> Served:
        heard_at = carrier.cursor if isinstance(carrier, Message) else carrier.ended
        is_recent = not heard_at or self._now() < heard_at + _LAG_CURSORS
        unheard = self._unheard(carrier, units)
        if not is_recent:
            self._strangers = unheard if len(self._strangers) > _MAX_TIED else self._strangers | unheard
        is_awaited = is_recent and (bool(unheard - self._strangers) or (not units and self._may_yet_be_told(carrier)))
        gaps = [gap for unit in units for gap in (unit.gap, *unit.process.gaps) if gap]
        if unheard or not units:
            gaps.append(NOT_TRACED)
        return Served(
            carrier,
            excerpt(gaps[0]) if gaps else "",
            is_running=is_awaited or any(unit.ended is None for unit in units),
            ended=max((unit.ended or 0 for unit in units), default=0),
            has_database=any(unit.process.databases for unit in units),
            stored=[what for unit in units for what in unit.stored],
        )

    def _unheard(self, carrier: Outgoing, units: List[Unit]) -> Set[str]:
        """Return the ids that its answer or its units name, and that no tracer has told of."""
        named = [*getattr(carrier, "trace_ids", ()), *(child for unit in units for child in unit.children)]
        return {unit_id for unit_id in named if not self._units.get(unit_id)} - {unit.id for unit in units}

    def _may_yet_be_told(self, carrier: Outgoing) -> bool:
        if isinstance(carrier, TrackedRequest):
            return self._has_met_a_tracer and carrier.awaits_headers
        return isinstance(carrier, Message) and self._has_met_a_tracer

    def _adopted(self, work: ServerWork, carrier: Outgoing, unit: Optional[Unit]) -> ServerWork:
        """Return the work as the carrier's, with its secrets learnt."""
        if work.carrier is None:
            work.carrier, work.action, work.payload = carrier, carrier.action, payload_of(work.values)
            self._redactor.notice(_where_secrets_are_met(work))
        if isinstance(work, Statement) and work.is_write and work.fate == OPEN and unit and unit.ended is not None:
            work.fate, work.ended = ABANDONED, unit.ended  # A later commit would still change this.
        return work

    def _in_the_background(self, carriers: Sequence[Outgoing], typed: Sequence[str]) -> List[ServerWork]:
        """Return the work outside any request that has what these sent, and so is theirs."""
        if not carriers:
            return []
        found = []
        for work in self._units.background:
            if work.carrier is None and work.cursor > (carriers[0].action or 0):
                work.payload = work.payload if work.payload.texts else payload_of(work.values)
                carried = [
                    text
                    for text in map(folded, typed)
                    if len(text) >= _FEWEST_CHARACTERS and writes.carries(work, text)
                ]
                carrier = next((sent for sent in carriers if any(writes.carries(sent, text) for text in carried)), None)
                if carrier:
                    self._adopted(work, carrier, None)
            if work.carrier in carriers:
                found.append(work)
        return found


def _where_secrets_are_met(work: ServerWork) -> List[Any]:
    """Return the parts of the work whose secrets are remembered. Of a row, that is only its secret columns."""
    if isinstance(work, Statement):
        rows = [row for row in work.values if isinstance(row, dict)]
        return [work.error, *({column: row[column] for column in row if is_secret_key(column)} for row in rows)]
    if isinstance(work, ServiceCall):
        return [work.error, work.url]
    return [work.error, work.subject] if isinstance(work, Mail) else [work.error]


def _may_be_traced(sent: Outgoing, site: Site) -> bool:
    if isinstance(sent, Message):
        is_apps = sent.direction == "out" and (sent.cut or not _PROTOCOL.fullmatch(sent.text))
        return is_apps and site.is_first_party(sent.url)
    return isinstance(sent, Request) and not (sent.is_resource or sent.mocked) and site.is_first_party(sent.url)
