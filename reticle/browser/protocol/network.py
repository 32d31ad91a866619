"""Reads a tab's requests from CDP's Network events.

BiDi tells the same, but through the translating tab, which doubles the cost of loading a page of many files.
"""

from collections import OrderedDict
from typing import Callable, Dict, List, Optional

from reticle.base.schema import Json
from reticle.browser.channel import WireEvent
from reticle.browser.protocol.responses import with_response

# A request may end in another target than the tab's, as a worker's script and a frame from another site do.
EVENTS_FROM_ELSEWHERE = ("Network.responseReceived", "Network.loadingFinished", "Network.loadingFailed")
_MAX_REMEMBERED = 3000
_NOT_MODIFIED = 304
_VIA = {
    "Document": "document",
    "Script": "script",
    "Stylesheet": "script",
    "EventSource": "stream",
    **dict.fromkeys(("Image", "Font", "Media", "TextTrack", "Manifest"), "asset"),
}

Report = Callable[[WireEvent], None]


class _Request:
    """A request from its first event on. The network process and the page tell of it in either order."""

    def __init__(self) -> None:
        self.report: Optional[Report] = None  # Set once it has started.
        self.session = ""  # That of the tab or the worker that made it.
        self.hops: List[WireEvent] = []  # The last that was reported of each.
        self.headers: Dict[int, Json] = {}  # By hop, while its raw headers are yet to come.
        self.raw_responses: List[Json] = []  # Those that fit no hop yet. Only they have Set-Cookie.


class Wire:
    def __init__(self) -> None:
        self._requests: OrderedDict[str, _Request] = OrderedDict()

    def reports(self, request_id: str) -> bool:
        """Return whether a request is told of from here, so that BiDi's word of it is not needed."""
        return request_id in self._requests and bool(self._requests[request_id].hops)

    def session_of(self, request_id: str) -> str:
        return self._requests[request_id].session

    def take(self, method: str, params: Json, session: str, report: Report) -> None:
        """Take an event of the tab that `report` belongs to, or of one of its workers."""
        if method == "Network.requestWillBeSent":
            self._request(params["requestId"]).session = session
            self._start(self._request(params["requestId"]), params, report)
        elif method == "Network.responseReceivedExtraInfo":
            request = self._request(params["requestId"])
            request.raw_responses.append(params)
            _add_raw_headers(request)
        elif method in EVENTS_FROM_ELSEWHERE:
            self.take_from_elsewhere(method, params)

    def take_from_elsewhere(self, method: str, params: Json) -> None:
        """Take the answer to a request, or its end, from whichever target heard of it."""
        request = self._requests.get(params["requestId"])
        if not request or not request.hops or request.hops[-1].phase in ("end", "error"):
            return
        last = request.hops[-1]
        if method == "Network.responseReceived":
            _answer(request, "headers", params["response"])
        elif method == "Network.loadingFinished":
            _report(request, last._replace(phase="end"))
        else:
            _report(request, last._replace(phase="error", status=None, error=params["errorText"]))

    def stop_reporting(self, report: Report) -> None:
        """Let go of a tab that has closed. Its requests would keep it, and all its evidence, in memory."""
        for request in self._requests.values():
            if request.report == report:
                request.report = None

    def _request(self, request_id: str) -> _Request:
        if request_id not in self._requests:
            self._requests[request_id] = _Request()
            if len(self._requests) > _MAX_REMEMBERED:
                self._forget_one()
        return self._requests[request_id]

    def _forget_one(self) -> None:
        """Forget the oldest request. One that is open, as a stream may be for hours, gets one more turn each time."""
        key, oldest = self._requests.popitem(last=False)
        if _is_open(oldest):
            self._requests[key] = oldest
            self._requests.popitem(last=False)

    def _start(self, request: _Request, params: Json, report: Report) -> None:
        if "redirectResponse" in params:
            if not request.hops:  # It began before the tab was watched, so BiDi tells of it.
                return
            _answer(request, "end", params["redirectResponse"])
        elif request.hops:
            return
        sent, via = params["request"], _VIA.get(params.get("type", ""), "call")
        frame = params.get("frameId", "")
        start = WireEvent("start", params["requestId"], frame, sent["method"], sent["url"], via, len(request.hops))
        request.report = report
        request.hops.append(start)
        report(start)


def _is_open(request: _Request) -> bool:
    return bool(request.hops) and request.hops[-1].phase in ("start", "headers")


def _report(request: _Request, event: WireEvent) -> None:
    request.hops[event.hop] = event
    if request.report:
        request.report(event)


def _answer(request: _Request, phase: str, response: Json) -> None:
    event = request.hops[-1]._replace(phase=phase, status=response["status"])
    raw_headers = _take_raw_headers(request, event)
    if raw_headers is None:
        request.headers[event.hop] = response["headers"]
    _report(request, _with_headers(event, {**response["headers"], **(raw_headers or {})}))


def _add_raw_headers(request: _Request) -> None:
    """Report again each hop whose raw headers came after it, if they add anything."""
    for hop in list(request.headers):
        raw_headers = _take_raw_headers(request, request.hops[hop])
        if raw_headers is not None:
            event = _with_headers(request.hops[hop], {**request.headers.pop(hop), **raw_headers})
            if event != request.hops[hop]:
                _report(request, event)


def _take_raw_headers(request: _Request, event: WireEvent) -> Optional[Json]:
    for index, response in enumerate(request.raw_responses):
        if response["statusCode"] in (event.status, _NOT_MODIFIED):
            return dict(request.raw_responses.pop(index)["headers"])
    return None


def _with_headers(event: WireEvent, headers: Json) -> WireEvent:
    """Return the event with CDP's headers, in which the values of a repeated one are on lines of their own."""
    return with_response(event, {name.lower(): value.replace("\n", ",") for name, value in headers.items()})
