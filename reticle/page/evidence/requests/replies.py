"""Gives a write the answer that comes by another way than its response: on a socket, or in a later stream."""

from collections import deque
from typing import Deque

from reticle.model.event import CURSORS_PER_MS, Message, Outgoing
from reticle.traffic.payloads import read_payload
from reticle.traffic.replies import awaits_reply, reply_in

_MAX_KEPT = 50
_MESSAGE_CURSORS = 10_000 * CURSORS_PER_MS  # What comes later than this is not taken for a message's answer.


class Replies:
    def __init__(self) -> None:
        self._waiting: Deque[Outgoing] = deque(maxlen=_MAX_KEPT)
        self.refused_messages: Deque[Message] = deque(maxlen=_MAX_KEPT)

    def expect(self, sent: Outgoing) -> None:
        if sent.action is not None and awaits_reply(sent) and sent not in self._waiting:
            self._waiting.append(sent)

    def take_message(self, message: Message) -> None:
        if message.direction == "out":
            message.payload = read_payload("", message.text)
            self.expect(message)
            return
        for sent in list(self._waiting):
            if not isinstance(sent, Message):
                self._settle(sent, message.text)
            elif message.cursor > sent.cursor + _MESSAGE_CURSORS:
                self._waiting.remove(sent)
            elif sent.url == message.url and self._settle(sent, message.text):
                sent.reply, sent.ended = message.text, message.cursor
                if sent.answer.is_error:
                    self.refused_messages.append(sent)

    def take_body(self, text: str) -> None:
        """Take the body of a read, such as a long poll or an event stream."""
        for sent in list(self._waiting):
            if not isinstance(sent, Message):
                self._settle(sent, text)

    def _settle(self, sent: Outgoing, text: str) -> bool:
        answer = reply_in(text, sent)
        if answer is not None:
            sent.answer = answer
            self._waiting.remove(sent)
        return answer is not None
