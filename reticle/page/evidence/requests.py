"""One record for each request.

The wire sees documents and workers; the probe knows a request's cause, line and bodies.
"""

import re
from collections import deque
from typing import Deque, Dict, List, Optional, Sequence, Tuple

from reticle.browser.channel import WireEvent
from reticle.model.body import Body
from reticle.model.dev_traffic import is_dev_call
from reticle.model.request import Redirect, Request
from reticle.page.evidence import reports
from reticle.page.evidence.journal import Cursors, Journal
from reticle.redact import Redactor, raw
from reticle.verdict.writes import answers

_MAX_REQUESTS = 2000
_MAX_EARLY = 100
_MAX_BODY_CHARACTERS = 4_000_000
_PAIRING_CURSORS = 5000 * Cursors.PER_MS
_CALLED_OFF = re.compile(r"ABORT|CANCEL", re.IGNORECASE)


class TrackedRequest(Request):
    frame: str
    probe_id: Optional[Tuple[str, int]] = None
    wire: Optional[WireEvent] = None  # The last that the wire said.
    probe_follows: bool = False  # Whether the probe will tell how it ends.
    hidden: bool = False
    is_dev: bool = False  # A dev server's own, which only a listing may ask for.
    keepalive: bool = False  # Whether the browser carries on with it when its page has gone.
    parting: bool = False  # Sent as the page closed, by code that expects no answer.
    network_status: Optional[int] = None  # Known to the browser's network process, if not to the page's.

    @property
    def route(self) -> Tuple[str, str]:
        return self.method, raw(self.url).split("?")[0]

    @property
    def awaits_wire(self) -> bool:
        """Whether the page was not told a status that the wire has yet to tell: a redirect's, or an opaque one."""
        if self.redirects:
            return not (self.wire and self.wire.hop and self.wire.status == self.status)
        return self.is_write and self.status is None and self.error is None and not self.left_behind

    @property
    def size(self) -> int:
        return sum(len(body.text) for body in (self.sent, self.received) if body)


