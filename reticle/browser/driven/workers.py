"""Workers have no probe, so what they request and log is taken from the browser, and handed to their pages."""

from collections import OrderedDict
from typing import List, Mapping

from reticle.base.schema import Json
from reticle.browser.driven.connection import Connection
from reticle.browser.driven.tab import DrivenTab
from reticle.model.event import ConsoleLine

_MAX_WORKERS = 500
_MAX_TEXT = 4000


class Workers:
    def __init__(self, connection: Connection, tabs: Mapping[str, DrivenTab]) -> None:
        self._connection = connection
        self._tabs = tabs
        self._scripts: OrderedDict[str, str] = OrderedDict()  # By realm.

    def on_realm(self, realm: Json) -> None:
        if realm["type"] != "dedicated-worker":
            return
        if not self._scripts:
            # Not before: log events double the cost of each line that any page writes.
            self._connection.later("session.subscribe", {"events": ["log.entryAdded"]})
        self._scripts[realm["realm"]] = realm["origin"]
        if len(self._scripts) > _MAX_WORKERS:
            self._scripts.popitem(last=False)

    def on_log(self, entry: Json) -> None:
        frames: List[Json] = entry.get("stackTrace", {}).get("callFrames", [])
        # Firefox gives a worker's line its page's realm, so there it is known by the worker's script.
        is_a_workers = entry["source"]["realm"] in self._scripts or (
            frames and frames[-1]["url"] in self._scripts.values()
        )
        tab = self._tabs.get(entry["source"].get("context", ""))
        if not is_a_workers or not tab or not tab.listener:
            return
        uncaught = entry["type"] == "javascript" and entry["level"] == "error"
        text = ("Uncaught " if uncaught else "") + (entry["text"] or "")
        line = ConsoleLine(
            level="log" if entry.get("method") == "log" else entry["level"],
            text=text[:_MAX_TEXT],
            cut=len(text) > _MAX_TEXT,
            uncaught=uncaught,
            stack=[f"{frame['url']}:{frame['lineNumber'] + 1}:{frame['columnNumber'] + 1}" for frame in frames],
        )
        tab.listener.on_event(line)

    def on_request(self, method: str, params: Json) -> None:
        """Tell each page that shares a worker's cookies of its request, as Chromium names no page for it."""
        jar = None if params["context"] else params.get("userContext", "default")
        tabs = sorted({tab for tab in self._tabs.values() if tab.user_context == jar}, key=lambda tab: not tab.mocks)
        if params.get("isBlocked") and not tabs:
            self._let_go(method, params["request"]["request"])
        for index, tab in enumerate(tabs):
            tab.on_event(method, "", {**params, "isBlocked": params.get("isBlocked") and not index})

    def _let_go(self, method: str, request: str) -> None:
        if method == "network.authRequired":
            self._connection.later("network.continueWithAuth", {"request": request, "action": "cancel"})
        else:
            release = self._connection.intercepts.release
            self._connection.greenlets.spawn(release, "network.continueRequest", {"request": request})
