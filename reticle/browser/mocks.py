"""Answers intercepted requests by rule."""

import base64
import json
from typing import Any, Callable, List, Optional, Sequence

import gevent

from reticle.browser.protocol.bidi import header
from reticle.schema import Json, Key, check, refuse

MAX_RULES = 100
_MAX_DELAY_MS = 60_000
_RULE = {
    "urlContains": Key("string", required=True, aliases=("url",)),
    "method": Key("string"),
    "status": Key("integer"),
    "body": Key("any"),
    "contentType": Key("string"),
    "delayMs": Key("integer"),
    "abort": Key("boolean"),
}
_ANSWERING = {"status", "body", "contentType"}


def parse_rules(given: Sequence[Any]) -> List[Json]:
    if len(given) > MAX_RULES:
        raise refuse(f"there are {len(given)} mocks, and the most is {MAX_RULES}.")
    return [_parse_rule(rule, f"mock {number}") for number, rule in enumerate(given, 1)]


def _parse_rule(given: Any, where: str) -> Json:
    rule = check(given, _RULE, where)
    if not 200 <= rule.get("status", 200) <= 599:
        raise refuse(f'"status" in {where} must be from 200 to 599, not {rule["status"]}.')
    if rule.get("delayMs", 0) > _MAX_DELAY_MS:
        raise refuse(f'"delayMs" in {where} must be at most {_MAX_DELAY_MS}.')
    if not rule.get("contentType", "").isprintable():
        raise refuse(f'"contentType" in {where} must be one line of text.')
    if rule.get("abort") and _ANSWERING & set(rule):
        raise refuse(f'{where} has both "abort" and an answer. Keep one.')
    return rule


def rule_for(rules: Sequence[Json], request: Json) -> Optional[Json]:
    method: str = header(request, "access-control-request-method") or request["method"]
    return next(
        (
            rule
            for rule in rules
            if rule["urlContains"] in request["url"] and rule.get("method", method).upper() == method
        ),
        None,
    )


def answer(send: Callable[[str, Json], None], rule: Optional[Json], request: Json) -> None:
    """A rule with nothing but a delay lets the real request through, late."""
    which = {"request": request["request"]}
    only_delays = rule is not None and "delayMs" in rule and not rule.get("abort") and not _ANSWERING & set(rule)
    if rule and not only_delays and header(request, "access-control-request-method"):
        rule = {"status": 204}
    gevent.sleep((rule or {}).get("delayMs", 0) / 1000)
    if rule is None or only_delays:
        send("network.continueRequest", which)
    elif rule.get("abort"):
        send("network.failRequest", which)
    else:
        send("network.provideResponse", {**which, **_response(rule, request)})


def _response(rule: Json, request: Json) -> Json:
    body = rule.get("body", "")
    text = body if isinstance(body, str) else json.dumps(body)
    guessed = (
        "text/html"
        if text.lstrip().startswith("<")
        else "application/json"
        if text.lstrip()[:1] in ("{", "[")
        else "text/plain"
    )
    headers = {
        "Content-Type": rule.get("contentType", f"{guessed}; charset=utf-8"),
        "Cache-Control": "no-store",
        "Access-Control-Allow-Origin": header(request, "origin") or "*",
        "Access-Control-Allow-Credentials": "true",
        "Access-Control-Allow-Methods": header(request, "access-control-request-method") or "*",
        "Access-Control-Allow-Headers": header(request, "access-control-request-headers") or "*",
    }
    return {
        "statusCode": rule.get("status", 200),
        "reasonPhrase": "Mocked",
        "headers": [{"name": name, "value": {"type": "string", "value": value}} for name, value in headers.items()],
        "body": {"type": "base64", "value": base64.b64encode(text.encode("utf-8", "replace")).decode()},
    }
