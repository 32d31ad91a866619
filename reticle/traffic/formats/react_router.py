"""React Router's actions: a flat table on the first line. A promise in it adds its cells on a later line."""

from typing import Optional

from reticle.model.network.traffic import Answer
from reticle.traffic.formats import plain
from reticle.traffic.formats.flat_tables import unflattened
from reticle.traffic.formats.received import Received
from reticle.traffic.text import at, decoded

_ERROR_STATUS = 400


def read(received: Received) -> Optional[Answer]:
    if not received.content_type.startswith("text/x-script"):
        return None
    result = unflattened(decoded(received.text.partition("\n")[0])[1])
    if result is None:
        return None
    # A loader's redirect is in a list, after the name of its type.
    target = at(result, "redirect") or at(result, 1, "redirect")
    if isinstance(target, str):
        return Answer(forwarded=target, is_redirect=True)
    if received.status >= _ERROR_STATUS:
        return Answer(messages=plain.messages_in(at(result, "data") or result))
    return plain.of_result(result.get("data", result) if isinstance(result, dict) else None, received.payload)
