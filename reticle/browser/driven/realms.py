"""Runs script in a driven tab's frames: the probe's calls, and the agent's own expressions."""

import contextlib
import json
from typing import Callable, Dict, Optional

from reticle.base.errors import ReticleError
from reticle.base.schema import Json
from reticle.browser.driven.connection import PROBE_CHANNEL, Connection
from reticle.browser.errors import FrameGone
from reticle.browser.probe import probe_function
from reticle.browser.protocol.rpc import Refused

_UNREADABLE = json.dumps({"value": "[unreadable]", "cut": False})


class Realms:
    def __init__(self, connection: Connection, command: Callable[[str, Json, float], Json]) -> None:
        self._connection = connection
        self._command = command
        self.by_frame: Dict[str, str] = {}

    def ask(self, frame: str, call: str, seconds: float) -> str:
        expression = f"window.__reticleProbe?.answer({json.dumps(call)})"
        with self._connection.checking_on_silence():
            reply = self.value_of(frame, expression, seconds)
        if reply is None:
            # A first blank document, an error page or a sandboxed frame may not have run the preload script.
            with contextlib.suppress(Refused):
                self._call(frame, probe_function(), PROBE_CHANNEL, seconds)
            reply = self.value_of(frame, expression, seconds)
        if not isinstance(reply, str):
            raise FrameGone("it has no probe")
        return reply

    def run(self, frame: str, expression: str, seconds: float) -> Json:
        """Return the result in BiDi's form, or nothing if the expression threw."""
        target = self._target(frame)
        try:
            outcome = self._command(
                "script.evaluate", {"expression": expression, "target": target, "awaitPromise": True}, seconds
            )
        except Refused as refusal:
            if refusal.error == "no such frame" and self._target(frame) == target:
                self.by_frame.pop(frame, None)
            raise FrameGone(refusal.detail) from None
        return dict(outcome.get("result", {}))

    def evaluate(self, frame: str, expression: str, seconds: float) -> Json:
        """Return an expression's value. The browser gives only a handle, which the probe turns into bounded JSON."""
        by_handle = {"resultOwnership": "root", "serializationOptions": {"maxObjectDepth": 0}}
        call = {"expression": expression, "target": self._target(frame), "awaitPromise": True, **by_handle}
        outcome = self._command("script.evaluate", call, seconds)
        if outcome["type"] == "exception":
            raise ReticleError("script_error", f"the expression threw {outcome['exceptionDetails']['text'][:500]}")
        handle = outcome["result"].get("handle")
        argument = {"handle": handle} if handle else outcome["result"]
        described = self._call(frame, "value => __reticleProbe.describe(value)", argument, seconds)
        if handle:
            self._connection.later("script.disown", {"handles": [handle], "target": call["target"]})
        return dict(json.loads(described.get("result", {}).get("value", _UNREADABLE)))

    def value_of(self, frame: str, expression: str, seconds: float) -> Optional[object]:
        cdp = self._connection.cdp_for(frame)
        return cdp.evaluate(frame, expression, seconds) if cdp else self.run(frame, expression, seconds).get("value")

    def _call(self, frame: str, function: str, argument: Json, seconds: float) -> Json:
        call = {"functionDeclaration": function, "arguments": [argument], "awaitPromise": False}
        return self._command("script.callFunction", {**call, "target": self._target(frame)}, seconds)

    def _target(self, frame: str) -> Json:
        """Return BiDi's target for a frame: its realm, if that is known.

        A same-origin popup or frame keeps the realm of its first, blank document. Asked by frame, Chromium would
        wait for ever for a new one.
        """
        return {"realm": self.by_frame[frame]} if frame in self.by_frame else {"context": frame}
