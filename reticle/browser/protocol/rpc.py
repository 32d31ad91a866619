"""Commands and events over one WebSocket, as BiDi and CDP both frame them. Closing fails every open command."""

import itertools
import json
from typing import Callable, Dict, Optional, Sequence, Tuple

import gevent
import websocket
from gevent.event import AsyncResult
from gevent.lock import Semaphore

from reticle import log
from reticle.browser.channel import Closed, NoAnswer
from reticle.errors import ReticleError
from reticle.schema import Json

DEFAULT_SECONDS = 20.0
_DIAL_SECONDS = 15


class Refused(ReticleError):
    """The browser answered a command with an error."""

    def __init__(self, method: str, error: str, detail: str) -> None:
        super().__init__("browser_refused", f"the browser refused {method}: {detail[:300] or error}")
        self.error = error
        self.detail = detail


class Rpc:
    def __init__(
        self,
        url: str,
        headers: Sequence[str],
        on_event: Callable[[str, Json], None],
        on_close: Callable[[], None],
        peer: str,
    ) -> None:
        # Firefox and CDP refuse a dial with an Origin. Validating UTF-8 in Python takes 0.1 to 0.5 s for each MB.
        self._socket = websocket.create_connection(
            url,
            _DIAL_SECONDS,
            header=list(headers),
            suppress_origin=True,
            skip_utf8_validation=True,
            enable_multithread=False,
        )
        self._socket.settimeout(None)
        self._on_event = on_event
        self._on_close = on_close
        self._peer = peer
        self._ids = itertools.count(1)
        self._open: Dict[int, AsyncResult] = {}
        self._writing = Semaphore()
        self.closed: Optional[str] = None
        self._reader = gevent.spawn(self._read)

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
                to = {"sessionId": session} if session else {}
                texts = [
                    json.dumps({"id": id_, "method": method, "params": params, **to}, ensure_ascii=False)
                    for id_, (method, params) in zip(waiting, commands)
                ]
                # The write has a greenlet of its own, so that a cancelled call cannot leave half a frame on the socket.
                gevent.spawn(self._write, texts)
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
        self._socket.shutdown()  # type: ignore[no-untyped-call]
        self._on_close()

    def _write(self, texts: Sequence[str]) -> None:
        try:
            with self._writing:
                for text in texts:
                    # Chromium's driver drops a command with half an emoji in it.
                    self._socket.send(text.encode("utf-8", "replace"))
        except (OSError, websocket.WebSocketException):
            self.close(f"the connection to {self._peer} broke")

    def _read(self) -> None:
        try:
            while True:
                opcode, data = self._socket.recv_data()
                if opcode == websocket.ABNF.OPCODE_CLOSE:
                    break
                self._dispatch(data)
        except (OSError, websocket.WebSocketException):
            pass
        finally:
            self.close(f"the connection to {self._peer} was lost")

    def _dispatch(self, data: bytes) -> None:
        try:
            message = json.loads(data.decode("utf-8", "replace"))
            if "method" in message:
                self._on_event(message["method"], message)
            elif message.get("id") in self._open:
                self._open.pop(message["id"]).set(message)
        except Exception:
            log.crash("browser event")


def _result(method: str, reply: Json) -> Json:
    error = reply.get("error")
    if isinstance(error, dict):
        raise Refused(method, str(error.get("code")), error.get("message", ""))
    if error:
        raise Refused(method, error, reply.get("message", ""))
    return dict(reply["result"])
