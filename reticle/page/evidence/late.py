"""Faults in an action's own work that come after its reply, such as an autosave that fails two seconds on."""

from collections import OrderedDict
from typing import List, NamedTuple, Optional, Sequence, Set, Tuple, Union

from reticle.model.event import Challenge, ConsoleLine
from reticle.model.request import Request
from reticle.model.site import Site
from reticle.page.evidence.journal import Journal
from reticle.page.evidence.requests.store import Requests
from reticle.verdict.failures import is_failed_write
from reticle.verdict.rules import uncaught_error
from reticle.verdict.writes import purposes
from reticle.verdict.writes.refusals import refusal_of, was_retried

_MAX_ACTIONS = 50


class LateFault(NamedTuple):
    action: int
    after: str  # What the action was.
    fact: str
    event: Union[Request, ConsoleLine]


class _Answered(NamedTuple):
    what: str
    at: int
    told: Set[str]


class LateFaults:
    def __init__(self, journal: Journal, requests: Requests) -> None:
        self._journal = journal
        self._requests = requests
        self._actions: OrderedDict[int, _Answered] = OrderedDict()

    def answered(self, action: int, what: str, at: int) -> None:
        """All that the action had done by the cursor `at` has been judged or listed."""
        self._actions[action] = _Answered(what, at, set())
        if len(self._actions) > _MAX_ACTIONS:
            self._actions.popitem(last=False)

    def clear(self) -> None:
        self._actions.clear()

    def follows(self, request: Request) -> bool:
        """Whether it is a call that one of the actions made."""
        return request.action in self._actions and not request.repeat and request.via in ("fetch", "xhr", "beacon")

    def take(self, site: Site, most: int) -> List[LateFault]:
        """The first of those that have not been taken before. A fault that repeats is told once."""
        if not self._actions:
            return []
        since = next(iter(self._actions))
        writes = [each for each in self._requests.since(since) if each.is_write]
        found: List[Tuple[int, str, Union[Request, ConsoleLine]]] = [
            (each.action or 0, _fault_in(each, writes, site), each)
            for each in writes
            if self._is_late(each.action, each.ended) and not each.repeat
        ]
        found += [
            (line.action or 0, uncaught_error.describe(line), line)
            for line in self._journal.uncaught(since)
            if self._is_late(line.action, line.cursor) and uncaught_error.is_uncaught(line, site)
        ]
        # A request that waited at a login dialog fails when we close that.
        challenged = {each.action for each in self._journal.events_of(Challenge, since)} if found else set()
        faults: List[LateFault] = []
        for action, fact, event in found:
            answered = self._actions[action]
            if fact and action not in challenged and fact not in answered.told and len(faults) < most:
                answered.told.add(fact)
                faults.append(LateFault(action, answered.what, fact, event))
        return faults

    def _is_late(self, action: Optional[int], cursor: Optional[int]) -> bool:
        return action is not None and action in self._actions and (cursor or 0) > self._actions[action].at


def _fault_in(write: Request, writes: Sequence[Request], site: Site) -> str:
    refusal = refusal_of(write)
    if not (is_failed_write(write) or (refusal and (site.strict or not purposes.may_be_incidental(write)))):
        return ""
    if not site.is_first_party(write.url) or site.ignores(write) or was_retried(write, writes) is not False:
        return ""
    return refusal.describe(site) if refusal else site.describe(write)
