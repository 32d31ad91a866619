"""The little HTTP that the link needs, on a socket that is already open.

An HTTP client would reconnect unseen, to a listener that has not proved itself. Loading one also takes longer than a
call does. A request that wants an answer is HTTP/1.0, so that the answer never comes in chunks.
"""

import io
import re
import socket
from typing import Any, Callable, Dict, Optional

from reticle.base.struct import Struct

_MAX_LINE_BYTES = 2**13
_MAX_HEADERS = 100

# Returns how many seconds to wait for bytes, or raises to give up. Its argument is whether the last wait ran out.
Patience = Callable[[bool], Optional[float]]


class NotHttp(ValueError):
    """What the listener sent is no HTTP response."""


class Response(Struct):
    status: int
    length: Optional[int]  # Without one, the body ends with the connection.
    body: io.BufferedIOBase

    def read(self, limit: int) -> bytes:
        """Return at most so much of the body, or raise ConnectionError if it was cut short."""
        wanted = min(limit, limit if self.length is None else self.length)
        data = self.body.read(wanted)
        if self.length is not None and len(data) < wanted:
            raise ConnectionResetError()
        return data


def request(connection: socket.socket, method: str, path: str, headers: Dict[str, str], patience: Patience) -> Response:
    """Send a request that has no body, and read the head of its response."""
    _send_head(connection, f"{method} {path} HTTP/1.0", headers)
    reader = io.BufferedReader(_Reader(connection, patience), 2**16)
    status = re.match(rb"HTTP/1\.\d (\d{3})", _read_line(reader))
    if not status:
        raise NotHttp()
    length = None
    for _ in range(_MAX_HEADERS):
        name, _colon, value = _read_line(reader).strip().partition(b":")
        if not name:
            return Response(status=int(status[1]), length=length, body=reader)
        if name.lower() == b"content-length" and value.strip().isdigit():
            length = int(value)
    raise NotHttp()


def begin_upload(connection: socket.socket, path: str, headers: Dict[str, str]) -> None:
    """Begin a POST whose body follows by `send_chunk`, and never ends."""
    _send_head(connection, f"POST {path} HTTP/1.1", {**headers, "Transfer-Encoding": "chunked"})


def send_chunk(connection: socket.socket, data: bytes) -> None:
    connection.sendall(b"%x\r\n%s\r\n" % (len(data), data))


def _send_head(connection: socket.socket, request_line: str, headers: Dict[str, str]) -> None:
    lines = [request_line, "Host: {}:{}".format(*connection.getpeername())]
    lines += [f"{name}: {value}" for name, value in headers.items()]
    connection.sendall("\r\n".join([*lines, "", ""]).encode())


def _read_line(reader: io.BufferedIOBase) -> bytes:
    line = reader.readline(_MAX_LINE_BYTES)
    if not line:
        raise ConnectionResetError()
    return line


class _Reader(io.RawIOBase):
    """A socket as a file. Unlike a socket's own, it can be read on after a timeout."""

    def __init__(self, connection: socket.socket, patience: Patience) -> None:
        self._connection = connection
        self._patience = patience

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        is_overdue = False
        while True:
            self._connection.settimeout(self._patience(is_overdue))
            try:
                return self._connection.recv_into(buffer)
            except socket.timeout:
                is_overdue = True
