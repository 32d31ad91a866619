"""Gradio: a POST joins the queue and gets an `event_id`, and an event stream tells how that event ended."""

from typing import Optional

from reticle.model.network.traffic import Answer
from reticle.traffic.formats import plain
from reticle.traffic.formats.received import Received
from reticle.traffic.text import at, decoded

_CRASH = 500


def read(received: Received) -> Optional[Answer]:
    event_id = at(received.value, "event_id")
    return Answer(ticket=event_id) if isinstance(event_id, str) and len(received.value) == 1 else None


def reply_in(text: str, event_id: str) -> Optional[Answer]:
    """Return how this event ended, if the text tells that. `gr.Error` has a message. Any other exception has none."""
    for line in text.splitlines():
        event = decoded(line[line.find("{") :])[1] if event_id in line else None
        if at(event, "msg") != "process_completed" or at(event, "event_id") != event_id:
            continue
        if at(event, "success") is not False:
            return Answer()
        messages = plain.messages_in(at(event, "output", "error"))
        return Answer(is_error=True, status=None if messages else _CRASH, messages=messages)
    return None
