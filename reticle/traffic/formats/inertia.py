"""Inertia: a page object, whose `props.errors` has a form's errors. Its 409 with an address is a redirect."""

from typing import Optional

from reticle.model.network.traffic import Answer
from reticle.traffic.formats import plain
from reticle.traffic.formats.received import Received
from reticle.traffic.text import at, texts_in


def read(received: Received) -> Optional[Answer]:
    page = received.value
    if not (isinstance(at(page, "component"), str) and isinstance(at(page, "props"), dict) and "url" in page):
        return None
    messages = plain.messages_in(list(texts_in(page["props"].get("errors"))))
    return Answer(is_error=bool(messages), messages=messages)
