"""What predicates are built on. One is about what happened, or about how the page stands."""

from typing import ClassVar, Generic, List, Optional, Sequence, Set, TypeVar, Union

from reticle.base.record import key
from reticle.base.schema import brief, refuse
from reticle.model.event import ConsoleLine, Outgoing
from reticle.model.evidence import Evidence
from reticle.model.network.body import Body
from reticle.model.network.request import Request
from reticle.model.server import ServerLine
from reticle.model.steps.claim import Answers, Predicate
from reticle.model.trace import ServerWork
from reticle.model.verdict import NO, UNKNOWN, YES, Finding
from reticle.verdict.claims.logic import truth_of
from reticle.verdict.claims.search import search

HOW_TO_TRACE = (
    "the page's server is not traced; start a Python or Node one with `reticle run -- COMMAND`, or with --app"
)
LEVELS = ("error", "warn", "warning", "info", "log", "debug")
_R = TypeVar("_R")


class EventPredicate(Predicate):
    """About what happened. It is checked against the journal."""

    own_only: ClassVar[bool] = False  # Whether, after an action, it counts only that action's own work.

    def check(self, evidence: Evidence) -> Finding:
        raise NotImplementedError

    def weigh(self, evidence: Evidence, affirmed: bool = True) -> Finding:
        return _unless_unfinished(self.check(evidence), evidence)

    def dropped(self, kind: str, evidence: Evidence, level: Optional[str] = None) -> str:
        """Return why events that it would count may be missing, if they may be."""
        since = evidence.since if self.since is None else self.since
        if 0 < since < evidence.watched_since:
            return "the window began in a daemon or browser that is gone"
        own_only = self.own_only and evidence.acted and self.since is None
        for gap in evidence.gaps:
            counted = gap.action == evidence.action if own_only and gap.kind else gap.cursor > since
            lost_level = "error" if gap.severity == "uncaught" else gap.severity
            if counted and gap.kind in ("", kind) and lost_level in ("", level or lost_level):
                return gap.why or f"some {kind} events were dropped"
        return ""

    def doubt(self, kind: str, fits: Sequence[Optional[bool]], evidence: Evidence, level: Optional[str] = None) -> str:
        """Return why more events may fit than are known to. A fit is None if the event was cut."""
        return f"a {kind} event was too long to search whole" if None in fits else self.dropped(kind, evidence, level)


class TracePredicate(EventPredicate):
    """About what the tracer in the app's server saw."""

    own_only = True

    absent: bool = False

    def work_in(self, evidence: Evidence) -> List[ServerWork]:
        counted = self._carriers(evidence)
        return [work for work in evidence.trace.work if work.carrier in counted]

    def why_unseen(self, evidence: Evidence, reads_too: bool = False) -> str:
        """Return why the server may have done more than was seen."""
        if not evidence.trace.is_on:
            return HOW_TO_TRACE
        counted = self._carriers(evidence)
        served = [entry for entry in evidence.trace.served if entry.carrier in counted]
        for entry in served:
            is_read = isinstance(entry.carrier, Request) and not entry.carrier.is_write
            if entry.gap and (reads_too or not is_read or entry.has_database):
                name = (
                    evidence.site.describe(entry.carrier)
                    if isinstance(entry.carrier, Request)
                    else "a message was sent"
                )
                return f"{name}, and {entry.gap}"
        if any(entry.is_running for entry in served):
            return "the server is still at work; go on with reticle_wait_for"
        return self.dropped(Request.kind, evidence)

    def _carriers(self, evidence: Evidence) -> Set[Outgoing]:
        carriers = [served.carrier for served in evidence.trace.served]
        window = evidence.window(carriers, self.since, own_only=True)
        return {
            carrier for carrier in window if not (evidence.acted and isinstance(carrier, Request) and carrier.repeat)
        }


