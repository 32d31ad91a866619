"""Finds a claim's words in a URL or a body, however they were encoded. Mocks find theirs in the same way."""

import re
from typing import Callable, List, Optional
from urllib.parse import unquote, unquote_plus, urlencode

from reticle.model.network.body import Body
from reticle.traffic.payloads import multipart_fields
from reticle.traffic.text import decoded

_JSON_SCALAR = re.compile(r'"((?:[^"\\]|\\.)*)(?:"(\s*:)?|\\?$)|(-?\d[\d.eE+-]*|true|false|null)')


def url_has(url: str, words: str) -> bool:
    return words in url or words in unquote(url)


def search(body: Optional[Body], words: str, has: Callable[[str, str], bool]) -> Optional[bool]:
    """Return whether a body has these words; None if they may be in a part that was not kept."""
    if body is None:
        return None
    return has(body.text, words) or (None if body.cut else False)


def body_has(body: str, words: str) -> bool:
    """Search a response. JSON, even if it was cut short, is searched in its values alone."""
    if not re.match(r'\s*(\{\s*["}]|\[\s*([\[\]{"\d-]|true|false|null))', body):
        return words in body
    return any(words in value for value in _json_values(body))


def request_has(body: str, words: str) -> bool:
    """Search what was sent, however it was encoded. A multipart form reads as a plain one too, as it is listed."""
    texts = body, urlencode(multipart_fields(body), errors="replace")
    is_in_text = any(words in text or words in unquote_plus(text) for text in texts)
    return is_in_text or any(words in value for value in _json_values(body))


def _json_values(body: str) -> List[str]:
    scalars = (match for match in _JSON_SCALAR.finditer(body) if not match.group(2))
    return [match.group(3) or _unescaped(match.group(1)) for match in scalars]


def _unescaped(text: str) -> str:
    return (decoded(f'"{text}"')[1] or text) if "\\" in text else text
