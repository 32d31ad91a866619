"""The two connections of an MCP session: messages go up as the lines of one long POST, and come back as events.

A POST for each message would more than double the time that a call spends on the link.
"""

import io
import socket
from typing import Callable, Iterator, List

from reticle.daemon import wire
from reticle.link import http
from reticle.link.dial import Broken, NotReached, Proved, dial
from reticle.link.joining import is_older

_OK = 200

Parser = Callable[[io.BufferedIOBase], Iterator[str]]  # Yields the data of each event, which `events` then gives.


class Streams:
    def __init__(self, port: int, parse: Parser, dial_seconds: float, patience: http.Patience) -> None:
        """Open both to a daemon that is not of an older version, or raise `Broken`."""
        self._port = port
        self._dial_seconds = dial_seconds
        self._open: List[socket.socket] = []
        try:
            downward = self._dial()
            response = http.request(downward.connection, "GET", wire.STREAM_PATH, downward.authorization, patience)
            if response.status != _OK:
                raise Broken()
            self.events = parse(response.body)
            endpoint = next(self.events)
            upward = self._dial()
            http.begin_upload(upward.connection, endpoint, {**upward.authorization, "Content-Type": wire.LINES_TYPE})
            self.upward = upward.connection
        except BaseException as error:
            self.close()
            if isinstance(error, (NotReached, OSError, ValueError, StopIteration)):
                raise Broken() from None
            raise

    @property
    def is_open(self) -> bool:
        return bool(self._open)

    def send(self, lines: bytes) -> None:
        http.send_chunk(self.upward, lines)

    def close(self) -> None:
        while self._open:
            self._open.pop().close()

    def _dial(self) -> Proved:
        proved = dial(self._port, self._dial_seconds)
        self._open.append(proved.connection)
        if is_older(proved.status["version"]):
            raise Broken()
        return proved
