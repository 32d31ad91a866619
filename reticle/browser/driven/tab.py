"""A tab in a browser that we drive, over WebDriver BiDi."""

import base64
import contextlib
import json
from typing import Dict, List, Optional, Sequence, Tuple

from reticle.base.errors import ReticleError
from reticle.base.schema import Json
from reticle.browser.channel import Box, Channel, FrameOffset, InputAction, Point, SessionStorage, Value
from reticle.browser.driven import dialogs, downloads, loading
from reticle.browser.driven.connection import Connection
from reticle.browser.driven.emulator import Emulator
from reticle.browser.driven.mocks import Mocking
from reticle.browser.driven.realms import Realms
from reticle.browser.driven.traffic import Traffic
from reticle.browser.errors import Closed, FrameGone, NoAnswer
from reticle.browser.protocol import bidi, input_actions
from reticle.browser.protocol.cdp import Cdp, Watcher, cookie_of
from reticle.browser.protocol.rpc import DEFAULT_SECONDS, Refused
from reticle.model.network.body import Body
from reticle.model.network.cookie import Cookie
from reticle.model.steps.emulation import Emulation
from reticle.model.steps.mock import Mock

# What the app has put there by a later document is left alone.
_RESTORE_SESSION = """() => {
  const given = GIVEN;
  if (origin !== given.origin || top !== window) return;
  for (const [key, value] of given.entries) {
    if (sessionStorage.getItem(key) === null) sessionStorage.setItem(key, value);
  }
}"""


