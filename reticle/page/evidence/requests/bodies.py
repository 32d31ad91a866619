"""Keeps the newest requests' bodies, within a limit for the page as a whole."""

from collections import deque
from typing import Deque

from reticle.model.body import Body
from reticle.model.request import Request
from reticle.redact import Redactor
from reticle.verdict.writes import answers

_MAX_BODIES = 4000
_MAX_CHARACTERS = 4_000_000


class Bodies:
    def __init__(self, redactor: Redactor) -> None:
        self._redactor = redactor
        self._holders: Deque[Request] = deque()
        self._characters = 0

    def keep(self, request: Request, side: str, body: Body) -> None:
        """`side` is sent or received."""
        setattr(request, side, body)
        if request.is_write and request.succeeded and request.received:
            self._read_answer(request)
        self._holders.append(request)
        self._characters += len(body.text)
        while self._characters > _MAX_CHARACTERS or len(self._holders) > _MAX_BODIES:
            oldest = self._holders.popleft()
            self._characters -= sum(len(each.text) for each in (oldest.sent, oldest.received) if each)
            oldest.sent = oldest.received = None

    def _read_answer(self, request: Request) -> None:
        """This is done once, as a body may be long and is not kept for ever."""
        complaint, forwarded = answers.complaint_in(request), answers.forwarded_in(request)
        request.complaint = complaint and self._redactor.text(complaint)
        request.forwarded = request.forwarded or (forwarded and self._redactor.text(forwarded))
