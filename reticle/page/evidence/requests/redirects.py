"""Chromium's BiDi may give a redirect the status of the next hop. Its network process knows better."""

from collections import deque
from typing import Deque, Tuple

from reticle.model.network.request import Request

_STATUSES = (301, 302, 303, 307, 308)
_MAX_KEPT = 100


class RedirectStatuses:
    def __init__(self) -> None:
        self._heard: Deque[Tuple[str, int]] = deque(maxlen=_MAX_KEPT)  # With the wire's id for each one's request.

    def note(self, wire_id: str, status: int) -> None:
        if status in _STATUSES:
            self._heard.append((wire_id, status))

    def correct(self, request: Request, wire_id: str) -> None:
        heard = [status for heard_id, status in self._heard if heard_id == wire_id] if request.redirects else []
        request.redirects = [
            redirect
            if redirect.status in _STATUSES
            else redirect._replace(status=heard[hop] if hop < len(heard) else None)
            for hop, redirect in enumerate(request.redirects)
        ]
