"""Commands and events over one transport, as BiDi and CDP both frame them. Closing fails every open command."""

import itertools
import json
from typing import Callable, Dict, List, Optional, Sequence, Tuple

import gevent
from gevent.event import AsyncResult
from gevent.lock import Semaphore

from reticle.base.errors import ReticleError
from reticle.base.schema import Json
from reticle.browser.errors import Closed, NoAnswer
from reticle.browser.protocol.transport import Transport
from reticle.host import log

DEFAULT_SECONDS = 20.0


class Refused(ReticleError):
    """The browser answered a command with an error."""

    def __init__(self, method: str, error: str, detail: str) -> None:
        super().__init__("browser_refused", f"the browser refused {method}: {detail[:300] or error}")
        self.error = error
        self.detail = detail


class Rpc:
    def __init__(self, transport: Transport, peer: str) -> None:
        self._transport = transport
        self._event_handlers: List[Callable[[str, Json], None]] = []
        self._close_handlers: List[Callable[[], None]] = []
        self._peer = peer
        self._ids = itertools.count(1)
        self._open: Dict[int, AsyncResult] = {}
        self._writing = Semaphore()
        self.closed: Optional[str] = None
        self._reader = gevent.spawn(self._read)

    def on_event(self, handler: Callable[[str, Json], None]) -> None:
        """Have `handler` called with the method and the whole message of each event. It must not block."""
        self._event_handlers.append(handler)

    def on_close(self, handler: Callable[[], None]) -> None:
        self._close_handlers.append(handler)

    def post(self, method: str, params: Json, session: str) -> None:
        """Send a command whose reply is of no interest."""
        self._write([_encode(next(self._ids), method, params, session)])

    def call(self, method: str, params: Json, seconds: float = DEFAULT_SECONDS) -> Json:
        return self.calls([(method, params)], seconds)[0]

    def calls(
        self, commands: Sequence[Tuple[str, Json]], seconds: float = DEFAULT_SECONDS, session: str = ""
    ) -> Sequence[Json]:
        """Send commands without waiting between them, then wait for all. `session` is CDP's."""
        if self.closed:
            raise Closed(self.closed)
        waiting = {next(self._ids): AsyncResult() for _ in commands}
        self._open.update(waiting)
        try:
            with gevent.Timeout(seconds, NoAnswer()):
                messages = [_encode(id_, method, params, session) for id_, (method, params) in zip(waiting, commands)]
                # The write has a greenlet of its own, so that a cancelled call cannot leave half a message behind.
                gevent.spawn(self._write, messages)
                return [_result(method, reply.get()) for (method, _), reply in zip(commands, waiting.values())]
        finally:
            for id_ in waiting:
                self._open.pop(id_, None)

    def close(self, why: str) -> None:
        if self.closed:
            return
        self.closed = why
        for reply in list(self._open.values()):
            reply.set_exception(Closed(why))
        self._transport.close()
        for handler in self._close_handlers:
            handler()

    def _write(self, messages: Sequence[bytes]) -> None:
        try:
            with self._writing:
                for message in messages:
                    self._transport.send(message)
        except OSError:
            self.close(f"the connection to {self._peer} broke")

    def _read(self) -> None:
        try:
            for message in self._transport.messages():
                self._dispatch(message)
        except OSError:
            pass
        finally:
            self.close(f"the connection to {self._peer} was lost")

    def _dispatch(self, data: bytes) -> None:
        try:
            message = json.loads(data.decode("utf-8", "replace"))
            if "method" in message:
                for handler in self._event_handlers:
                    handler(message["method"], message)
            elif message.get("id") in self._open:
                self._open.pop(message["id"]).set(message)
        except Exception:
            log.crash("browser event")


def _encode(id_: int, method: str, params: Json, session: str) -> bytes:
    to = {"sessionId": session} if session else {}
    text = json.dumps({"id": id_, "method": method, "params": params, **to}, ensure_ascii=False)
    return text.encode("utf-8", "replace")  # Chromium drops a command with half an emoji in it.


def _result(method: str, reply: Json) -> Json:
    error = reply.get("error")
    if isinstance(error, dict):
        raise Refused(method, str(error.get("code")), error.get("message", ""))
    if error:
        raise Refused(method, error, reply.get("message", ""))
    return dict(reply["result"])
