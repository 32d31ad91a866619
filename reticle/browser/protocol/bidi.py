"""Reads BiDi's events and cookies."""

import base64
from typing import Dict, List, Optional

from reticle.base.schema import Json
from reticle.browser.channel import DownloadNews, Listener, WireEvent
from reticle.browser.protocol.responses import with_response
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


def text_of(value: Json) -> str:
    return (
        str(value["value"])
        if value["type"] == "string"
        else base64.b64decode(value["value"]).decode("utf-8", "replace")
    )


def header(message: Json, name: str) -> str:
    return _headers(message).get(name, "")


def _headers(message: Json) -> Dict[str, str]:
    """Return its headers by their names in lower case. The values of a repeated one are joined by commas."""
    values: Dict[str, List[str]] = {}
    for field in message.get("headers", ()):
        values.setdefault(field["name"].lower(), []).append(text_of(field["value"]))
    return {name: ",".join(dict.fromkeys(texts)) for name, texts in values.items()}


def report(listener: Listener, method: str, frame: str, params: Json) -> None:
    """Tell a page's listener of a batch from the probe, a page load or a download."""
    if method == "script.message":
        listener.on_batch(frame, params["data"]["value"])
    elif method == "browsingContext.downloadEnd":
        listener.on_download(DownloadNews("ended", params["url"], "", params["status"], params.get("filepath") or ""))
    elif method in _LOAD_PHASES:
        if method == "browsingContext.downloadWillBegin":
            listener.on_download(DownloadNews("began", params["url"], params.get("suggestedFilename", "")))
        listener.on_load(_LOAD_PHASES[method], frame, params.get("navigation") or "")


def wire_event(method: str, frame: str, params: Json) -> Optional[WireEvent]:
    """Return what an event says of a request, or None if it is about something else."""
    if method not in _PHASES:
        return None
    request, response = params["request"], params.get("response", {})
    event = WireEvent(
        _PHASES[method],
        request["request"],
        frame,
        request["method"],
        request["url"].split("#")[0],
        _via(params),
        hop=params.get("redirectCount", 0),
        status=response.get("status"),
        error=params.get("errorText"),
    )
    return with_response(event, _headers(response))


def cookie_values(params: Json) -> List[str]:
    """Return the values of the cookies that an event's request carries."""
    return [text_of(cookie["value"]) for cookie in params["request"].get("cookies", ())]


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
