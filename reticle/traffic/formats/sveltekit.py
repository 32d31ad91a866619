"""SvelteKit's form actions and remote functions: a `type`, and a flat table in a string."""

from typing import Optional

from reticle.model.network.traffic import Answer
from reticle.traffic.formats import plain
from reticle.traffic.formats.flat_tables import unflattened
from reticle.traffic.formats.received import Received
from reticle.traffic.text import at, decoded, folded, texts_in


def read(received: Received) -> Optional[Answer]:
    envelope = received.value
    kind = at(envelope, "type")
    if kind == "redirect" and isinstance(envelope.get("location"), str):
        return Answer(forwarded=envelope["location"])
    table = at(envelope, "data") or at(envelope, "result")
    data = unflattened(decoded(table)[1]) if isinstance(table, str) else None
    if kind == "failure" and "status" in envelope:
        # A failure often sends the form's values back beside its message.
        texts = [text for text in texts_in(data) if folded(text) not in received.payload.texts]
        messages = plain.messages_in(data) or plain.messages_in(texts)
        return plain.error(envelope)._replace(messages=messages)
    if kind not in ("success", "result") or data is None:
        return None
    if kind == "success":
        return plain.of_result(data, received.payload)
    if isinstance(at(data, "redirect"), str):
        return Answer(forwarded=data["redirect"])
    returned = data["_"] if isinstance(data, dict) and "_" in data else data
    answer = plain.of_result(returned, received.payload)
    return answer if answer.is_error else plain.of_result(at(returned, "result"), received.payload)
