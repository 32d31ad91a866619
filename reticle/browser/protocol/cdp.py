"""Chromium's own protocol, for the top frame's probe, the mouse, a tab's requests, and what BiDi cannot do.

BiDi passes through a translating tab, which makes each round trip several times longer.
"""

import base64
import contextlib
import time
from typing import Callable, Dict, List, NamedTuple, Optional, Sequence, Tuple

import gevent

from reticle.base.errors import ReticleError
from reticle.base.schema import Json
from reticle.browser.channel import InputAction, Listener, WireEvent
from reticle.browser.errors import FrameGone
from reticle.browser.protocol.input_actions import BUTTONS
from reticle.browser.protocol.network import Wire
from reticle.browser.protocol.rpc import Refused, Rpc
from reticle.model.network.cookie import Cookie

_BINDING = "__reticleOut"
_ACTIONS_A_COLLECTION = 100
_BUTTON_BITS = (1, 4, 2)
_MOUSE_EVENTS = {"move": "mouseMoved", "down": "mousePressed", "up": "mouseReleased"}


# Bodies are kept for claims about documents. Durable ones outlast their page.
_NETWORK = {
    "maxTotalBufferSize": 16 * 2**20,
    "maxResourceBufferSize": 4 * 2**20,
    "maxPostDataSize": 1,
    "enableDurableMessages": True,
}


# A worker's requests are told of partly in its own target and partly in its page's, so both must be read together.
_WORKERS = {"autoAttach": True, "waitForDebuggerOnStart": True, "flatten": True, "filter": [{"type": "worker"}]}
_FOLLOW_REQUESTS: Sequence[Tuple[str, Json]] = (("Network.enable", _NETWORK), ("Target.setAutoAttach", _WORKERS))


class Watcher(NamedTuple):
    """Who is told of a tab's events."""

    top: str
    listener: Callable[[], Optional[Listener]]
    on_request: Callable[[WireEvent], None]
    on_cookies: Callable[[Sequence[str]], None]


