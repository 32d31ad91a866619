"""Socket.IO: an event is `42`, a namespace, an id and a JSON list. Its acknowledgement is `43` with the same id.

With bytes in them they are `45` and `46`, and then the number of attachments, which follow as messages of their own.
"""

import re
from typing import Optional

from reticle.model.network.traffic import Answer, Payload
from reticle.traffic.formats import plain
from reticle.traffic.text import at, decoded

_PACKET = re.compile(r"4([23]|[56]\d+-)(/[^,]*,)?(\d*)(\[.*)", re.DOTALL)
_BINARY_ACKNOWLEDGEMENT = re.compile(r"^46\d+-")
_SEPARATOR = "\x1e"  # Between the packets of one long poll.


def data_in(text: str) -> str:
    """Return an event's JSON, or any other text as it is."""
    packet = _PACKET.match(text)
    return packet.group(4) if packet else text


def is_event(text: str) -> bool:
    return text.startswith(("42", "45")) and bool(_PACKET.match(text))


def acknowledgement_of(text: str) -> str:
    """Return how the acknowledgement of this event begins, if it asks for one."""
    packet = _PACKET.match(text)
    return f"43{packet.group(2) or ''}{packet.group(3)}[" if packet and is_event(text) and packet.group(3) else ""


def reply_in(text: str, sent: str, payload: Payload) -> Optional[Answer]:
    """Return the answer to the event that was sent, if the text has it.

    An event that asks for no acknowledgement may be answered by another event, which is taken to be the next.
    """
    awaited = acknowledgement_of(sent)
    for packet in text.split(_SEPARATOR):
        arguments = decoded(data_in(packet))[1]
        if awaited and _BINARY_ACKNOWLEDGEMENT.sub("43", packet).startswith(awaited):
            # In Node's style of callback, a null error comes before the result.
            return plain.of_body(at(arguments, 1 if at(arguments, 0) is None else 0), payload)
        if not awaited and is_event(packet):
            is_error = at(arguments, 0) == "error"
            return plain.error(at(arguments, 1)) if is_error else plain.of_body(at(arguments, 1), payload)
    return None
