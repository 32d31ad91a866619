"""Has Chromium count which parts of each script run, in a tab and in its frames and workers."""

import base64
import contextlib
import re
import time
from collections import OrderedDict
from typing import TYPE_CHECKING, Dict, List, Optional, Tuple
from urllib.parse import unquote_to_bytes, urljoin

import gevent
from gevent.pool import Group

from reticle.backend.coverage import throws
from reticle.base.errors import ReticleError
from reticle.base.schema import Json
from reticle.browser.protocol.rpc import Rpc
from reticle.model.coverage import Script
from reticle.sources.ownership import is_library, is_minified

MAX_KEPT_BYTES = 256 * 2**20
_SECONDS = 10
_MAX_THROWS = 300  # Between two counts. Each stops the page for a moment.
_OURS = re.compile(r"https?:|webpack(?:-internal)?:")
_START: List[Tuple[str, Json]] = [
    ("Profiler.enable", {}),
    ("Profiler.startPreciseCoverage", {"callCount": True, "detailed": True}),
    ("Debugger.enable", {"maxScriptsCacheSize": 50_000_000}),
    ("Debugger.setPauseOnExceptions", {"state": "all"}),
    ("Target.setAutoAttach", {"autoAttach": True, "waitForDebuggerOnStart": True, "flatten": True}),
]
# A document's counts go with it, so it is stopped for a moment as it leaves.
_STOP_ON_LEAVING = "DOMDebugger.setEventListenerBreakpoint", {"eventName": "beforeunload"}

if TYPE_CHECKING:
    Scripts = OrderedDict[str, Script]
else:
    Scripts = OrderedDict


