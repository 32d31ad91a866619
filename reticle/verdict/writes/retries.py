"""Whether one write repeats another. A field may differ only if both its name and its values say that it is no data."""

import re
from typing import Any, Optional
from urllib.parse import urlsplit

from reticle.model.request import Request
from reticle.redact import raw
from reticle.verdict.writes.payloads import fields_of, form_fields

_COUNTER = re.compile(r"(?:attempts?|retry|retries|try|tries)(?:count|number|no)?")
_TIME = re.compile(
    r"|t|ts|now|(?:client|request)?time(?:stamp)?|(?:sent|created|updated|requested)at|cachebust(?:er)?|xamzdate"
)
_INSTANT = re.compile(r"1\d{9}(?:\d{3})?(?:\.\d+)?|\d{4}-?\d\d-?\d\dT\d\d:?\d\d:?\d\d.*")
_PER_ATTEMPT = re.compile(
    r".*(?:csrf|xsrf|nonce|captcha).*|(?:access|auth|authenticity|id|session|requestverification)token"
    r"|x?(?:request|trace|correlation|clientmutation)id"
)
_CREDENTIAL = re.compile(r"token|sig|.*signature")
_RANDOM = re.compile(r"[\w.+/=%-]{16,}")
_MAX_SECONDS_APART = 120
_MAX_DEPTH = 50


def repeats(later: Request, earlier: Request) -> Optional[bool]:
    """None if they are alike as far as they could be read."""
    ours, theirs = urlsplit(raw(earlier.url)), urlsplit(raw(later.url))
    if (later.method, later.name, theirs[:3]) != (earlier.method, earlier.name, ours[:3]):
        return False
    after_a_challenge = earlier.status in (401, 403, 419)
    if not _alike(form_fields(ours.query), form_fields(theirs.query), "?", after_a_challenge):
        return False
    if earlier.sent is None or later.sent is None:
        return None if earlier.is_write else True
    if not _alike(fields_of(earlier), fields_of(later), "?", after_a_challenge):
        return False
    if not any(each.is_opaque or (each.sent and each.sent.cut) for each in (earlier, later)):
        return True
    return None if None in (earlier.digest, later.digest) else earlier.digest == later.digest


def _alike(old: Any, new: Any, name: str, after_a_challenge: bool, depth: int = 0) -> bool:
    if depth < _MAX_DEPTH and isinstance(old, dict) and isinstance(new, dict):
        names = {*old, *new} - ({"id"} if "jsonrpc" in old else set())
        return all(_alike(old.get(each), new.get(each), each, after_a_challenge, depth + 1) for each in names)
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
        return after_a_challenge or name == "_token" or all(_RANDOM.fullmatch(each) for each in (old, new))
    return bool(_PER_ATTEMPT.fullmatch(word))


def _is_next(old: str, new: str) -> bool:
    return bool(re.fullmatch(r"\d{1,3}", old)) and new == str(int(old) + 1)


def _is_just_after(old: str, new: str) -> bool:
    if not (_INSTANT.fullmatch(old) and _INSTANT.fullmatch(new)):
        return False
    if "T" in old + new:
        return old[: old.find("T") + 3] == new[: new.find("T") + 3] and old < new
    return 0 <= int(new[:10]) - int(old[:10]) <= _MAX_SECONDS_APART
