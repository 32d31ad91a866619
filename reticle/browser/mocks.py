"""Answers intercepted requests by rule."""

import base64
import json
import re
from typing import Callable, Optional, Sequence

import gevent

from reticle.browser.protocol.bidi import header
from reticle.model.mock import Mock
from reticle.record import UNSET
from reticle.schema import Json


def rule_for(rules: Sequence[Mock], request: Json) -> Optional[Mock]:
    method: str = header(request, "access-control-request-method") or request["method"]
    fitting = (rule for rule in rules if (rule.method or method).upper() == method)
    return next(
        (rule for rule in fitting if rule.url_contains in request["url"] and re.search(rule.pattern, request["url"])),
        None,
    )


def answer(send: Callable[[str, Json], None], rule: Optional[Mock], request: Json) -> None:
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
