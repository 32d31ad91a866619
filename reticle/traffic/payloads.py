"""Reads what a request or a socket's message sent."""

import re
from typing import Any, Dict, Iterable, List, Tuple
from urllib.parse import parse_qsl

from reticle.model.network.traffic import Payload
from reticle.traffic.formats import graphql, jsonrpc, socketio, trpc
from reticle.traffic.text import decoded, folded, texts_in

_FORM = re.compile(r"[^\s=&]+=[^\s&]*(?:&|$)")
_PART = re.compile(r'; name="([^"]*)"[^\r]*\r\n(?:[^\r]+\r\n)*\r\n(.*)\r\n', re.DOTALL)


def read_payload(url: str, text: str) -> Payload:
    fields = _fields_in(text)
    texts = payload_of(fields).texts
    for protocol in (trpc, graphql, jsonrpc):
        calls = protocol.calls_in(url, fields)
        if calls:
            return Payload(fields, texts, protocol.NAME, calls)
    return Payload(fields, texts)


def payload_of(fields: Any) -> Payload:
    """Return the payload that these values are."""
    return Payload(fields, tuple({folded(value): None for value in texts_in(fields) if value.strip()}))


def _fields_in(text: str) -> Any:
    is_json, value = decoded(socketio.data_in(text))
    if is_json:
        return value
    parts = multipart_fields(text)
    if parts:
        return _grouped(parts)
    return form_fields(text) if _FORM.match(text) else text


def multipart_fields(text: str) -> List[Tuple[str, str]]:
    """Return each name and value, or none if it is not a multipart form."""
    parts = text.split(text.partition("\r\n")[0]) if text.startswith("--") else []
    return [(found.group(1), found.group(2)) for found in map(_PART.search, parts) if found]


def form_fields(text: str) -> Dict[str, List[str]]:
    return _grouped(parse_qsl(text, keep_blank_values=True))


def _grouped(pairs: Iterable[Tuple[str, str]]) -> Dict[str, List[str]]:
    grouped: Dict[str, List[str]] = {}
    for name, value in pairs:
        grouped.setdefault(name, []).append(value)
    return grouped
