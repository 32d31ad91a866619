"""Reads what a request sent."""

import re
from typing import Any, Iterator, List, NamedTuple, Optional, Tuple
from urllib.parse import parse_qsl

from reticle.model.request import Request
from reticle.redact import raw
from reticle.verdict.values import decoded

_FORM = re.compile(r"[^\s=&]+=[^\s&]*(?:&|$)")
_PART = re.compile(r'; name="([^"]*)"[^\r]*\r\n(?:[^\r]+\r\n)*\r\n(.*)\r\n', re.DOTALL)
_DOCUMENT = re.compile(r"\s*(?:\{\s*[A-Za-z_.]|(?:query|mutation|subscription|fragment)\b)")
_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\]|\\.)*"?|#[^\n]*')
_DEFINITION = re.compile(r"(?:^|\})\s*(query|mutation|subscription)\b\s*(\w*)")
_NAME_OF_A_MUTATION = re.compile(r"(?i:mutation)$|^(?i:create|update|delete|add|remove|save|set|insert|upsert)[A-Z_]")


class Operation(NamedTuple):
    """A GraphQL operation."""

    name: str
    is_mutation: bool


def fields_of(request: Request) -> Any:
    """JSON decoded, a form as a dict of lists, and anything else as text."""
    text = raw(request.sent.text) if request.sent else ""
    is_json, value = decoded(text)
    if is_json:
        return value
    parts = multipart_fields(text)
    return _grouped(parts) if parts else form_fields(text) if _FORM.match(text) else text


def multipart_fields(text: str) -> List[Tuple[str, str]]:
    """Each name and value, and none if it is not a multipart form."""
    parts = text.split(text.partition("\r\n")[0]) if text.startswith("--") else []
    return [(found.group(1), found.group(2)) for found in map(_PART.search, parts) if found]


def form_fields(text: str) -> Any:
    return _grouped(parse_qsl(text, keep_blank_values=True))


def texts_in(value: Any) -> Iterator[str]:
    """Every string at any depth."""
    unread = [value]
    while unread:
        each = unread.pop()
        if isinstance(each, str):
            yield each
        elif isinstance(each, (dict, list)):
            unread.extend(each.values() if isinstance(each, dict) else each)


def operations_of(request: Request) -> List[Operation]:
    """One for each in a batch, and none if it is not GraphQL."""
    sent = fields_of(request)
    if isinstance(sent, dict) and isinstance(sent.get("operations"), list):  # An upload.
        sent = decoded(str(sent["operations"][0]))[1] if sent["operations"] else None
    found = [_operation({"query": each} if isinstance(each, str) else each) for each in _as_list(sent)]
    return [each for each in found if each] if all(found) else []


def _operation(sent: Any) -> Optional[Operation]:
    if not isinstance(sent, dict):
        return None
    document, name = _text_of(sent.get("query")), _text_of(sent.get("operationName"))
    document = _STRING_OR_COMMENT.sub(lambda found: " " if found.group()[0] == "#" else '""', document)
    if _DOCUMENT.match(document) and "{" in document:
        defined = _DEFINITION.findall(_top_level(document)) or [("query", "")]
        kind, name = next((each for each in defined if each[1] == name), defined[0])
        return Operation(name, kind == "mutation")
    # A persisted operation is sent without its text, so its name is all there is to go by.
    return Operation(name, bool(_NAME_OF_A_MUTATION.search(name))) if name else None


def _text_of(field: Any) -> str:
    """A form has a list of values under each name."""
    return next((each for each in _as_list(field)[:1] if isinstance(each, str)), "")


def _top_level(document: str) -> str:
    """Leave out what braces hold, as a field may be called "subscription" too."""
    kept, depth = [], 0
    for piece in re.split(r"([{}])", document):
        depth += {"{": 1, "}": -1}.get(piece, 0)
        kept += [piece] if depth == 0 else []
    return "".join(kept)


def _as_list(value: Any) -> List[Any]:
    return value if isinstance(value, list) else [value]


def _grouped(pairs: List[Any]) -> Any:
    grouped: Any = {}
    for name, value in pairs:
        grouped.setdefault(name, []).append(value)
    return grouped
