"""Finds answers that come by another way than their request's response: on a socket, or in a later stream."""

from typing import Any, Optional

from reticle.model.event import Message, Outgoing
from reticle.model.network.request import Request
from reticle.model.network.traffic import Answer
from reticle.traffic.formats import gradio, plain, socketio
from reticle.traffic.text import at, decoded

_ID_KEYS = ("id", "requestId", "request_id", "ref", "msgId")


def awaits_reply(sent: Outgoing) -> bool:
    if isinstance(sent, Message):
        return isinstance(sent.payload.fields, (dict, list))
    return bool(sent.answer.ticket or socketio.acknowledgement_of(_text_of(sent)))


def reply_in(text: str, sent: Outgoing) -> Optional[Answer]:
    """Return the answer to `sent`, if this text that came from the server is or has it."""
    if sent.answer.ticket:
        return gradio.reply_in(text, sent.answer.ticket)
    if socketio.is_event(_text_of(sent)):
        return socketio.reply_in(text, _text_of(sent), sent.payload)
    value = decoded(text)[1]
    asked = sent.payload.fields
    if isinstance(asked, list):  # Phoenix's channels: [join, ref, topic, event, payload].
        is_reply = at(value, 3) == "phx_reply" and at(value, 1) == at(asked, 1)
        return plain.of_body(at(value, 4), sent.payload) if is_reply else None
    if not isinstance(value, dict) or not _is_same_id(asked, value):
        return None
    return plain.of_body(value, sent.payload)


def _is_same_id(asked: Any, reply: Any) -> bool:
    """Return whether their ids agree. With no id to go by, the next message is taken for the answer."""
    return all(reply[key] == asked[key] for key in _ID_KEYS if key in asked and key in reply)


def _text_of(sent: Outgoing) -> str:
    if isinstance(sent, Message):
        return sent.text
    return sent.sent.text if isinstance(sent, Request) and sent.sent and "EIO=" in sent.url else ""
