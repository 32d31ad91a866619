"""A page or a part of one, as htmx and Turbo get. A form that comes back with invalid fields is a refusal."""

import re
from typing import Dict, List, Optional

from reticle.base.markup import unescaped
from reticle.model.network.traffic import Answer
from reticle.traffic.formats.received import Received

_CODE = re.compile(r"<(script|style)\b.*?(?:</\1>|$)", re.DOTALL | re.IGNORECASE)
_TAG = re.compile(r"<[^<>]*>")
_FIELD = re.compile(r"<(?:input|select|textarea)\b([^<>]*)>", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""\s([\w-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"'/]+))""")


def read(received: Received) -> Optional[Answer]:
    if "html" not in received.content_type or received.is_json:
        return None
    markup = _CODE.sub(" ", received.text)
    fields = [field for field in _fields_in(markup) if field.get("type") != "hidden"]
    sent = received.payload.fields if isinstance(received.payload.fields, dict) else {}
    came_back = any(field.get("name") in sent for field in fields)
    is_refused = came_back and any(field.get("aria-invalid") == "true" for field in fields)
    return Answer(
        is_error=is_refused,
        has_invalid_fields=is_refused,
        page_text=" ".join(unescaped(_TAG.sub(" ", markup)).split()),
        asks_for_password=any(field.get("type") == "password" for field in fields),
    )


def _fields_in(markup: str) -> List[Dict[str, str]]:
    """Return each field's attributes. html.parser would take 0.1 s over a large page, on the path of a click."""
    return [
        {name.lower(): "".join(values) for name, *values in _ATTRIBUTE.findall(attributes)}
        for attributes in _FIELD.findall(markup)
    ]
