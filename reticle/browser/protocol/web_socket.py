"""A protocol's messages over a WebSocket, as Firefox and a Grid carry them."""

from typing import Iterator, Sequence

import websocket

from reticle.browser.protocol.transport import Transport

_DIAL_SECONDS = 15


class WebSocket(Transport):
    def __init__(self, url: str, headers: Sequence[str]) -> None:
        # Firefox and CDP refuse a dial with an Origin. Validating UTF-8 in Python takes 0.1 to 0.5 s for each MB.
        try:
            self._socket = websocket.create_connection(
                url,
                _DIAL_SECONDS,
                header=list(headers),
                suppress_origin=True,
                skip_utf8_validation=True,
                enable_multithread=False,
            )
        except (ValueError, websocket.WebSocketException) as error:
            raise ConnectionError(type(error).__name__) from None
        self._socket.settimeout(None)

    def send(self, message: bytes) -> None:
        try:
            self._socket.send(message)
        except websocket.WebSocketException as error:
            raise ConnectionError(error) from None

    def messages(self) -> Iterator[bytes]:
        try:
            while True:
                opcode, data = self._socket.recv_data()
                if opcode == websocket.ABNF.OPCODE_CLOSE:
                    return
                yield data
        except websocket.WebSocketException as error:
            raise ConnectionError(error) from None

    def close(self) -> None:
        self._socket.shutdown()  # type: ignore[no-untyped-call]
