"""A driven tab's requests: answers those that are held, and tells the page's listener of them all."""

from typing import Callable, Dict, Optional, Sequence, Set, Tuple

from reticle.base.schema import Json
from reticle.browser.channel import Channel, DownloadNews, WireEvent
from reticle.browser.driven.connection import Connection
from reticle.browser.driven.logins import Logins
from reticle.browser.driven.mocks import Mocking
from reticle.browser.protocol import bidi

_SHORTEST_COOKIE_SECRET = 8
_NO_CONTENT = (204, 205)


class Traffic:
    def __init__(self, connection: Connection, tab: Channel, mocking: Mocking, on_visit: Callable[[str], None]) -> None:
        """Follow a tab's requests. `on_visit` is told of each URL that it is about to show."""
        self._connection = connection
        self._tab = tab
        self._mocking = mocking
        self._on_visit = on_visit
        self.logins = Logins()
        self.opener: Optional[Channel] = None  # Until a popup's first document has been answered.
        self.load_error = ""  # Why the tab's own document did not load, as CDP said.
        self._told_opener: Set[Tuple[int, str]] = set()
        self._loading: Dict[str, str] = {}  # By frame, the request for its next document.

    def take_from_bidi(self, method: str, frame: str, params: Json) -> None:
        if params.get("isBlocked") and method == "network.authRequired":
            self._answer_challenge(params["request"])
        elif params.get("isBlocked"):
            self._connection.greenlets.spawn(self._mocking.take, params["request"])
        event, cdp, listener = bidi.wire_event(method, frame, params), self._connection.cdp, self._tab.listener
        if event is None:
            return
        if not (cdp and cdp.wire.reports(event.id)):
            self.take_cookies(bidi.cookie_values(params))
            self._take(event)
            if listener and event.via == "document" and event.status in _NO_CONTENT:
                listener.on_load("dropped", frame, params.get("navigation") or "")
        if event.via == "document":
            self._tell_opener(event)

    def take_from_cdp(self, event: WireEvent) -> None:
        self._take(event)
        if event.via != "document":
            return
        if event.phase == "start":
            self._loading[event.frame] = event.id
        elif event.phase == "error" or event.status in _NO_CONTENT:
            if event.frame == self._tab.top and self._loading.get(event.frame) == event.id:
                self.load_error = event.error or ""
            self._connection.greenlets.spawn(self._drop_load, event)

    def take_cookies(self, values: Sequence[str]) -> None:
        for value in values:
            if self._tab.listener and len(value) >= _SHORTEST_COOKIE_SECRET:
                self._tab.listener.on_secret(value)

    def tell_of_challenge(self, url: str) -> None:
        """Report a demand for a login that was not held, and have those that follow held."""
        self._connection.greenlets.spawn(self._connection.intercepts.hold_challenges)
        unmet = self.logins.answer({"request": "", "url": url})[1]
        if unmet and self._tab.listener:
            self._tab.listener.on_event(unmet)

    def _take(self, event: WireEvent) -> None:
        listener, is_document = self._tab.listener, event.via == "document"
        if is_document and event.phase == "start" and event.frame == self._tab.top:
            self._connection.greenlets.spawn(self._on_visit, event.url)
        if is_document and _ends_in_a_challenge(event) and self._tab.may_hide_a_challenge:
            self.tell_of_challenge(event.url)
        if listener:
            listener.on_wire(event._replace(mocked=True) if event.id in self._mocking.answered else event)
        if event.phase in ("end", "error"):
            self._mocking.answered.discard(event.id)
        # Chromium announces a download only after it has stopped loading.
        if listener and is_document and event.phase == "headers" and event.attachment:
            listener.on_download(DownloadNews("answered", event.url, event.attachment))

    def _drop_load(self, event: WireEvent) -> None:
        """Say that a frame gets no new document. BiDi's word that the load began may still be on its way."""
        self._connection.attempt("browsingContext.getTree", {"maxDepth": 0})
        if self._tab.listener and self._loading.get(event.frame) == event.id:
            self._tab.listener.on_load("dropped", event.frame, "")

    def _tell_opener(self, event: WireEvent) -> None:
        """Report a popup's first load as its opener's own work, until both its start and its answer have come."""
        if not self.opener or not self.opener.listener:
            return
        self.opener.listener.on_wire(event._replace(is_popup=True))
        if not 300 <= (event.status or 0) < 400:
            self._told_opener.add((event.hop, "start" if event.phase == "start" else "answer"))
        if {(event.hop, "start"), (event.hop, "answer")} <= self._told_opener:
            self.opener = None

    def _answer_challenge(self, request: Json) -> None:
        answer, unmet = self.logins.answer(request)
        self._connection.greenlets.spawn(self._connection.intercepts.release, "network.continueWithAuth", answer)
        if unmet and self._tab.listener:
            self._tab.listener.on_event(unmet)


def _ends_in_a_challenge(event: WireEvent) -> bool:
    return (event.phase == "headers" and event.demands_login) or "INVALID_AUTH_CREDENTIALS" in (event.error or "")