class Profiler:
    def __init__(self, rpc: Rpc, scripts: Scripts) -> None:
        """Count into `scripts`, which has them by their hashes and outlives the browser."""
        self._rpc = rpc
        rpc.on_event(self._on_event)
        self._scripts = scripts
        self._tops: Dict[str, str] = {}  # The tab of each session.
        self._hashes: Dict[str, Dict[str, str]] = {}  # By session, then by the id that a script has there.
        self._starts: Dict[str, Tuple[int, int]] = {}  # Of each inline script in its document, by its hash.
        self._stacks: Dict[str, List[List[throws.Place]]] = {}  # Of the exceptions since the last count, by session.
        self._fetches, self._chores = Group(), Group()

    def attach(self, top: str) -> None:
        with contextlib.suppress(ReticleError):
            session = self._rpc.call("Target.attachToTarget", {"targetId": top, "flatten": True}, _SECONDS)["sessionId"]
            self._start(session, top, is_document=True)

    def watches(self, top: str) -> bool:
        return top in self._tops.values()

    def collect(self, top: Optional[str] = None, at: Optional[float] = None) -> None:
        """Take the counts of one tab, or of all. `at` is the time that they are to stand for."""
        sessions = [session for session, its_top in self._tops.items() if top in (None, its_top)]
        gevent.joinall([self._chores.spawn(self._collect, session, at) for session in sessions])

    def close(self) -> None:
        self._chores.kill(block=False)

    def _ask(self, session: str, method: str, params: Json) -> Json:
        return self._rpc.calls([(method, params)], _SECONDS, session)[0]

    def _start(self, session: str, top: str, is_document: bool) -> None:
        self._tops[session], self._hashes[session] = top, {}
        with contextlib.suppress(ReticleError):
            # These go together, as a target that waits may answer none of them before the last.
            commands = [*_START, *[_STOP_ON_LEAVING] * is_document, ("Runtime.runIfWaitingForDebugger", {})]
            self._rpc.calls(commands, _SECONDS, session)

    def _on_event(self, method: str, message: Json) -> None:
        session, params = message.get("sessionId", ""), message["params"]
        if method == "Target.detachedFromTarget":
            self._tops.pop(params["sessionId"], None)
            self._hashes.pop(params["sessionId"], None)
            self._stacks.pop(params["sessionId"], None)
        elif session not in self._tops:
            return
        elif method == "Target.attachedToTarget":
            is_frame = params["targetInfo"]["type"] == "iframe"
            self._chores.spawn(self._start, params["sessionId"], self._tops[session], is_frame)
        elif method == "Debugger.paused" and params["reason"] in ("exception", "promiseRejection"):
            self._chores.spawn(self._note_throw, session, params["callFrames"])
        elif method == "Debugger.paused":
            self._chores.spawn(self._collect_and_resume, session)
        elif method == "Debugger.scriptParsed":
            self._note_script(session, params)

    def _note_script(self, session: str, parsed: Json) -> None:
        url = parsed["url"]
        if not _OURS.match(url) or is_library(url) or is_minified(url):
            self._hashes[session].pop(parsed["scriptId"], None)  # Another process uses the same ids.
            return
        name = self._hashes[session][parsed["scriptId"]] = f"{url.partition('?')[0]} {parsed['hash']}"
        if parsed["startLine"] or parsed["startColumn"]:
            self._starts[name] = parsed["startLine"], parsed["startColumn"]
        if name not in self._scripts:
            script = self._scripts[name] = Script(url, "", parsed["length"], time.time())
            script.is_inline = bool(parsed["startLine"] or parsed["startColumn"]) and not parsed.get("hasSourceURL")
            self._fetches.spawn(self._fetch, session, script, parsed)
        self._scripts.move_to_end(name)

    def _fetch(self, session: str, script: Script, parsed: Json) -> None:
        """Fetch a script's text and its source map at once, as the next edit replaces the map."""
        link = parsed.get("sourceMapURL")
        with contextlib.suppress(ReticleError, KeyError, ValueError):
            script.lost_its_map = bool(link)
            script.text = self._ask(session, "Debugger.getScriptSource", {"scriptId": parsed["scriptId"]})[
                "scriptSource"
            ]
            script.source_map = self._load(session, urljoin(script.url, link)) if link else None
            script.lost_its_map = False
        while sum(kept.size for kept in self._scripts.values()) > MAX_KEPT_BYTES:
            self._starts.pop(self._scripts.popitem(last=False)[0], None)

    def _load(self, session: str, url: str) -> bytes:
        """Return a URL's content. The browser fetches it, as it has the cookies, and the page sees no request."""
        if url.startswith("data:"):
            kind, _, data = url.partition(",")
            return base64.b64decode(data) if kind.endswith(";base64") else unquote_to_bytes(data)
        options = {"disableCache": True, "includeCredentials": True}
        asked = {"frameId": self._tops[session], "url": url, "options": options}
        top_session = next(attached for attached, top in self._tops.items() if top == asked["frameId"])
        handle = {"handle": self._ask(top_session, "Network.loadNetworkResource", asked)["resource"]["stream"]}
        pieces: List[Json] = []
        while not (pieces and pieces[-1]["eof"]):
            pieces.append(self._ask(top_session, "IO.read", handle))
        self._ask(top_session, "IO.close", handle)
        return b"".join(
            base64.b64decode(piece["data"]) if piece.get("base64Encoded") else piece["data"].encode()
            for piece in pieces
        )

    def _collect_and_resume(self, session: str) -> None:
        self._collect(session)
        with contextlib.suppress(ReticleError):
            self._ask(session, "Debugger.resume", {})

    def _note_throw(self, session: str, frames: List[Json]) -> None:
        stack = []
        for place in (frame["location"] for frame in frames):
            name = self._hashes.get(session, {}).get(place["scriptId"])
            if name:
                top, left = self._starts.get(name, (0, 0))
                line = place["lineNumber"] - top
                stack.append(throws.Place(place["scriptId"], line, place["columnNumber"] - (0 if line else left)))
        stacks = self._stacks.setdefault(session, [])
        stacks.append(stack)
        with contextlib.suppress(ReticleError):
            if len(stacks) == _MAX_THROWS:
                self._ask(session, "Debugger.setPauseOnExceptions", {"state": "uncaught"})
            self._ask(session, "Debugger.resume", {})

    def _collect(self, session: str, at: Optional[float] = None) -> None:
        at = at or time.time()
        with contextlib.suppress(ReticleError):
            counted = self._ask(session, "Profiler.takePreciseCoverage", {})["result"]
            names, stacks = self._hashes.get(session, {}), self._stacks.pop(session, [])
            counts = {
                entry["scriptId"]: entry["functions"]
                for entry in counted
                if names.get(entry["scriptId"]) in self._scripts
            }
            scripts = {script_id: self._scripts[names[script_id]] for script_id in counts}
            if len(stacks) >= _MAX_THROWS:
                self._chores.spawn(self._pause_on_all_again, session)
            if any(stacks):
                self._fetches.join(_SECONDS)
                throws.add_skipped(stacks[:_MAX_THROWS], scripts, counts)
            for script_id, script in scripts.items():
                script.add_counts(counts[script_id], at)
        self._fetches.join(_SECONDS)

    def _pause_on_all_again(self, session: str) -> None:
        with contextlib.suppress(ReticleError):
            self._ask(session, "Debugger.setPauseOnExceptions", {"state": "all"})
