"""Faults that come after an action's reply, such as an autosave that fails two seconds on."""

import bisect
from collections import OrderedDict, defaultdict
from typing import Callable, Container, DefaultDict, List, NamedTuple, Optional, Sequence, Set

from reticle.model.event import Challenge, Event
from reticle.model.evidence import Evidence
from reticle.model.network.request import Request
from reticle.model.network.site import Site
from reticle.model.verdict import Fault
from reticle.page.evidence.journal import Journal
from reticle.page.evidence.requests.store import Requests
from reticle.page.evidence.requests.tracked import TrackedRequest
from reticle.page.evidence.traces import PageTraces
from reticle.traffic.routes import route_of
from reticle.verdict.facts import writes
from reticle.verdict.late import late_faults

_MAX_ACTIONS = 50


class LateFault(NamedTuple):
    action: int
    after: str  # What the action was.
    fault: Fault


class _Answered(NamedTuple):
    what: str
    at: int
    typed: Sequence[str]
    told: Set[str]


class LateFaults:
    def __init__(self, journal: Journal, requests: Requests, traces: PageTraces) -> None:
        self._traces = traces
        self._journal = journal
        self._requests = requests
        self._actions: OrderedDict[int, _Answered] = OrderedDict()
        self._starts: List[int] = []  # Of the latest actions and navigations.
        self.on_fault: Callable[[int, str, Optional[str]], None] = lambda _action, _because, _source: None

    def begin(self, action: int) -> None:
        self._starts = [*self._starts[-_MAX_ACTIONS:], action]

    def answered(self, action: int, what: str, at: int, typed: Sequence[str]) -> None:
        """Note that all that the action had done by the cursor `at` has been judged or listed."""
        self._actions[action] = _Answered(what, at, typed, set())
        if len(self._actions) > _MAX_ACTIONS:
            self._actions.popitem(last=False)

    def clear(self) -> None:
        self._actions.clear()

    def follows(self, request: Request) -> bool:
        """Return whether it is a call that one of the actions made."""
        return request.action in self._actions and not request.repeat and request.via in ("fetch", "xhr", "beacon")

    def take(
        self, site: Site, most: int, among: Optional[Container[int]] = None, is_peeking: bool = False
    ) -> List[LateFault]:
        """Return the first of those that have not been taken before. A fault that repeats is told once."""
        found: List[LateFault] = []
        for evidence in self._evidence_of_trouble(site):
            action = evidence.action or 0
            if among is not None and action not in among:
                continue
            answered = self._actions[action]
            faults = [fault for fault in late_faults(evidence) if fault.fact not in answered.told]
            # A request that waited at a login dialog fails when we close that.
            if faults and evidence.own(self._journal.events_of(Challenge, action)):
                continue
            for fault in faults:
                if len(found) < most and fault.fact not in answered.told:
                    if not is_peeking:
                        answered.told.add(fault.fact)
                    found.append(LateFault(action, answered.what, fault))
        return found

    def _evidence_of_trouble(self, site: Site) -> List[Evidence]:
        """Return the evidence of each action in whose work something has gone wrong."""
        since = next(iter(self._actions), None)
        if since is None:
            return []
        events: List[Event] = [*self._journal.uncaught(since), *self._requests.replies.refused_messages]
        made = [request for request in self._requests.exchanges_since(since) if request.is_write]
        on_server = [
            action for action, answered in self._actions.items() if self._traces.has_changed_since(answered.at, action)
        ]
        if not events and not on_server and all(writes.worked(write) or not write.ended for write in made):
            return []
        by_action = self._by_action(made, site)
        found = []
        for action, answered in self._actions.items():
            has_trouble = any(event.action == action for event in events) or not all(
                map(writes.worked, by_action[action])
            )
            if has_trouble or action in on_server:
                trace = self._traces.trace(self._traces.carriers_of(action), site, answered.typed, action)
                evidence = Evidence(site, action, action=action, reported_until=answered.at, typed=answered.typed)
                found.append(evidence._replace(events=events, requests=by_action[action], trace=trace))
        return found

    def _by_action(self, made: List[TrackedRequest], site: Site) -> DefaultDict[Optional[int], List[Request]]:
        """Return each action's writes. It gets one of the background's only if a write on that route went wrong."""
        by_action: DefaultDict[Optional[int], List[Request]] = defaultdict(list)
        troubled_routes = {route_of(write) for write in made if write.ended and not writes.worked(write)}
        for write in made:
            if not self._is_background(write):
                by_action[write.action].append(write)
            elif route_of(write) in troubled_routes:
                adopted = self._adopted(write, site)
                if adopted:
                    by_action[adopted.action].append(adopted)
        return by_action

    def _is_background(self, write: Request) -> bool:
        return write.repeat or write.action not in self._actions

    def _adopted(self, write: TrackedRequest, site: Site) -> Optional[Request]:
        """Return it as a write of the action before it, unless the background was already making it."""
        place = bisect.bisect(self._starts, write.cursor)
        action = self._starts[place - 1] if place else 0
        if action not in self._actions or not site.is_first_party(write.url):
            return None
        loads = [
            load.cursor for load in self._requests.since(0) if load.via == "document" and load.frame == write.frame
        ]
        for earlier in self._requests.since(max((cursor for cursor in loads if cursor < write.cursor), default=0)):
            is_habit = earlier.cursor < action and self._is_background(earlier)
            is_own_poll = earlier.action == write.action == action and earlier.cursor < write.cursor
            if (is_habit or is_own_poll) and earlier.method == write.method and route_of(earlier) == route_of(write):
                return None
        # The action's verdict did not count it, even if it had failed by then.
        ended = write.ended and max(write.ended, self._actions[action].at + 1)
        return write.replace(action=action, repeat=False, ended=ended)
