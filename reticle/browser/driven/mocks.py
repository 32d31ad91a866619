"""Answers intercepted requests by rule."""

import base64
import contextlib
import json
import re
from typing import Callable, List, Optional, Sequence, Set

import gevent

from reticle.base.record import UNSET
from reticle.base.schema import Json
from reticle.browser.driven.connection import Connection
from reticle.browser.protocol.bidi import header
from reticle.browser.protocol.rpc import Refused
from reticle.model.steps.mock import Mock
from reticle.verdict.claims.search import request_has, url_has


class Mocking:
    """One tab's rules, and how often each may still answer."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._intercept: Optional[str] = None
        self.rules: List[Mock] = []
        self.answered: Set[str] = set()  # The open requests that a rule answers.

    def replace(self, rules: Sequence[Mock], context: str) -> None:
        connection, replaced = self._connection, self._intercept
        if any(rule.request_contains for rule in rules):
            connection.intercepts.keep_bodies()
        self.rules = [rule.replace() for rule in rules]
        self._intercept = connection.intercepts.add(self) if rules else None
        if replaced:
            connection.attempt("network.removeIntercept", {"intercept": replaced})
        if not connection.is_firefox:
            with contextlib.suppress(Refused):
                self._tell_chromium(context)
        if not rules:
            connection.translated_network.release(self)

    def _tell_chromium(self, context: str) -> None:
        connection = self._connection
        # It holds no request that a service worker takes.
        connection.through_cdp(context, "Network.setBypassServiceWorker", {"bypass": bool(self.rules)})
        if self.rules:
            # A document that was loading when another tab began to intercept is missed until this is said again.
            connection.through_cdp(context, "Fetch.enable", connection.intercepts.fetch_settings)

    def end(self) -> None:
        if self._intercept:
            self._connection.attempt("network.removeIntercept", {"intercept": self._intercept})
            self._connection.translated_network.release(self)

    def take(self, request: Json) -> None:
        """Let a held request go, with the answer of the first rule that fits."""
        asks_leave_for = header(request, "access-control-request-method")
        fitting = [rule for rule in self.rules if _fits(rule, asks_leave_for or request["method"], request["url"])]
        if not asks_leave_for and any(rule.request_contains for rule in fitting):
            body = self._connection.intercepts.body_of(request)
            fitting = [rule for rule in fitting if request_has(body, rule.request_contains or "")]
        rule = next((rule for rule in fitting if rule.times != 0), None)
        if rule:
            self.answered.add(request["request"])
        if rule and rule.times and not asks_leave_for:
            rule.times -= 1
        _answer(self._connection.intercepts.release, rule, request)


def _fits(rule: Mock, method: str, url: str) -> bool:
    is_method = (rule.method or method).upper() == method
    return is_method and url_has(url, rule.url_contains) and bool(re.search(rule.pattern, url))


def _answer(send: Callable[[str, Json], None], rule: Optional[Mock], request: Json) -> None:
    which = {"request": request["request"]}
    if rule and not rule.only_delays and header(request, "access-control-request-method"):
        rule = Mock(url_contains="", status=204)
    gevent.sleep((rule.delay_ms or 0) / 1000 if rule else 0)
    if rule is None or rule.only_delays:
        send("network.continueRequest", which)
    elif rule.abort:
        send("network.failRequest", which)
    else:
        send("network.provideResponse", {**which, **_response(rule, request)})


def _response(rule: Mock, request: Json) -> Json:
    text = "" if rule.body is UNSET else rule.body if isinstance(rule.body, str) else json.dumps(rule.body)
    guessed = (
        "text/html"
        if text.lstrip().startswith("<")
        else "application/json"
        if text.lstrip()[:1] in ("{", "[")
        else "text/plain"
    )
    headers = {
        "Content-Type": rule.content_type or f"{guessed}; charset=utf-8",
        "Cache-Control": "no-store",
        "Access-Control-Allow-Origin": header(request, "origin") or "*",
        "Access-Control-Allow-Credentials": "true",
        "Access-Control-Allow-Methods": header(request, "access-control-request-method") or "*",
        "Access-Control-Allow-Headers": header(request, "access-control-request-headers") or "*",
    }
    return {
        "statusCode": rule.status or 200,
        "reasonPhrase": "Mocked",
        "headers": [{"name": name, "value": {"type": "string", "value": value}} for name, value in headers.items()],
        "body": {"type": "base64", "value": base64.b64encode(text.encode("utf-8", "replace")).decode()},
    }
