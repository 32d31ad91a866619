"""Follows a failed request into the app's server, to its exception and its line."""

import time
from typing import List, NamedTuple, Optional, Sequence

import gevent

from reticle.backend.tracebacks import debug_pages, places
from reticle.backend.tracebacks.blame import Blame, blame
from reticle.model.event import CURSORS_PER_MS, cursor_at
from reticle.model.network.request import Request
from reticle.model.server import Frame, Place, ServerLine, Traceback
from reticle.model.trace import Raised
from reticle.page.evidence.requests.tracked import TrackedRequest
from reticle.page.page import Page
from reticle.redact import quote
from reticle.verdict.facts import server_work

_PATIENCE_MS = 280  # A server may log after it has answered.
_GROWTH_SECONDS = 0.02
_MAX_PAGE_CHARACTERS = 2**20


class ServerFault(NamedTuple):
    fact: str
    place: Optional[Place] = None
    lines: Sequence[ServerLine] = ()  # Those that it accounts for.
    is_known: bool = True

    @property
    def source(self) -> Optional[str]:
        return str(self.place) if self.place else None

    def __str__(self) -> str:
        return self.fact + (f" at {self.place}" if self.place else "")


def place_of(frames: Sequence[Frame], page: Page, folder: str = "") -> Optional[Place]:
    """Return the innermost of a server's frames that is in the project."""
    if not frames:
        return None
    place: Optional[Place] = gevent.get_hub().threadpool.apply(
        places.own_place, (frames, page.settings.project, folder)
    )
    return place


def _traced_fault(request: Request, page: Page) -> Optional[ServerFault]:
    """Return the exception that the tracer saw end the request, or else the last that it saw in it."""
    raised = [work for work in page.traces.trace([request], page.site).work if isinstance(work, Raised)]
    worst = max(reversed(raised), key=server_work.has_crashed, default=None)
    return ServerFault(server_work.describe(worst), place_of(worst.frames, page)) if worst else None


def fault_of(request: Request, page: Page) -> Optional[ServerFault]:
    if not may_have_raised(request, page):
        return None
    traced = _traced_fault(request, page)
    # Only a debug page has a template's line.
    if traced and traced.place and traced.place.line and "html" not in request.content_type:
        return traced
    return _read_fault(request, page, traced)


def _read_fault(request: Request, page: Page, traced: Optional[ServerFault]) -> Optional[ServerFault]:
    """Return what the request's debug page or the server's output says, where that is more than the tracer did."""
    answered = debug_pages.traceback_in(_body_of(request, page))
    from_page = answered and fault_of_traceback(answered, "", page)
    # A debug page is certainly about this request, so it comes first. The output is asked for a line that it lacks.
    place = from_page.place if from_page else None
    lacks_line = place is None or place.line is None
    if traced and traced.place and (lacks_line or traced.place.file == getattr(place, "file", None)):
        return traced
    found = _blame(request, page, patient=lacks_line)
    lines = [found.culprit] if found.culprit else found.suspects
    if lacks_line and found.culprit and found.culprit.traceback:
        logged = fault_of_traceback(found.culprit.traceback, found.culprit.folder, page, lines)
        if not place or (logged.place and logged.place.line and logged.place.file == place.file):
            return logged
    if from_page:
        return from_page._replace(lines=lines)
    raised = " and ".join(quote(line.traceback.exception, 100) for line in lines[:3] if line.traceback)
    fact = f"the server logged {raised} meanwhile, and which failure is this request's is not known"
    return ServerFault(fact, None, lines, is_known=False) if lines and not traced else traced


def may_have_raised(request: Request, page: Page) -> bool:
    is_failed = request.went_wrong and (request.status is None or request.status >= 500 or request.error is not None)
    is_served = not request.mocked and page.site.is_first_party(request.url)
    return is_served and (is_failed or (request.answer.is_error and not request.answer.has_invalid_fields))


def _body_of(request: Request, page: Page) -> str:
    if request.received and not request.received.cut:
        return request.received.text
    wire = request.wire if isinstance(request, TrackedRequest) else None
    whole = page.channel.response_body(wire.id) if wire and request.status else None
    return (whole or (request.received.text if request.received else ""))[:_MAX_PAGE_CHARACTERS]


def _blame(request: Request, page: Page, patient: bool) -> Blame:
    output, until = page.server.output, (request.ended or page.now()) + _PATIENCE_MS * CURSORS_PER_MS
    since = request.action or request.cursor
    patient = patient and request.went_wrong and bool(output.live_sources())
    earlier: Optional[List[str]] = None
    while True:
        lines = [line for line in output.lines(since) if line.cursor <= until]
        texts = [line.text for line in lines if line.traceback]
        if not patient or (texts and texts == earlier) or cursor_at(time.time()) > until:
            break
        earlier = texts
        gevent.sleep(_GROWTH_SECONDS)
    others = [other for other in page.requests.since(0) if other is not request and (other.ended or 0) > since]
    return blame(
        request,
        lines,
        [other for other in others if other.cursor < until and other.went_wrong and may_have_raised(other, page)],
    )


def fault_of_traceback(traceback: Traceback, folder: str, page: Page, lines: Sequence[ServerLine] = ()) -> ServerFault:
    place = place_of(traceback.frames, page, folder)
    page.server.redactor.notice([traceback.exception, traceback.cause])  # A debug page may be read only here.
    cause = f" (after {quote(traceback.cause, 120)})" if traceback.cause else ""
    return ServerFault(f"the server raised {quote(traceback.exception, 300)}{cause}", place, lines)
