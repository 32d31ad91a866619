"""The hidden tab in which Chromium's driver leaves chromium-bidi, which translates between BiDi and CDP.

`onBidiMessage` and `sendBidiResponse` are that program's way in and way out.
"""

import contextlib
import json
from typing import Iterator, Optional

from gevent.queue import Queue

from reticle.base.schema import Json
from reticle.browser.errors import NoAnswer
from reticle.browser.probe import translator_script
from reticle.browser.protocol.rpc import Rpc
from reticle.browser.protocol.transport import Transport

_WAY_OUT = "sendBidiResponse"
_ENDINGS = ("Inspector.targetCrashed", "Inspector.detached")


def attach_to_translator(cdp: Rpc) -> Optional[str]:
    """Return a new CDP session with the translating tab, or None if there is no such tab."""
    targets = cdp.call("Target.getTargets", {})["targetInfos"]
    blank = [target for target in targets if target["url"].startswith("about:blank")]
    # A hidden tab's type is "other". A driver that does not hide it leaves a "page".
    for target in sorted(blank, key=lambda target: target["type"] != "other"):
        session = cdp.call("Target.attachToTarget", {"targetId": target["targetId"], "flatten": True})["sessionId"]
        (found,) = cdp.calls([("Runtime.evaluate", {"expression": "typeof onBidiMessage"})], session=session)
        if found["result"].get("value") == "function":
            return str(session)
        cdp.call("Target.detachFromTarget", {"sessionId": session})
    return None


def adjust_translator(cdp: Rpc, session: str) -> None:
    """Have it stop its own logging, and replace half an emoji. Do this after `Translator`, whose way out it wraps."""
    with contextlib.suppress(NoAnswer):  # A slow tab still runs the script, and must not fail the launch.
        cdp.calls([("Runtime.evaluate", {"expression": translator_script()})], 5, session)


class Translator(Transport):
    """Carries BiDi over CDP, as the driver did before it was ended."""

    def __init__(self, cdp: Rpc, session: str) -> None:
        self._cdp = cdp
        self._session = session
        self._arrived = Queue()
        cdp.on_event(self._on_cdp_event)
        cdp.on_close(self.close)
        cdp.calls([("Runtime.addBinding", {"name": _WAY_OUT})], session=session)

    def send(self, message: bytes) -> None:
        call = f"onBidiMessage({json.dumps(message.decode())})"
        self._cdp.post("Runtime.evaluate", {"expression": call}, self._session)

    def messages(self) -> Iterator[bytes]:
        return iter(self._arrived.get, None)

    def close(self) -> None:
        self._arrived.put(None)

    def _on_cdp_event(self, method: str, message: Json) -> None:
        if message.get("sessionId") != self._session:
            return
        if method == "Runtime.bindingCalled":
            self._arrived.put(message["params"]["payload"].encode("utf-8", "replace"))
        elif method in _ENDINGS:
            self.close()
