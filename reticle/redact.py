"""Keeps passwords, tokens and cookie values out of everything that is shown.

What a page sends is redacted once, as it is captured. The judge alone reads the original, through `raw`.
"""

import json
import re
from collections import OrderedDict
from typing import Any, Match, Optional
from urllib.parse import quote, quote_plus, unquote

MASK = "[REDACTED]"

_SHORTEST_SECRET = 4
_SHORTEST_TOKEN = 8
_MAX_KNOWN = 300
_SECRET_KEY = re.compile(
    r"(pass(word|wd|phrase)|secret|token|credentials?|authorization|cookie|signature|(api|access|private)_?key|session_?id)"
    r"(_?(\d|confirm|confirmation|again|hash|value))?\]?$"
    r"|(^|[_\[.])(pwd?|pass|pin|otp|cvv|cvc|jwt|csrf|xsrf|auth|sid|sig|session)\]?$"
)
_NAME = r"(?<![\w.\[\]-])([\w.\[\]-]{1,60})"
_FORM_PAIR = re.compile(_NAME + r"=([^&\s\"'#;,<>]+)")
_JSON_PAIR = re.compile(r'"([\w.\[\] -]{1,60})"\s*:\s*(?:"((?:[^"\\]|\\.)+)(?:"|$)|(\d{4,}))')
_BARE_TOKEN = re.compile(
    r"(?<=\bBearer )[\w.~+/=-]{8,}|(?<=\bBasic )[\w+/]{8,}={1,2}|\beyJ[\w-]{8,}\.[\w-]{4,}\.[\w-]*"
)
_USER_INFO = re.compile(r"(?<=://)[^/\s@?#]{1,500}@")


class Redacted(str):
    """Text that is safe to show, and that remembers what it was."""

    raw: str


def raw(text: str) -> str:
    return text.raw if isinstance(text, Redacted) else text


def is_secret_key(key: str) -> bool:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[ -]", "_", key).lower()
    return bool(_SECRET_KEY.search(words))


def redact_url(url: str) -> str:
    return str(Redactor().text(url))


class Redactor:
    """Knows secrets by their shape, by the key beside them, and by value once it has met them."""

    def __init__(self, outer: Optional["Redactor"] = None) -> None:
        """`outer` learns all that this one does."""
        self._outer = outer
        self._known: OrderedDict[str, None] = OrderedDict()

    def learn(self, secret: str) -> None:
        if len(secret) < _SHORTEST_SECRET or secret == MASK:
            return
        if self._outer:
            self._outer.learn(secret)
        encodable = secret.encode("utf-8", "replace")
        for form in (secret, quote(encodable, safe=""), quote_plus(encodable), json.dumps(secret)[1:-1]):
            self._known[form] = None
            self._known.move_to_end(form)
        while len(self._known) > _MAX_KNOWN:
            self._known.popitem(last=False)

    def text(self, original: str) -> Redacted:
        if "%22" in original:  # JSON inside a URL or a form. Its secrets are learnt here, and masked by value below.
            _JSON_PAIR.sub(self._pair, unquote(original))
        safe = _USER_INFO.sub(MASK + "@", original)
        safe = _JSON_PAIR.sub(self._pair, _FORM_PAIR.sub(self._pair, _BARE_TOKEN.sub(MASK, safe)))
        result = Redacted(self.known_only(safe))
        result.raw = original
        return result

    def known_only(self, text: str) -> str:
        for secret in sorted((each for each in self._known if each in text), key=len, reverse=True):
            # A password such as "admin" is also an ordinary word of a path.
            ordinary = len(secret) < _SHORTEST_TOKEN and secret.isalpha()
            text = re.sub(rf"(?<![\w/]){secret}(?![\w/])", MASK, text) if ordinary else text.replace(secret, MASK)
        return text

    def value(self, original: Any, key: str = "") -> Any:
        """Redact decoded JSON."""
        if isinstance(original, dict):
            return {name: self.value(inner, name) for name, inner in original.items()}
        if isinstance(original, list):
            return [self.value(inner, key) for inner in original]
        if original and not isinstance(original, bool) and is_secret_key(key):
            return MASK
        return str(self.text(original)) if isinstance(original, str) else original

    def _pair(self, match: Match[str]) -> str:
        group = match.lastindex or 2
        key, value = match.group(1), match.group(group)
        if not (is_secret_key(key) or (key in ("code", "key") and len(value) >= 16 and "=" in match.group(0))):
            return match.group(0)
        if len(value) >= _SHORTEST_TOKEN:
            self.learn(value)
        start, end = (edge - match.start() for edge in match.span(group))
        return match.group(0)[:start] + (f'"{MASK}"' if group == 3 else MASK) + match.group(0)[end:]
