"""Tells of faults that came after their action's reply, and at the end of a replay brings them about."""

from typing import Container, List, NamedTuple, Optional

import gevent

from reticle.base.deadline import Deadline
from reticle.base.record import Record, internal
from reticle.engine import server_faults
from reticle.engine.command import Context
from reticle.model.network.request import Request
from reticle.model.trace import ServerWork
from reticle.page.evidence.late import LateFault
from reticle.page.page import ANSWER_SECONDS, Page
from reticle.page.read import source

_LISTED = 5
_OWN_TIMER_MS = 30_000
_MAX_TIMERS = 300
_WRITE_SECONDS = 30
_SERVER_SECONDS = 5
_READ_SECONDS = 2
_POLL_SECONDS = 0.01


class Late(Record):
    after: str
    because: str
    source: Optional[str] = None
    action: int = internal(default=0)


class Drained(NamedTuple):
    faults: List[Late]
    unanswered: Optional[Request] = None


def take(page: Page, deadline: Deadline, among: Optional[Container[int]] = None) -> List[Late]:
    """Return the late faults that have not been told yet: of any action, or of those `among`."""
    return [_told(late, page, deadline) for late in page.late.take(page.site, _LISTED, among)]


def peek(page: Page, deadline: Deadline) -> List[Late]:
    """Return them as `take` does, and leave them for the next reply."""
    return [_told(late, page, deadline) for late in page.late.take(page.site, _LISTED, is_peeking=True)]


def _told(late: LateFault, page: Page, deadline: Deadline) -> Late:
    fault = late.fault
    raised = server_faults.fault_of(fault.subject, page) if isinstance(fault.subject, Request) else None
    on_server = isinstance(fault.subject, ServerWork) and server_faults.place_of(fault.subject.blamed_frames, page)
    because = f"{fault.fact}; {raised.fact}" if raised else fault.fact
    place = (str(on_server) if on_server else raised and raised.source) or source.locate(page, fault.stack, deadline)
    page.late.on_fault(late.action, because, place)
    return Late(after=late.after, because=because, source=place, action=late.action)


def drain(context: Context) -> Drained:
    """Run the timers that actions left behind, one by one, each when the requests of the one before have ended.

    This leaves the page's clock stopped, so nothing may follow. A flow that stops the clock itself decides what runs.
    """
    page, deadline, unanswered = context.page, context.deadline, None
    for _ in range(_MAX_TIMERS if page.frozen_at is None else 0):
        since = page.now()
        survey = page.frames.survey("runLateTimer", {"withinMs": _OWN_TIMER_MS}, deadline.within(ANSWER_SECONDS))
        has_run = any(answer.result for answer in survey.answers)
        unanswered = _wait_for_requests(page, since if has_run else page.now(), deadline)
        if unanswered or not has_run:
            break
    patience = deadline.within(_SERVER_SECONDS)
    while page.traces.is_running() and not patience.passed:
        gevent.sleep(_POLL_SECONDS)
    return Drained(take(page, deadline), unanswered)


def _wait_for_requests(page: Page, since: int, deadline: Deadline) -> Optional[Request]:
    """Wait for the actions' writes, and for their reads from `since` on. Return a write that is never answered."""
    writing, reading = deadline.within(_WRITE_SECONDS), deadline.within(_READ_SECONDS)
    site, was_busy = page.site, False
    while not page.channel.closed:
        unended = [
            request for request in page.requests.since(0) if request.ended is None and page.late.follows(request)
        ]
        writes = [
            request
            for request in unended
            if request.is_write and site.is_first_party(request.url) and not site.ignores(request)
        ]
        if writes and writing.passed:
            return writes[0]
        is_busy = bool(writes) or (not reading.passed and any(request.cursor > since for request in unended))
        if not is_busy and not was_busy:
            break
        was_busy = is_busy
        gevent.sleep(_POLL_SECONDS)
        page.frames.survey("about", {}, deadline.within(ANSWER_SECONDS))  # Collects what the probe has to tell.
    return None
