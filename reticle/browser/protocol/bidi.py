"""Reads BiDi's events and cookies, and tells a page's listener of them."""

import base64
import email.message
from typing import List, Set, Tuple

from reticle.base.schema import Json
from reticle.browser.channel import DownloadNews, Listener, WireEvent
from reticle.model.network.cookie import Cookie

_LOAD_PHASES = {
    "browsingContext.navigationStarted": "started",
    "browsingContext.navigationCommitted": "arrived",
    "browsingContext.domContentLoaded": "arrived",
    "browsingContext.fragmentNavigated": "dropped",
    "browsingContext.navigationFailed": "dropped",
    "browsingContext.navigationAborted": "dropped",
    "browsingContext.downloadWillBegin": "dropped",
    "browsingContext.contextDestroyed": "removed",
}
_PHASES = {
    "network.beforeRequestSent": "start",
    "network.responseStarted": "headers",
    "network.responseCompleted": "end",
    "network.fetchError": "error",
}
_SHORTEST_COOKIE_SECRET = 8


def text_of(value: Json) -> str:
    return (
        str(value["value"])
        if value["type"] == "string"
        else base64.b64decode(value["value"]).decode("utf-8", "replace")
    )


def header(message: Json, name: str) -> str:
    return next(iter(_headers(message, name)), "")


def _headers(message: Json, name: str) -> List[str]:
    return [text_of(each["value"]) for each in message.get("headers", ()) if each["name"].lower() == name]


def report(listener: Listener, method: str, frame: str, params: Json, mocked: Set[str]) -> None:
    """`mocked` holds the open requests that a mock answers."""
    if method == "script.message":
        listener.on_batch(frame, params["data"]["value"])
    elif method in _PHASES:
        event = _event_of(method, frame, params)
        _report_request(listener, event._replace(mocked=event.id in mocked), params)
        if event.phase in ("end", "error"):
            mocked.discard(event.id)
    elif method == "browsingContext.downloadEnd":
        listener.on_download(DownloadNews("ended", params["url"], "", params["status"], params.get("filepath") or ""))
    elif method in _LOAD_PHASES:
        if method == "browsingContext.downloadWillBegin":
            listener.on_download(DownloadNews("began", params["url"], params.get("suggestedFilename", "")))
        listener.on_load(_LOAD_PHASES[method], frame, params.get("navigation") or "")


def report_to_opener(listener: Listener, method: str, frame: str, params: Json, heard: Set[Tuple[int, str]]) -> bool:
    """A popup's first load is its opener's own work. Return whether its start and answer, in any order, are `heard`."""
    if method not in _PHASES or _via(params) != "document":
        return False
    event = _event_of(method, frame, params)
    listener.on_wire(event._replace(is_popup=True))
    if not 300 <= (event.status or 0) < 400:
        heard.add((event.hop, "start" if event.phase == "start" else "answer"))
    return {(event.hop, "start"), (event.hop, "answer")} <= heard


def ends_in_a_challenge(params: Json) -> bool:
    """Whether this is the end of a page load that demanded basic authentication."""
    demand = header(params.get("response", {}), "www-authenticate").lower()
    is_challenge = demand.startswith(("basic", "digest")) or "INVALID_AUTH_CREDENTIALS" in params.get("errorText", "")
    return is_challenge and bool(params.get("navigation"))


def _report_request(listener: Listener, event: WireEvent, params: Json) -> None:
    for secret in _secrets_in(params):
        listener.on_secret(secret)
    listener.on_wire(event)
    if event.via != "document":
        return
    # Chromium announces a download only after it has stopped loading.
    if event.phase == "headers" and _attachment_name(params):
        listener.on_download(DownloadNews("answered", event.url, _attachment_name(params)))
    if event.status in (204, 205):
        listener.on_load("dropped", event.frame, params.get("navigation") or "")


def _event_of(method: str, frame: str, params: Json) -> WireEvent:
    request = params["request"]
    return WireEvent(
        _PHASES[method],
        request["request"],
        frame,
        request["method"],
        request["url"].split("#")[0],
        _via(params),
        hop=params.get("redirectCount", 0),
        status=params.get("response", {}).get("status"),
        error=params.get("errorText"),
        content_type=header(params["response"], "content-type") if "response" in params else "",
        server_timing=",".join(_headers(params.get("response", {}), "server-timing")),
        sets_cookie=bool(header(params.get("response", {}), "set-cookie")),
    )


def _via(params: Json) -> str:
    request = params["request"]
    destination = request.get("destination", "")
    if params.get("navigation") or destination in ("document", "iframe", "frame"):
        return "document"
    if destination in ("script", "style") or (request.get("initiatorType") == "script" and destination):
        return "script"
    if header(request, "accept") == "text/event-stream" and request.get("initiatorType") not in (
        "fetch",
        "xmlhttprequest",
    ):
        return "stream"
    if header(request, "sec-websocket-key"):
        return "asset"  # Only Firefox reports a handshake. What passes on the socket is the probe's to tell.
    return "asset" if destination or request.get("initiatorType") in ("css", "img", "link", "font") else "call"


def _attachment_name(params: Json) -> str:
    disposition = header(params["response"], "content-disposition")
    if not disposition.lower().startswith("attachment"):
        return ""
    message = email.message.Message()
    message["Content-Disposition"] = disposition
    return message.get_filename() or params["request"]["url"].split("?")[0].rsplit("/", 1)[-1]


def _secrets_in(params: Json) -> List[str]:
    values = (text_of(cookie["value"]) for cookie in params["request"].get("cookies", ()))
    return [value for value in values if len(value) >= _SHORTEST_COOKIE_SECRET]


def cookie_of(cookie: Json) -> Cookie:
    return Cookie(
        name=cookie["name"],
        value=text_of(cookie["value"]),
        domain=cookie["domain"],
        path=cookie["path"],
        expires=cookie.get("expiry", -1),
        http_only=cookie["httpOnly"],
        secure=cookie["secure"],
        same_site={"strict": "Strict", "none": "None"}.get(cookie["sameSite"], "Lax"),
    )
