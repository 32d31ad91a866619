"""A page's requests, each paired across its two sources.

The wire sees documents and workers; the probe knows a request's cause, line and bodies.
"""

from collections import Counter, deque
from typing import Deque, Dict, List, Optional, Sequence, Set, Tuple

from reticle.browser.channel import WireEvent
from reticle.model.network.body import Body
from reticle.model.network.dev_traffic import is_dev_call
from reticle.model.network.request import Redirect
from reticle.page.evidence.journal import Cursors, Journal
from reticle.page.evidence.requests import reports
from reticle.page.evidence.requests.autosaves import Autosaves
from reticle.page.evidence.requests.bodies import Bodies
from reticle.page.evidence.requests.redirects import RedirectStatuses
from reticle.page.evidence.requests.replies import Replies
from reticle.page.evidence.requests.tracked import TrackedRequest
from reticle.redact import Redactor

_MAX_REQUESTS = 2000
_MAX_EARLY = 100
_PAIRING_CURSORS = 5000 * Cursors.PER_MS


class Requests:
    def __init__(self, journal: Journal, redactor: Redactor) -> None:
        self._journal = journal
        self._now = journal.cursors.next
        self._redactor = redactor
        self.replies = Replies()
        self.bodies = Bodies(redactor, self.replies)
        self.autosaves = Autosaves()
        self._records: Deque[TrackedRequest] = deque()
        self._exchanges: Deque[TrackedRequest] = deque()  # The same, less the files that a page loads, which are most.
        self._by_probe: Dict[Tuple[str, int], TrackedRequest] = {}
        self._by_wire: Dict[Tuple[str, int], TrackedRequest] = {}
        self._early: Deque[WireEvent] = deque(maxlen=_MAX_EARLY)  # Chromium may tell of an answer before its request.
        self._redirects = RedirectStatuses()
        self._form: Optional[Tuple[int, Body, Sequence[str]]] = None
        self._posted: Optional[TrackedRequest] = None
        self._habits: Tuple[int, Set[Tuple[str, str]]] = (0, set())  # A cursor, and the routes that repeated before it.

    def since(self, cursor: int, dev_too: bool = False) -> List[TrackedRequest]:
        return _since(self._records, cursor, dev_too)

    def exchanges_since(self, cursor: int) -> List[TrackedRequest]:
        """Return the documents, the calls and all writes, without going through a page's many scripts and pictures."""
        return _since(self._exchanges, cursor, dev_too=False)

    def by_probe_id(self, doc: str, number: int) -> Optional[TrackedRequest]:
        return self._by_probe.get((doc, number))

    def from_probe(self, report: reports.Report, frame: str, doc: str, action: Optional[int], has_wire: bool) -> None:
        record = self._by_probe.get((doc, report.id or 0))
        if isinstance(report, reports.Began):
            self._began_in_page(report, frame, doc, action)
        elif isinstance(report, reports.FormFields):
            self._redactor.notice(report.text)  # Its request may never come.
            self._form = self._now(), Body(report.text, report.cut), report.stack
            self._attach_form()
        elif isinstance(report, reports.Submitted) and report.method == "POST" and not has_wire:
            # With no wire, a form's post is known from the document that sent it, and its outcome from the next.
            self._posted = self._add("POST", report.url, "document", action, frame)
            self._attach_form()
        elif isinstance(report, reports.Loaded) and not has_wire:
            self._loaded_in_page(report, frame, action)
        elif isinstance(report, reports.Answered) and record:
            self._redactor.notice([report.url, report.forwarded])
            record.take_answer(report, has_wire, self._now())
        elif isinstance(report, reports.BodyText) and record:
            self.bodies.keep(record, report.side, Body(report.text, report.cut))
            if report.side == "sent":
                self.autosaves.adopt(record, self._records)
        elif record:
            record.take_detail(report, self._now())

    def from_wire(self, event: WireEvent, action: Optional[int]) -> None:
        """File the wire's word of a request. It is the work of `action`, unless the probe says otherwise."""
        key = event.id, event.hop
        # Chromium may never tell of the start of the hop that a script's request was redirected to.
        is_next_hop = event.via != "document" and (event.id, event.hop - 1) in self._by_wire
        if key in self._by_wire:
            if event.phase != "start" or not is_next_hop:
                self._take_wire(event)
        elif event.phase != "start" and not is_next_hop:
            self._early.append(event)
        elif self._began_on_wire(event, action):
            for told in [event, *(early for early in self._early if (early.id, early.hop) == key)]:
                self._take_wire(told)

    def frame_moved_on(self, frame: str, before: int, documents_too: bool) -> None:
        """Leave behind the open requests of a document that has gone, as its probe will not tell how they end."""
        for record in self.since(0):
            is_left_open = record.frame == frame and record.ended is None and record.cursor < before
            if is_left_open and (documents_too or record.via != "document"):
                record.leave_behind(self._now())

    def document_replaced(self, frame: str, by: str) -> None:
        """Leave behind the open requests of the frame's earlier documents.

        Word of one may come after the new document.
        """
        for record in self.since(0):
            if record.frame == frame and record.ended is None and record.probe_id and record.probe_id[0] != by:
                record.leave_behind(self._now())

    def from_network(self, request: str, status: int) -> None:
        self._redirects.note(request, status)
        record = self._by_wire.get((request, 0))
        if record:
            record.network_status = status
            self._redirects.correct(record, request)
            if record.left_behind and record.status is None:
                record.leave_behind(self._now())

    def from_download(self, url: str, action: int, since: int) -> None:
        """File the request of a link with the `download` attribute, which Chromium does not report."""
        if url.startswith("http") and not any(record.url == url for record in self.since(since)):
            self._add("GET", url, "document", action, "").ended = self._now()

    def is_habit(self, event: WireEvent, before: int) -> bool:
        """Return whether the same request kept being made just before an action."""
        if self._habits[0] != before:
            earlier = [record for record in self.since(before - _PAIRING_CURSORS) if record.cursor < before]
            times = Counter((record.route, record.action) for record in earlier)
            self._habits = before, {route for (route, action), count in times.items() if action is None or count > 1}
        return (event.method, event.url.split("?")[0]) in self._habits[1]

    def _began_in_page(self, began: reports.Began, frame: str, doc: str, action: Optional[int]) -> None:
        record = self._unpaired(began.method, began.url, frame, from_wire=True, not_before=action or 0)
        record = record or self._add(began.method, began.url, "", action, frame)
        record.action, record.frame = action, frame
        record.take_start(began, doc, self._now())
        self._by_probe[doc, began.number] = record

    def _loaded_in_page(self, loaded: reports.Loaded, frame: str, action: Optional[int]) -> None:
        posted = self._posted if loaded.via == "document" else None
        record = posted or self._add("GET", loaded.url, loaded.via, action, frame)
        record.status, record.ended = loaded.status or None, self._now()
        if posted:
            self._posted = None
            record.redirects = [Redirect(None, loaded.url)] if loaded.redirected else ()

    def _began_on_wire(self, event: WireEvent, action: Optional[int]) -> Optional[TrackedRequest]:
        is_preflight = event.method == "OPTIONS" and event.via == "call"
        if is_preflight or not event.url.startswith("http") or event.url.endswith("/favicon.ico"):
            return None
        if not event.frame and self._is_passed_on(event):
            return None
        previous = self._by_wire.get((event.id, event.hop - 1))
        if previous and event.via != "document":
            record = previous
            self._redactor.notice(event.url)
            redirect = Redirect(record.wire and record.wire.status, event.url)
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
        self._redirects.correct(record, event.id)
        self._attach_form()
        return record

    def _is_passed_on(self, event: WireEvent) -> bool:
        """Return whether a service worker is only repeating a request that the page has open."""
        recent = self.since(self._now() - _PAIRING_CURSORS)
        return any(
            record.frame and record.ended is None and (record.method, record.url) == (event.method, event.url)
            for record in recent
        )

    def _take_wire(self, event: WireEvent) -> None:
        record = self._by_wire[event.id, event.hop]
        is_overtaken = record.wire and event.hop < record.wire.hop
        record.take_wire(event, self._now())
        if is_overtaken:
            self._redirects.correct(record, event.id)

    def _unpaired(
        self, method: str, url: str, frame: str, from_wire: bool, not_before: int = 0
    ) -> Optional[TrackedRequest]:
        """Return the earliest recent record of this request that only the other side has seen."""
        found = None
        oldest = max(not_before, self._now() - _PAIRING_CURSORS)
        for record in reversed(self._records):
            if record.cursor < oldest:
                break
            alone = (
                record.probe_id is None and record.via in ("worker", "stream")
                if from_wire
                else record.wire is None and record.probe_id
            )
            if alone and (record.method, record.url, record.frame) == (method, url, frame):
                found = record
        return found

    def _attach_form(self) -> None:
        """Give a form's fields to its post. The probe tells of the one and the wire of the other, in either order."""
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
                self.bodies.keep(record, "sent", body)
                record.stack, self._form = stack, None
                return

    def _add(self, method: str, url: str, via: str, action: Optional[int], frame: str) -> TrackedRequest:
        self._redactor.notice(url)
        record = TrackedRequest(method=method, url=url, via=via, frame=frame)
        record.is_dev = is_dev_call(url, via)
        record.cursor, record.action = self._now(), action
        self._records.append(record)
        if record.is_write or via not in ("script", "asset"):
            self._exchanges.append(record)
        if len(self._records) > _MAX_REQUESTS:
            self._forget(self._records.popleft())
        return record

    def _forget(self, record: TrackedRequest) -> None:
        self._journal.note_gap("request", "", record.action, record.cursor)
        if self._exchanges and self._exchanges[0] is record:
            self._exchanges.popleft()
        if record.probe_id:
            self._by_probe.pop(record.probe_id, None)
        if record.wire:
            for hop in range(record.wire.hop + 1):
                self._by_wire.pop((record.wire.id, hop), None)


def _since(records: Deque[TrackedRequest], cursor: int, dev_too: bool) -> List[TrackedRequest]:
    found = []
    for record in reversed(records):
        if record.cursor <= cursor:
            break
        if not record.hidden and (dev_too or not record.is_dev):
            found.append(record)
    return found[::-1]