class DrivenTab(Channel):
    sees_wire = True
    real_input = True

    def __init__(
        self, connection: Connection, tabs: Dict[str, "DrivenTab"], context: str, user_context: str, owns_context: bool
    ) -> None:
        """Join `tabs`, which has the browser's tabs by the id of each of their frames."""
        super().__init__()
        self.top = context
        self.starts_html_drags = self.mocks_pass_workers = not connection.is_firefox
        self.user_context = user_context
        self._connection = connection
        self._tabs = tabs
        self._owns_context = owns_context
        self._pointer: Optional[Point] = None
        self._size: Optional[Tuple[int, int]] = None
        self._mocking = Mocking(connection)
        self._emulator = Emulator(connection, context, user_context)
        self._preloads: Dict[str, Tuple[float, str]] = {}  # Each setter's value, and its script.
        self._has_login_dialog = False
        self._behind: Optional[DrivenTab] = None  # The tab that this one opened, while that is in front of it.
        self._traffic = Traffic(connection, self, self._mocking, lambda url: self._emulator.visit(url))
        self.realms = Realms(connection, self.command)
        tabs[context] = self

    @property
    def cdp(self) -> Optional[Cdp]:
        return self._connection.cdp_for(self.top)

    def adopt_popup(self, context: str, user_context: str) -> "DrivenTab":
        """Return the tab that this one's page has opened."""
        popup = DrivenTab(self._connection, self._tabs, context, user_context, owns_context=False)
        popup._traffic.opener, popup._traffic.logins = self, self._traffic.logins
        popup.shares_window = self.shares_window = True
        self._connection.greenlets.spawn(popup.attach_cdp, is_blank=False)
        self._connection.greenlets.spawn(self._go_behind, popup)
        return popup

    def _go_behind(self, popup: "DrivenTab") -> None:
        """Let the page know that a tab that it opened has the focus."""
        self._behind = popup
        if self.cdp:
            self.cdp.emulate_focus(self.top, False)

    def come_back(self) -> None:
        """Give the page the focus again, as when a person returns to it."""
        if self._behind:
            self._behind = None
            self.bring_to_front()
            if self.cdp:
                self.cdp.emulate_focus(self.top, True)

    def before_action(self) -> None:
        self.come_back()
        if self._has_login_dialog:  # It closes with its request.
            self._has_login_dialog = False
            self._connection.through_cdp(self.top, "Page.stopLoading", {})
        cdp = self._connection.cdp_for(self.top)
        if cdp:
            cdp.tidy(self.top)

    def attach_cdp(self, is_blank: bool) -> None:
        """Reach the tab over CDP too. One that is not blank may have requests under way, which only BiDi knows."""
        cdp, traffic = self._connection.cdp, self._traffic
        if cdp:
            with contextlib.suppress(ReticleError):
                cdp.attach(Watcher(self.top, lambda: self.listener, traffic.take_from_cdp, traffic.take_cookies))
                cdp.carry_events(self.top)
                if is_blank:
                    self._connection.translated_network.add_tab(self.top)
            self._connection.greenlets.spawn(self._stop_stack_capture)
        if self._connection.profiler:
            self._connection.profiler.attach(self.top)

    def _stop_stack_capture(self) -> None:
        """Keep Chromium from taking a deep stack for the translator at each Error, as React makes one an element."""
        with contextlib.suppress(ReticleError):
            self._connection.through_cdp(self.top, "Runtime.setMaxCallStackSizeToCapture", {"size": 0})

    def command(self, method: str, params: Json, seconds: float = DEFAULT_SECONDS) -> Json:
        if self.closed:
            raise Closed(self.closed)
        return self._connection.rpc.call(method, params, seconds)

    def ask(self, frame: str, call: str, seconds: float) -> str:
        return self.realms.ask(frame, call, seconds)

    def frame_in(self, frame: str, doc: str, element: int) -> Optional[str]:
        found = self.realms.run(frame, f"__reticleProbe.frameWindow({json.dumps(doc)}, {element:d})", 5)
        return str(found["value"]["context"]) if found.get("type") == "window" else None

    def evaluate(self, expression: str, seconds: float) -> Value:
        return Value.load(self.realms.evaluate(self.top, expression, seconds))

    def perform(self, steps: Sequence[InputAction], seconds: float, offset: Optional[FrameOffset] = None) -> None:
        # The pointer stays put across page loads, and a move to where it is hovers nothing.
        if steps[0].type == "move" and steps[0].point == self._pointer and len(steps) == 1:
            steps = [InputAction("move", (0, 0)), *steps]
        self._pointer = next((step.point for step in reversed(steps) if step.type == "move"), self._pointer)
        cdp, context = self._connection.cdp_for(self.top), self.top
        if offset and self._connection.is_firefox:
            # Firefox does not pass input on into another process's frame.
            context, (left, top) = offset
            steps = [step._replace(point=(step.point[0] - left, step.point[1] - top)) for step in steps]
        try:
            if cdp and cdp.can_perform(steps):
                cdp.perform(self.top, steps, seconds)
            else:
                self.command(
                    "input.performActions", {"context": context, "actions": input_actions.for_bidi(steps)}, seconds
                )
        except Refused as refusal:
            if refusal.error in ("invalid argument", "move target out of bounds"):
                raise
            # Input that navigates or closes the page cuts its own command short.
            self._connection.later("input.releaseActions", {"context": self.top})

    def navigate(self, url: str, seconds: float) -> None:
        logins = self._traffic.logins
        logins.app = logins.app or (url if url.startswith("http") else "")
        self._emulator.visit(url)
        self._load("browsingContext.navigate", {"url": url}, seconds)

    def reload(self, hard: bool, seconds: float) -> None:
        try:
            self._load("browsingContext.reload", {"ignoreCache": True} if hard else {}, seconds)
        except Refused:
            # Firefox's BiDi has no ignoreCache, but its location.reload() has an argument for it.
            with contextlib.suppress(FrameGone):
                self.realms.run(self.top, "location.reload(true)", seconds)

    def _load(self, method: str, params: Json, seconds: float) -> None:
        self._has_login_dialog = False
        self.come_back()
        if self._pointer not in (None, (0, 0)) and not self._connection.cdp_for(self.top):
            # Firefox would start the next page with whatever is under the pointer hovered.
            with contextlib.suppress(NoAnswer):
                self.perform([InputAction("move", (0, 0))], 2)
        if self.closed:
            raise Closed(self.closed)
        traffic = self._traffic
        traffic.load_error = ""
        if traffic.logins.credentials:  # `use_login` has only begun this, and a dialog would swallow all input.
            self._connection.intercepts.hold_challenges()
        loading.load(self._connection, method, {**params, "context": self.top}, seconds, lambda: traffic.load_error)

    def traverse(self, steps: int, seconds: float) -> None:
        try:
            self.command("browsingContext.traverseHistory", {"context": self.top, "delta": steps}, seconds)
        except Refused:
            raise ReticleError(
                "no_history", f"there is no page to go {'back' if steps < 0 else 'forward'} to. Give a url."
            ) from None

    def bring_to_front(self) -> None:
        self._connection.attempt("browsingContext.activate", {"context": self.top})

    def run_in(self, frame: str, script: str, seconds: float) -> bool:
        self.realms.value_of(frame, script, seconds)
        return True

    def open_beside(self, session_storage: SessionStorage) -> "DrivenTab":
        context = self._connection.new_context(self.user_context, in_background=True)
        tab = DrivenTab(self._connection, self._tabs, context, self.user_context, owns_context=False)
        tab.attach_cdp(is_blank=True)
        if self._size:
            tab.resize(*self._size)
        tab._traffic.logins = self._traffic.logins
        if tab.cdp:
            tab.cdp.pass_cache_by(context)
        tab.command("network.setCacheBehavior", {"cacheBehavior": "bypass", "contexts": [context]})
        if session_storage.entries:
            declaration = _RESTORE_SESSION.replace("GIVEN", json.dumps(session_storage.to_json()))
            tab.command("script.addPreloadScript", {"functionDeclaration": declaration, "contexts": [context]})
        # Its permissions are this tab's already, and it is there to ask the server.
        tab.emulate(self.emulation.replace(permissions=None, offline=None, passkey=None))
        tab.preload("shiftDate", self._preloads["shiftDate"][0] if "shiftDate" in self._preloads else None)
        return tab

    def revive(self) -> None:
        hung, rules = self.top, self.mocks
        self.top = self._connection.new_context(self.user_context)
        self._tabs[self.top] = self
        self._connection.attempt("browsingContext.close", {"context": hung})
        self._connection.translated_network.remove_tab(hung)
        self.attach_cdp(is_blank=True)
        self.mock(rules)
        self._emulator = Emulator(self._connection, self.top, self.user_context)
        self.emulate(self.emulation)
        for setter, (value, _) in list(self._preloads.items()):
            self.preload(setter, value)

    def close(self) -> None:
        if self.closed:
            return
        if self._connection.profiler:
            self._connection.profiler.collect(self.top)
        self._connection.attempt("browsingContext.close", {"context": self.top})
        self.mark_closed("the page was closed")

    def mark_closed(self, why: str) -> None:
        if self.closed:
            return
        self.closed = why
        for opener in {tab for tab in self._tabs.values() if tab._behind is self}:
            self._connection.greenlets.spawn(opener.come_back)
        if self._owns_context and not self._connection.rpc.closed:
            self._connection.later("browser.removeUserContext", {"userContext": self.user_context})
            for popup in {tab for tab in self._tabs.values() if tab.user_context == self.user_context}:
                popup.mark_closed(why)
        if not self._connection.rpc.closed:
            self._connection.greenlets.spawn(self._mocking.end)
            self._connection.greenlets.spawn(self._emulator.withdraw_permissions)
        for frame in [frame for frame, tab in self._tabs.items() if tab is self]:
            del self._tabs[frame]
        self._connection.translated_network.remove_tab(self.top)
        if self._connection.cdp:
            self._connection.cdp.detach(self.top)

    def cookies(self) -> List[Cookie]:
        if self.cdp:  # Chromium's BiDi gives a cookie that has no SameSite as None, which a browser treats otherwise.
            return [cookie_of(cookie) for cookie in self.cdp.cookies(self.user_context)]
        found = self.command(
            "storage.getCookies", {"partition": {"type": "storageKey", "userContext": self.user_context}}
        )
        return [bidi.cookie_of(cookie) for cookie in found["cookies"]]

    def response_body(self, request: str) -> Optional[str]:
        try:
            if self.cdp and self.cdp.wire.reports(request):
                return self.cdp.response_body(request)
            data = self.command("network.getData", {"request": request, "dataType": "response"}, 2)["bytes"]
        except ReticleError:
            return None
        return bidi.text_of(data)

    def screenshot(self, box: Optional[Box], whole_document: bool, as_jpeg: bool = False) -> bytes:
        self.come_back()
        params: Json = {"context": self.top, "origin": "document" if whole_document else "viewport"}
        if as_jpeg:
            params["format"] = {"type": "image/jpeg", "quality": 0.7}
        if box:
            params["clip"] = {"type": "box", **box.to_json()}
        return base64.b64decode(self.command("browsingContext.captureScreenshot", params, 40)["data"])

    def resize(self, width: int, height: int) -> None:
        self._size = width, height
        self.command(
            "browsingContext.setViewport", {"context": self.top, "viewport": {"width": width, "height": height}}
        )

    def mock(self, rules: Sequence[Mock]) -> None:
        self._mocking.replace(rules, self.top)
        self.mocks = self._mocking.rules

    def emulate(self, wanted: Emulation) -> None:
        self._emulator.apply(wanted)
        self.emulation = wanted

    def downloaded(self, path: str) -> Optional[Body]:
        return downloads.read(self._connection, self.user_context, path)

    def use_login(self, credentials: Optional[str], first_party: Sequence[str]) -> None:
        self._traffic.logins.credentials, self._traffic.logins.first_party = credentials, first_party
        if credentials:
            self._connection.greenlets.spawn(self._connection.intercepts.hold_challenges)

    def preload(self, setter: str, value: Optional[float]) -> None:
        if setter in self._preloads:
            self._connection.attempt("script.removePreloadScript", {"script": self._preloads.pop(setter)[1]})
        if value is not None:
            call = f"() => {{ queueMicrotask(() => __reticleProbe.{setter}({value:.0f})) }}"
            added = self.command("script.addPreloadScript", {"functionDeclaration": call, "contexts": [self.top]})
            self._preloads[setter] = value, added["script"]

    def on_event(self, method: str, frame: str, params: Json) -> None:
        if method.startswith("network."):
            self._traffic.take_from_bidi(method, frame, params)
        elif method == "browsingContext.userPromptOpened":
            dialogs.answer(self._connection, params, self.dialog_answer, self.listener)
        elif method == "script.realmCreated" and params["type"] == "window" and not params.get("sandbox"):
            self.realms.by_frame[frame] = params["realm"]
            if self._connection.cdp and frame == self.top:
                self._connection.greenlets.spawn(self._connection.cdp.carry_events, frame)
        elif method == "browsingContext.contextDestroyed":
            self.realms.by_frame.pop(frame, None)
            self._tabs.pop(frame, None)
            if frame == self.top:
                self.mark_closed("the page was closed")
        if self.listener:
            bidi.report(self.listener, method, frame, params)

    @property
    def may_hide_a_challenge(self) -> bool:
        return not self._connection.intercepts.holds_challenges

    def send_test_key(self) -> None:
        self._connection.through_cdp(self.top, "Input.dispatchKeyEvent", {"type": "keyUp", "key": "F24"})

    def challenged(self, url: str) -> None:
        self._has_login_dialog = True
        self._connection.intercepts.hold_challenges()
        self._traffic.tell_of_challenge(url)