class Cdp:
    def __init__(self, rpc: Rpc, translator: Optional[str]) -> None:
        """`translator` is the session with the translating tab, if there is one."""
        self._rpc = rpc
        rpc.on_event(self._on_event)
        self._sessions: Dict[str, str] = {}  # By top-level frame, whose BiDi id is its CDP target's.
        self._watchers: Dict[str, Watcher] = {}  # By the session of each tab, and of each of its workers.
        self.wire = Wire()
        self._translator = translator
        self._collect_in: Dict[str, int] = {}  # How many more actions, by top-level frame.

    def attach(self, watcher: Watcher) -> None:
        top = watcher.top
        session = self._rpc.call("Target.attachToTarget", {"targetId": top, "flatten": True}, 5)["sessionId"]
        self._watchers[session] = watcher
        focus = "Emulation.setFocusEmulationEnabled", {"enabled": True}
        nowhere: Tuple[str, Json] = ("Emulation.setGeolocationOverride", {})  # Or an outside service would be asked.
        self._rpc.calls([*_FOLLOW_REQUESTS, focus, nowhere], 5, session)
        self._sessions[top] = session

    def emulate_focus(self, top: str, is_on: bool) -> None:
        """Have a page act as if it were in front, whichever tab is; or no longer."""
        with contextlib.suppress(ReticleError, KeyError):
            self._rpc.calls([("Emulation.setFocusEmulationEnabled", {"enabled": is_on})], 5, self._sessions[top])

    def carry_events(self, top: str) -> None:
        """Give a new document a way out that stays open while the next one loads, as BiDi's does not."""
        named = {"name": _BINDING}
        hand_over = {"expression": f"window.__reticleProbe?.sendThrough('{_BINDING}')"}
        with contextlib.suppress(ReticleError, KeyError):
            self._rpc.calls(
                [("Runtime.removeBinding", named), ("Runtime.addBinding", named), ("Runtime.evaluate", hand_over)],
                5,
                self._sessions[top],
            )

    def tidy(self, top: str) -> None:
        """Count an action, and now and then have the page and the translating tab collect their garbage.

        V8 lets each grow by some 100 MB first. A large heap takes long, so it is asked less often: 1 ms an action.
        """
        self._collect_in[top] = self._collect_in.get(top, _ACTIONS_A_COLLECTION) - 1
        if self._collect_in[top] <= 0:
            began = time.monotonic()
            for session in filter(None, (self._sessions[top], self._translator)):
                with contextlib.suppress(ReticleError):
                    self._rpc.calls([("HeapProfiler.collectGarbage", {})], 2, session)
            self._collect_in[top] = max(_ACTIONS_A_COLLECTION, int(1000 * (time.monotonic() - began)))

    def detach(self, top: str) -> None:
        self._collect_in.pop(top, None)
        closed = self._watchers.get(self._sessions.pop(top, ""))
        if closed:
            self.wire.stop_reporting(closed.on_request)
        self._watchers = {session: watcher for session, watcher in self._watchers.items() if watcher.top != top}

    def reaches(self, frame: str) -> bool:
        return frame in self._sessions and not self._rpc.closed

    def evaluate(self, top: str, expression: str, seconds: float) -> Optional[object]:
        try:
            (reply,) = self._rpc.calls(
                [("Runtime.evaluate", {"expression": expression, "awaitPromise": True})], seconds, self._sessions[top]
            )
        except Refused as refusal:
            raise FrameGone(refusal.detail) from None
        return reply["result"].get("value")  # type: ignore[no-any-return]

    @staticmethod
    def can_perform(actions: Sequence[InputAction]) -> bool:
        return all(action.type in _MOUSE_EVENTS for action in actions)

    def perform(self, top: str, actions: Sequence[InputAction], seconds: float) -> None:
        """Send mouse events without waiting in between, as a move alone is held back until the next frame."""
        commands: List[Tuple[str, Json]] = []
        presses = 0
        for action in actions:
            presses += action.type == "down"
            event: Json = {"type": _MOUSE_EVENTS[action.type], "x": action.point[0], "y": action.point[1]}
            if action.type != "move":
                event.update(
                    button=BUTTONS[action.number],
                    buttons=_BUTTON_BITS[action.number] * (action.type == "down"),
                    clickCount=presses,
                )
            commands.append(("Input.dispatchMouseEvent", event))
        self._rpc.calls(commands, seconds, self._sessions[top])

    def cookies(self, user_context: str) -> List[Json]:
        where = {} if user_context == "default" else {"browserContextId": user_context}
        return list(self._rpc.call("Storage.getCookies", where)["cookies"])

    def set_cookie(self, top: str, cookie: Json) -> None:
        self._rpc.calls([("Network.setCookie", cookie)], 5, self._sessions[top])

    def pass_cache_by(self, top: str) -> None:
        self._rpc.calls([("Network.setCacheDisabled", {"cacheDisabled": True})], 5, self._sessions[top])

    def response_body(self, request: str) -> str:
        session = self.wire.session_of(request)
        (reply,) = self._rpc.calls([("Network.getResponseBody", {"requestId": request})], 2, session)
        if reply["base64Encoded"]:
            return base64.b64decode(reply["body"]).decode("utf-8", "replace")
        return str(reply["body"])

    def _on_event(self, method: str, message: Json) -> None:
        session = message.get("sessionId", "")
        watcher = self._watchers.get(session)
        if not watcher:
            return
        params, listener = message["params"], watcher.listener()
        if method == "Target.attachedToTarget":
            self._watchers[params["sessionId"]] = watcher
            gevent.spawn(self._start_worker, params["sessionId"])
        elif method == "Target.detachedFromTarget":
            self._watchers.pop(params["sessionId"], None)
        elif method == "Network.requestWillBeSentExtraInfo":
            sent = [entry for entry in params["associatedCookies"] if not entry.get("blockedReasons")]
            watcher.on_cookies([entry["cookie"]["value"] for entry in sent])
        elif listener and method == "Runtime.bindingCalled":
            listener.on_batch(watcher.top, params["payload"])
        elif listener and method == "Network.responseReceivedExtraInfo":
            listener.on_status(params["requestId"], params["statusCode"])
        self.wire.take(method, params, session, watcher.on_request)

    def _start_worker(self, session: str) -> None:
        """Follow a worker's requests, and let it run. It may answer none of these commands before the last."""
        with contextlib.suppress(ReticleError):
            self._rpc.calls([*_FOLLOW_REQUESTS, ("Runtime.runIfWaitingForDebugger", {})], 5, session)


def cookie_of(cookie: Json) -> Cookie:
    partition = cookie.get("partitionKey") or {}
    return Cookie.load({**cookie, "partitionKey": partition.get("topLevelSite")}).replace(
        same_site=cookie.get("sameSite", "Lax"), is_cross_site=partition.get("hasCrossSiteAncestor")
    )
