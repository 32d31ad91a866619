"""Holds a browser's requests back, and lets each go with its answer.

Chromium's BiDi sometimes sends the answer for a worker's request to the worker, which cannot take it, and the request
would hang. Such an answer is given again in Chromium's own protocol, to the session that holds the request.
"""

import contextlib
from collections import OrderedDict
from typing import Tuple

from gevent.lock import Semaphore

from reticle.base.errors import ReticleError
from reticle.base.schema import Json
from reticle.browser.protocol.bidi import text_of
from reticle.browser.protocol.rpc import Refused, Rpc
from reticle.browser.protocol.translated_network import TranslatedNetwork

PAUSED = "goog:cdp.Fetch.requestPaused"
_MAX_BODY = 1 << 20
_MAX_HELD = 1000
_ANSWER_SECONDS = 5


class Intercepts:
    def __init__(self, rpc: Rpc, network: TranslatedNetwork, is_chromium: bool) -> None:
        self._rpc = rpc
        self._network = network
        self._must_subscribe = is_chromium
        self._keeps_bodies = False
        self.holds_challenges = False
        self._adding = Semaphore()
        self._held: OrderedDict[str, Json] = OrderedDict()  # By BiDi's id for the request.

    def add(self, owner: object) -> str:
        """Hold every request of the browser, as Chromium ties no worker to a page, and return the intercept's id."""
        self._network.require(owner)
        if self._must_subscribe:
            with contextlib.suppress(Refused):
                self._rpc.call("session.subscribe", {"events": [PAUSED]})
            self._must_subscribe = False
        return str(self._rpc.call("network.addIntercept", {"phases": ["beforeRequestSent"]})["intercept"])

    @property
    def fetch_settings(self) -> Json:
        """Return what Chromium's BiDi gives to Fetch.enable while there is an intercept."""
        everything = {"urlPattern": "*", "requestStage": "Request"}
        return {"patterns": [everything], "handleAuthRequests": self.holds_challenges}

    def hold_challenges(self) -> None:
        """Have each later demand for authentication wait for our answer. That slows each of Chromium's requests."""
        with self._adding, contextlib.suppress(ReticleError):
            if not self.holds_challenges:
                self.holds_challenges = True
                self._network.require(self)
                self._rpc.call("network.addIntercept", {"phases": ["authRequired"]})

    def keep_bodies(self) -> None:
        if not self._keeps_bodies:
            self._rpc.call("network.addDataCollector", {"dataTypes": ["request"], "maxEncodedDataSize": _MAX_BODY})
            self._keeps_bodies = True

    def body_of(self, request: Json) -> str:
        """Return what a held request sends, if bodies are kept."""
        if "goog:postData" in request:
            return str(request["goog:postData"])
        with contextlib.suppress(ReticleError):
            asked = {"request": request["request"], "dataType": "request"}
            return text_of(self._rpc.call("network.getData", asked, _ANSWER_SECONDS)["bytes"])
        return ""

    def on_paused(self, event: Json) -> None:
        paused = event["params"]
        self._held[paused.get("networkId", "")] = {"session": event["session"], "id": paused["requestId"]}
        if len(self._held) > _MAX_HELD:
            self._held.popitem(last=False)

    def release(self, method: str, answer: Json) -> None:
        """Send one of BiDi's answers. The request may have gone away meanwhile."""
        with contextlib.suppress(ReticleError):
            try:
                self._rpc.call(method, answer, _ANSWER_SECONDS)
            except Refused:
                if answer["request"] in self._held and method != "network.continueWithAuth":
                    self._release_directly(self._held[answer["request"]], *_in_cdp(method, answer))

    def _release_directly(self, held: Json, method: str, params: Json) -> None:
        command = {"session": held["session"], "method": method, "params": {"requestId": held["id"], **params}}
        self._rpc.call("goog:cdp.sendCommand", command, _ANSWER_SECONDS)


def _in_cdp(method: str, answer: Json) -> Tuple[str, Json]:
    if method == "network.continueRequest":
        return "Fetch.continueRequest", {}
    if method == "network.failRequest":
        return "Fetch.failRequest", {"errorReason": "Failed"}
    return "Fetch.fulfillRequest", {
        "responseCode": answer["statusCode"],
        "responsePhrase": answer["reasonPhrase"],
        "responseHeaders": [{"name": field["name"], "value": field["value"]["value"]} for field in answer["headers"]],
        "body": answer["body"]["value"],
    }