class Requests:
    def __init__(self, journal: Journal, redactor: Redactor) -> None:
        self._journal = journal
        self._redactor = redactor
        self._records: Deque[TrackedRequest] = deque()
        self._by_probe: Dict[Tuple[str, int], TrackedRequest] = {}
        self._by_wire: Dict[Tuple[str, int], TrackedRequest] = {}
        self._early: Deque[WireEvent] = deque(maxlen=_MAX_EARLY)  # Chromium may tell of an answer before its request.
        self._with_bodies: Deque[TrackedRequest] = deque()
        self._body_characters = 0
        self._form: Optional[Tuple[int, Body, Sequence[str]]] = None
        self._posted: Optional[TrackedRequest] = None

    def since(self, cursor: int, dev_too: bool = False) -> List[TrackedRequest]:
        found = []
        for record in reversed(self._records):
            if record.cursor <= cursor:
                break
            if not record.hidden and (dev_too or not record.is_dev):
                found.append(record)
        return found[::-1]

    def by_probe_id(self, doc: str, number: int) -> Optional[TrackedRequest]:
        return self._by_probe.get((doc, number))

    def from_probe(self, report: reports.Report, frame: str, doc: str, action: Optional[int], has_wire: bool) -> None:
        record = self._by_probe.get((doc, report.id or 0))
        if isinstance(report, reports.Began):
            self._began_in_page(report, frame, doc, action)
        elif isinstance(report, reports.FormFields):
            self._form = self._journal.cursors.next(), Body(self._redactor.text(report.text), report.cut), report.stack
            self._attach_form()
        elif isinstance(report, reports.Submitted) and report.method == "POST" and not has_wire:
            # With no wire, a form's post is known from the document that sent it, and its outcome from the next.
            self._posted = self._add("POST", report.url, "document", action, frame)
            self._attach_form()
        elif isinstance(report, reports.Loaded) and not has_wire:
            self._loaded_in_page(report, frame, action)
        elif isinstance(report, reports.Answered) and record:
            self._answered_in_page(record, report, has_wire)
        elif record:
            self._add_detail(record, report)

    def from_wire(self, event: WireEvent, action: Optional[int]) -> None:
        """`action` is whose work the request is if the probe does not say otherwise."""
        key = event.id, event.hop
        if key in self._by_wire:
            self._note_from_wire(self._by_wire[key], event)
        elif event.phase != "start":
            self._early.append(event)
        elif self._began_on_wire(event, action):
            for each in [event, *(early for early in self._early if (early.id, early.hop) == key)]:
                self._note_from_wire(self._by_wire[key], each)

    def frame_moved_on(self, frame: str, before: int, documents_too: bool) -> None:
        """A document is gone, and its probe will not tell how the requests that it left open ended."""
        for record in self.since(0):
            is_left_open = record.frame == frame and record.ended is None and record.cursor < before
            if is_left_open and (documents_too or record.via != "document"):
                self._leave_behind(record)

    def document_replaced(self, frame: str, by: str) -> None:
        """The old document may have made requests until the last moment, and word of them may come after it."""
        for record in self.since(0):
            if record.frame == frame and record.ended is None and record.probe_id and record.probe_id[0] != by:
                self._leave_behind(record)

    def from_network(self, request: str, status: int) -> None:
        record = self._by_wire.get((request, 0))
        if record:
            record.network_status = status
            if record.left_behind and record.status is None:
                self._leave_behind(record)

    def from_download(self, url: str, action: int, since: int) -> None:
        """Chromium does not report the request of a link that has the `download` attribute."""
        if url.startswith("http") and not any(raw(each.url) == url for each in self.since(since)):
            self._add("GET", url, "document", action, "").ended = self._journal.cursors.next()

    def is_habit(self, event: WireEvent, before: int) -> bool:
        """Whether the same request kept being made just before an action."""
        earlier = [
            each
            for each in self.since(before - _PAIRING_CURSORS)
            if each.cursor < before and each.route == (event.method, event.url.split("?")[0])
        ]
        return any(each.action is None for each in earlier) or len(earlier) > len({each.action for each in earlier})

    def keep_body(self, record: TrackedRequest, side: str, body: Body) -> None:
        setattr(record, side, body)
        if record.is_write and record.succeeded and record.received:
            self._read_answer(record)
        self._with_bodies.append(record)
        self._body_characters += len(body.text)
        while self._body_characters > _MAX_BODY_CHARACTERS or len(self._with_bodies) > 2 * _MAX_REQUESTS:
            oldest = self._with_bodies.popleft()
            self._body_characters -= oldest.size
            oldest.sent = oldest.received = None

    def _began_in_page(self, began: reports.Began, frame: str, doc: str, action: Optional[int]) -> None:
        record = self._unpaired(began.method, began.url, frame, from_wire=True, not_before=action or 0)
        record = record or self._add(began.method, began.url, "", action, frame)
        record.action, record.frame, record.probe_id = action, frame, (doc, began.id or -began.n)
        record.via, record.repeat, record.stack = began.via, began.repeat, began.stack
        record.hidden = isinstance(began, reports.Ours)
        record.keepalive, record.parting, record.is_opaque = began.keepalive, began.parting, began.opaque
        # The app has yet to hear the answer, whatever the wire has seen.
        record.probe_follows, record.ended, record.status, record.error = True, None, None, None
        record.looked, record.reported = frozenset(), self._journal.cursors.next()
        self._by_probe[record.probe_id] = record

    def _loaded_in_page(self, loaded: reports.Loaded, frame: str, action: Optional[int]) -> None:
        posted = self._posted if loaded.via == "document" else None
        record = posted or self._add("GET", loaded.url, loaded.via, action, frame)
        record.status, record.ended = loaded.status or None, self._journal.cursors.next()
        if posted:
            self._posted = None
            record.redirects = [Redirect(None, self._redactor.text(loaded.url))] if loaded.redirected else ()

    def _answered_in_page(self, record: TrackedRequest, answer: reports.Answered, has_wire: bool) -> None:
        if answer.status == 0 and has_wire:
            # A beacon's status, or an opaque response's, is hidden from the page.
            record.probe_follows = False
            self._take_from_wire(record)
            record.ended = record.ended or (None if record.via == "beacon" else self._journal.cursors.next())
            return
        if answer.left and not answer.aborted:
            self._leave_behind(record)
            return
        record.status, record.error, record.content_type = answer.status or None, answer.error, answer.content_type
        record.aborted, record.left_behind = answer.aborted, False
        record.ended = self._journal.cursors.next()
        record.forwarded = answer.forwarded and self._redactor.text(answer.forwarded.partition(";")[0])
        if answer.url and not record.redirects:
            record.redirects = [Redirect(None, self._redactor.text(answer.url))]

    def _add_detail(self, record: TrackedRequest, report: reports.Report) -> None:
        if isinstance(report, reports.BodyText):
            self.keep_body(record, report.side, Body(self._redactor.text(report.text), report.cut))
        elif isinstance(report, reports.Broke):
            record.error, record.ended = report.error, self._journal.cursors.next()
        elif isinstance(report, reports.Looked):
            record.looked = (record.looked or frozenset()) | {report.aspect}
        elif isinstance(report, reports.Streamed):
            record.streamed = True
        elif isinstance(report, reports.Wrapped):
            record.wrapped = True
        elif isinstance(report, reports.Named):
            record.name += report.name
        elif isinstance(report, reports.Digested):
            record.digest = report.digest

    def _read_answer(self, record: TrackedRequest) -> None:
        """This is done once, as a body may be long and is not kept for ever."""
        complaint, forwarded = answers.complaint_in(record), answers.forwarded_in(record)
        record.complaint = complaint and self._redactor.text(complaint)
        record.forwarded = record.forwarded or (forwarded and self._redactor.text(forwarded))

    def _leave_behind(self, record: TrackedRequest) -> None:
        record.probe_follows, record.left_behind = False, not record.parting and record.via != "document"
        self._take_from_wire(record)
        record.status = record.status or record.network_status
        goes_on = record.keepalive and record.wire and record.left_behind and record.status is None
        if not goes_on:
            record.ended = record.ended or self._journal.cursors.next()

    def _began_on_wire(self, event: WireEvent, action: Optional[int]) -> Optional[TrackedRequest]:
        is_preflight = event.method == "OPTIONS" and event.via == "call"
        if is_preflight or not event.url.startswith("http") or event.url.endswith("/favicon.ico"):
            return None
        if not event.frame and self._is_passed_on(event):
            return None
        previous = self._by_wire.get((event.id, event.hop - 1))
        if previous and event.via != "document":
            record = previous
            redirect = Redirect(record.wire and record.wire.status, self._redactor.text(event.url))
            record.redirects = [*record.redirects[: event.hop - 1], redirect]
        else:
            via = "worker" if event.via == "call" else event.via
            record = (
                event.via in ("call", "stream")
                and self._unpaired(event.method, event.url, event.frame, from_wire=False)
            ) or self._add(event.method, event.url, via, action, event.frame)
            if previous:
                previous.next_hop = record
        self._by_wire[event.id, event.hop] = record
        self._attach_form()
        return record

    def _is_passed_on(self, event: WireEvent) -> bool:
        """Whether a service worker is only repeating a request that the page has open."""
        recent = self.since(self._journal.cursors.next() - _PAIRING_CURSORS)
        return any(
            each.frame and each.ended is None and (each.method, raw(each.url)) == (event.method, event.url)
            for each in recent
        )

    def _note_from_wire(self, record: TrackedRequest, event: WireEvent) -> None:
        record.wire = event._replace(status=event.status or (record.wire and record.wire.status) or None)
        record.mocked = record.mocked or event.mocked
        if not record.probe_follows:
            self._take_from_wire(record)

    def _take_from_wire(self, record: TrackedRequest) -> None:
        event = record.wire
        if event is None or event.phase == "start":
            return
        record.status, record.content_type = event.status, event.content_type or record.content_type
        if event.phase == "error" and event.status is None:
            record.error, record.aborted = event.error, bool(_CALLED_OFF.search(event.error or ""))
        # A script runs only once it is whole. A body that nobody reads may never be reported as complete.
        if event.phase != "headers" or record.via != "script":
            record.ended = record.ended or self._journal.cursors.next()

    def _unpaired(
        self, method: str, url: str, frame: str, from_wire: bool, not_before: int = 0
    ) -> Optional[TrackedRequest]:
        """The earliest recent record of this request that only the other side has seen."""
        found = None
        oldest = max(not_before, self._journal.cursors.next() - _PAIRING_CURSORS)
        for record in reversed(self._records):
            if record.cursor < oldest:
                break
            alone = (
                record.probe_id is None and record.via in ("worker", "stream")
                if from_wire
                else record.wire is None and record.probe_id
            )
            if alone and (record.method, raw(record.url), record.frame) == (method, url, frame):
                found = record
        return found

    def _attach_form(self) -> None:
        """A form's fields come from the probe, and its request from the wire, in either order."""
        if self._form is None:
            return
        cursor, body, stack = self._form
        for record in self.since(cursor - 1000 * Cursors.PER_MS):
            if (
                record.via == "document"
                and record.is_write
                and record.sent is None
                and record.cursor < cursor + _PAIRING_CURSORS
            ):
                self.keep_body(record, "sent", body)
                record.stack, self._form = stack, None
                return

    def _add(self, method: str, url: str, via: str, action: Optional[int], frame: str) -> TrackedRequest:
        record = TrackedRequest(method=method, url=self._redactor.text(url), via=via, frame=frame)
        record.is_dev = is_dev_call(url, via)
        record.cursor, record.action = self._journal.cursors.next(), action
        self._records.append(record)
        if len(self._records) > _MAX_REQUESTS:
            self._forget(self._records.popleft())
        return record

    def _forget(self, record: TrackedRequest) -> None:
        self._journal.note_gap("request", "", record.action, record.cursor)
        if record.probe_id:
            self._by_probe.pop(record.probe_id, None)
        for hop in range(record.wire.hop + 1) if record.wire else ():
            self._by_wire.pop((record.wire.id if record.wire else "", hop), None)
