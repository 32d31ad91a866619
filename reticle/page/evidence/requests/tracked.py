"""A request's record, and how each report from the probe or the wire updates it. `now` is a cursor."""

import re
from typing import Optional, Tuple

from reticle.browser.channel import WireEvent
from reticle.model.network.request import Redirect, Request
from reticle.page.evidence.requests import reports

_TRACE_ID = re.compile(r'\breticle;\s*desc="?([\w-]+)')
_CALLED_OFF = re.compile(r"ABORT|CANCEL", re.IGNORECASE)


class TrackedRequest(Request):
    frame: str
    probe_id: Optional[Tuple[str, int]] = None
    wire: Optional[WireEvent] = None  # The last that the wire said.
    probe_follows: bool = False  # Whether the probe will tell how it ends.
    has_read_headers: bool = False
    hidden: bool = False
    is_dev: bool = False  # A dev server's own, which only a listing may ask for.
    keepalive: bool = False  # Whether the browser carries on with it when its page has gone.
    parting: bool = False  # Sent as the page closed, by code that expects no answer.
    network_status: Optional[int] = None  # Known to the browser's network process, if not to the page's.

    @property
    def route(self) -> Tuple[str, str]:
        return self.method, self.url.split("?")[0]

    @property
    def awaits_headers(self) -> bool:
        """Whether the page could not read all its answers' headers, and the wire has yet to tell of the last."""
        has_heard = self.wire is not None and self.wire.status is not None and self.wire.hop >= len(self.redirects)
        return self.status is not None and not has_heard and (bool(self.redirects) or not self.has_read_headers)

    def _take_server_timing(self, header: str) -> None:
        self.trace_ids = list(dict.fromkeys([*self.trace_ids, *_TRACE_ID.findall(header)]))

    @property
    def awaits_wire(self) -> bool:
        """Whether the page was not told a status that the wire has yet to tell: a redirect's, or an opaque one."""
        if self.redirects:
            return not (self.wire and self.wire.hop and self.wire.status == self.status)
        return self.is_write and self.status is None and self.error is None and not self.left_behind

    def take_start(self, began: reports.Began, doc: str, now: int) -> None:
        self.probe_id = doc, began.number
        self.via, self.repeat, self.stack = began.via, began.repeat, began.stack
        self.hidden = isinstance(began, reports.Ours)
        self.keepalive, self.parting, self.is_opaque = began.keepalive, began.parting, began.opaque
        # The app has yet to hear the answer, whatever the wire has seen.
        self.probe_follows, self.ended, self.status, self.error = True, None, None, None
        self.parts_read, self.reported = frozenset(), now

    def take_answer(self, answer: reports.Answered, has_wire: bool, now: int) -> None:
        if answer.status == 0 and has_wire:
            # A beacon's status, or an opaque response's, is hidden from the page.
            self.probe_follows = False
            self._follow_wire(now)
            self.ended = self.ended or (None if self.via == "beacon" else now)
            return
        if answer.left and not answer.aborted:
            self.leave_behind(now)
            return
        self.status, self.error, self.content_type = answer.status or None, answer.error, answer.content_type
        self.aborted, self.left_behind, self.ended = answer.aborted, False, now
        self.forwarded = answer.forwarded and answer.forwarded.partition(";")[0]
        self.has_read_headers = answer.server_timing is not None
        self._take_server_timing(answer.server_timing or "")
        if answer.url and not self.redirects:
            self.redirects = [Redirect(None, answer.url)]

    def take_detail(self, report: reports.Report, now: int) -> None:
        if isinstance(report, reports.Broke):
            self.error, self.ended = report.error, now
        elif isinstance(report, reports.Looked):
            self.parts_read = (self.parts_read or frozenset()) | {report.aspect}
        elif isinstance(report, reports.Streamed):
            self.streamed = True
        elif isinstance(report, reports.Wrapped):
            self.wrapped = True
        elif isinstance(report, reports.Named):
            self.name += report.name
        elif isinstance(report, reports.Authorized):
            self.has_authorization = True
        elif isinstance(report, reports.Digested):
            self.digest = report.digest

    def take_wire(self, event: WireEvent, now: int) -> None:
        self.mocked, self.sets_cookie = self.mocked or event.mocked, self.sets_cookie or event.sets_cookie
        self._take_server_timing(event.server_timing)
        if self.wire and event.hop < self.wire.hop:  # Chromium may tell of a redirect after the hop that follows it.
            self.redirects = [
                redirect._replace(status=redirect.status or event.status) if hop == event.hop else redirect
                for hop, redirect in enumerate(self.redirects)
            ]
            return
        self.wire = event._replace(status=event.status or (self.wire and self.wire.status) or None)
        if not self.probe_follows:
            self._follow_wire(now)

    def leave_behind(self, now: int) -> None:
        """Note that its document has gone, so that only the browser can say how it ends."""
        self.probe_follows, self.left_behind = False, not self.parting and self.via != "document"
        self._follow_wire(now)
        self.status = self.status or self.network_status
        goes_on = self.keepalive and self.wire and self.left_behind and self.status is None
        if not goes_on:
            self.ended = self.ended or now

    def _follow_wire(self, now: int) -> None:
        event = self.wire
        if event is None or event.phase == "start":
            return
        self.status, self.content_type = event.status, event.content_type or self.content_type
        if event.phase == "error" and event.status is None:
            self.error, self.aborted = event.error, bool(_CALLED_OFF.search(event.error or ""))
        # A script runs only once it is whole. A body that nobody reads may never be reported as complete.
        if event.phase != "headers" or self.via != "script":
            self.ended = self.ended or now
