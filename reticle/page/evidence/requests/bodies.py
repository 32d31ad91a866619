"""Keeps the newest requests' bodies, within a limit for the page as a whole, and has each read once as it comes."""

from collections import deque
from typing import Deque

from reticle.model.network.body import Body
from reticle.model.network.request import Request
from reticle.page.evidence.requests.replies import Replies
from reticle.redact import Redactor
from reticle.traffic.answers import read_answer
from reticle.traffic.payloads import read_payload

_MAX_BODIES = 4000
_MAX_CHARACTERS = 4_000_000


class Bodies:
    def __init__(self, redactor: Redactor, replies: Replies) -> None:
        self._redactor = redactor
        self._replies = replies
        self._holders: Deque[Request] = deque()
        self._characters = 0

    def keep(self, request: Request, side: str, body: Body) -> None:
        """Keep a request's body, and read it. `side` is sent or received."""
        self._redactor.notice(body.text)
        setattr(request, side, body)
        if request.is_write:
            self._read(request, side)
        elif side == "received":
            self._replies.take_body(body.text)
        self._holders.append(request)
        self._characters += len(body.text)
        while self._characters > _MAX_CHARACTERS or len(self._holders) > _MAX_BODIES:
            self._forget(self._holders.popleft())

    def _read(self, write: Request, side: str) -> None:
        if side == "sent" and write.sent:
            write.payload = read_payload(write.url, write.sent.text)
        if write.received and not write.answer.has_invalid_fields:
            write.answer = read_answer(write)
            self._replies.expect(write)

    def _forget(self, request: Request) -> None:
        self._characters -= sum(len(body.text) for body in (request.sent, request.received) if body)
        request.sent = request.received = None
        request.payload = request.payload._replace(fields=None, texts=())
        request.answer = request.answer._replace(page_text="", before_error="")