class LogPredicate(EventPredicate):
    """About a line that the page or its server logged."""

    level: Optional[str] = key(default=None, choices=LEVELS)
    contains: Optional[str] = key(default=None, may_be_blank=False)
    absent: bool = False

    def validate(self, where: str) -> None:
        self.level = "warn" if self.level == "warning" else self.level

    @property
    def is_negative(self) -> bool:
        return self.absent

    def fits(self, line: Union[ConsoleLine, ServerLine]) -> Optional[bool]:
        if self.level not in (None, line.level):
            return False
        return search(Body(line.text, line.cut), self.contains or "", str.__contains__)

    def none_found(self, fits: Sequence[Optional[bool]], evidence: Evidence) -> Finding:
        what = f"{self.kind} {self.level or 'line'}" + (f" with {brief(self.contains)}" if self.contains else "")
        found = tally(what, None, 0, self.doubt(self.kind, fits, evidence, self.level))
        return found._replace(is_routine=self.absent and not self.contains)


class PagePredicate(Predicate, Generic[_R]):
    """About how the page stands. It is checked against a reading, before the action and after it."""

    rests_with_page = True

    def read(self, answers: Answers) -> _R:
        raise NotImplementedError

    def check(self, reading: _R, evidence: Evidence) -> Finding:
        raise NotImplementedError

    @property
    def can_hold_before(self) -> bool:
        return True

    def weigh(self, evidence: Evidence, affirmed: bool = True) -> Finding:
        if self.number not in evidence.readings:
            return Finding(UNKNOWN, "the page could not be read")
        before = evidence.before.get(self.number) if self.can_hold_before else None
        earlier = None if before is None else self.check(before, evidence._replace(unreadable_frames=())).truth
        finding = self.conclude(evidence.readings[self.number], earlier, evidence, affirmed)
        return _unless_unfinished(finding, evidence)

    def conclude(self, reading: _R, earlier: Optional[str], evidence: Evidence, affirmed: bool) -> Finding:
        """Check the reading, and say whether the action made it so. `earlier` is what was true before."""
        finding = self.check(reading, evidence)
        if earlier is None:
            return finding
        if earlier != finding.truth:
            return finding._replace(fresh=True)
        is_positive = affirmed != self.is_negative
        return finding._replace(fresh=False if is_positive else None)


class DeferredPredicate(Predicate):
    """It is read once, by the engine, when all else has been judged. Until then it is assumed to hold."""

    rests_with_page = True

    def weigh(self, evidence: Evidence, affirmed: bool = True) -> Finding:
        found: Optional[Finding] = evidence.readings.get(self.number)
        return found or Finding(truth_of(affirmed), "")


def tally(what: str, wanted: Optional[int], sure: int, doubt: str) -> Finding:
    """Weigh the number of events that surely fit. `doubt` says why there may be more."""
    if wanted is None and sure:
        return Finding(YES, what, certain=True, fresh=True)
    if wanted is not None and sure > wanted:
        return Finding(NO, f"{what} {_times(sure)}, not {_times(wanted)}", certain=True, fresh=True)
    if doubt:
        return Finding(UNKNOWN, doubt)
    if not sure:
        return Finding(truth_of(wanted == 0), f"no {what}", by_absence=True)
    fact = f"{what} {_times(sure)}" + ("" if sure == wanted else f", not {_times(wanted or 0)}")
    return Finding(truth_of(sure == wanted), fact, by_absence=True, fresh=True)


def require_a_key(predicate: Predicate, where: str) -> None:
    if not set(predicate.to_json()) - {"kind", "since"}:
        raise refuse(f"{where} checks nothing. Give one of: {', '.join(predicate.json_keys(omit=['since']))}.")


def _times(count: int) -> str:
    return {0: "never", 1: "once"}.get(count, f"{count} times")


def _unless_unfinished(finding: Finding, evidence: Evidence) -> Finding:
    """Return the finding, or an unknown if it rests on an absence that the action's work could still end."""
    if not finding.by_absence or finding.certain or evidence.action is None:
        return finding
    for work in evidence.unfinished:
        if work.kind != "stream" and (work.request is None or evidence.site.is_first_party(work.request.url)):
            return Finding(UNKNOWN, f"so far {finding.fact}, but {work.what} has not ended", subjects=finding.subjects)
    return finding
