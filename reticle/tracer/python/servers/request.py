"""One HTTP request's unit, for whichever server runs it."""

from typing import Optional

from .. import context, link, values
from ..errors import report
from ..hooks import guarded
from ..units import Hold, Unit

HEADER = "Server-Timing"
_ENDLESS_TYPES = ("text/event-stream", "multipart/x-mixed-replace")


class Request:
    def __init__(self, method: str, path: str) -> None:
        self._method = method
        self._strand = context.current_strand()
        self.unit = Unit(method=method, path=values.text_of(path, values.LONGEST_TEXT).partition("?")[0])
        self._hold = Hold(self.unit, "a background task")
        self._strand.is_server = True
        context.scope.set(self.unit)

    @guarded
    def respond(self, status: int, content_type: str) -> None:
        """Note that the response begins. A stream that a page only listens to is not waited for."""
        self.unit.status = int(status)
        if self._method == "GET" and content_type.lower().startswith(_ENDLESS_TYPES):
            self._hold.release()

    @guarded
    def finish(self, error: Optional[BaseException] = None) -> None:
        report.uncaught(error, self.unit)
        self._strand.is_server = False
        if context.scope.get() is self.unit:
            context.scope.set(None)
        self._hold.release()
        self.unit.answer()


@guarded
def begin(method: str, path: str, upgrade: Optional[str] = None) -> Optional[Request]:
    """Begin a request's unit in the current strand. There is none without a listener, or for a socket's handshake."""
    if (upgrade or "").lower() != "websocket" and link.find_listeners():
        return Request(method, path)
    context.scope.set(None)
    return None
