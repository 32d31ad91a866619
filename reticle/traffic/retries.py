"""Whether one write repeats another. A field may differ only if both its name and its values say that it is no data."""

import re
from datetime import datetime
from typing import Any, Optional
from urllib.parse import urlsplit

from reticle.model.event import Outgoing
from reticle.model.network.request import Request
from reticle.traffic.payloads import form_fields

_COUNTER = re.compile(r"(?:attempts?|retry|retries|try|tries)(?:count|number|no)?")
_TIME = re.compile(
    r"|t|ts|now|(?:client|request)?time(?:stamp)?|(?:sent|created|updated|requested)at|cachebust(?:er)?|xamzdate"
)
_UNIX_TIME = re.compile(r"1\d{9}(?:\d{3})?(?:\.\d+)?")
_ISO_TIME = re.compile(r"\d{4}-?\d\d-?\d\dT\d\d:?\d\d:?\d\d")
_PER_ATTEMPT = re.compile(
    r".*(?:csrf|xsrf|nonce|captcha).*|(?:access|auth|authenticity|id|session|requestverification)token"
    r"|clientmutationid"
)
_TRACING = re.compile(r"x?(?:request|trace|correlation)id")
_ROW_NUMBER = re.compile(r"\d{1,9}")
_CREDENTIAL = re.compile(r"token|sig|.*signature")
_RANDOM = re.compile(r"[\w.+/=%-]{16,}")
_MAX_SECONDS_APART = 120
_MAX_DEPTH = 50


def repeats(later: Outgoing, earlier: Outgoing) -> Optional[bool]:
    """Return whether `later` is the same write again, or None if they are alike as far as they could be read."""
    if not (isinstance(later, Request) and isinstance(earlier, Request)):
        return type(later) is type(earlier) and _alike(earlier.payload.fields, later.payload.fields, "?", False)
    ours, theirs = urlsplit(earlier.url), urlsplit(later.url)
    if (later.method, later.name, theirs[:3]) != (earlier.method, earlier.name, ours[:3]):
        return False
    after_a_challenge = earlier.status in (401, 403, 419)
    if not _alike(form_fields(ours.query), form_fields(theirs.query), "?", after_a_challenge):
        return False
    if earlier.sent is None or later.sent is None:
        return None if earlier.is_write else True
    if not _alike(earlier.payload.fields, later.payload.fields, "?", after_a_challenge):
        return False
    if not any(write.is_opaque or (write.sent and write.sent.cut) for write in (earlier, later)):
        return True
    return None if None in (earlier.digest, later.digest) else earlier.digest == later.digest


def _alike(old: Any, new: Any, name: str, after_a_challenge: bool, depth: int = 0) -> bool:
    if depth < _MAX_DEPTH and isinstance(old, dict) and isinstance(new, dict):
        names = {*old, *new} - ({"id"} if "jsonrpc" in old else set())
        return all(_alike(old.get(key), new.get(key), key, after_a_challenge, depth + 1) for key in names)
    if depth < _MAX_DEPTH and isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return all(_alike(*pair, name, after_a_challenge, depth + 1) for pair in zip(old, new))
    return bool(old == new) or _is_per_attempt(name, _scalar(old), _scalar(new), after_a_challenge)


def _scalar(value: Any) -> str:
    return "" if value is None else str(value[0] if isinstance(value, list) and len(value) == 1 else value)


def _is_per_attempt(name: str, old: str, new: str, after_a_challenge: bool) -> bool:
    word = re.sub(r"[\W_]", "", name).lower() if name != "?" else name
    if _COUNTER.fullmatch(word):
        return new in ("1", "2", "True", "true") if not old else (old, new) == ("False", "True") or _is_next(old, new)
    if _TIME.fullmatch(word):
        return _is_just_after(old, new)
    if _CREDENTIAL.fullmatch(word):
        return after_a_challenge or name == "_token" or all(_RANDOM.fullmatch(value) for value in (old, new))
    if _TRACING.fullmatch(word):  # An app may have "requests" of its own, such as for leave.
        return not (_ROW_NUMBER.fullmatch(old) and _ROW_NUMBER.fullmatch(new))
    return bool(_PER_ATTEMPT.fullmatch(word))


def _is_next(old: str, new: str) -> bool:
    return bool(re.fullmatch(r"\d{1,3}", old)) and new == str(int(old) + 1)


def _is_just_after(old: str, new: str) -> bool:
    earlier, later = _seconds_of(old), _seconds_of(new)
    return earlier is not None and later is not None and 0 <= later - earlier <= _MAX_SECONDS_APART


def _seconds_of(instant: str) -> Optional[float]:
    """Return a Unix or ISO time in seconds. Its zone is ignored, as two attempts have the same."""
    if _UNIX_TIME.fullmatch(instant):
        return int(instant[:10])
    found = _ISO_TIME.match(instant)
    try:
        return found and datetime.strptime(re.sub("[-:]", "", found.group()) + "+0000", "%Y%m%dT%H%M%S%z").timestamp()
    except ValueError:
        return None
