"""Opening a connection to a listener that has proved it knows the token.

Each connection is proved by itself, because the port can change hands between two of them.
"""

import http.client
import io
import json
import os
import socket
from typing import Any, Callable, Dict, NamedTuple

from reticle.base.deadline import Deadline
from reticle.daemon import wire
from reticle.daemon.identity import token
from reticle.host import system

_MAX_STATUS_BYTES = 2**16

# Returns how many seconds to wait for bytes, or raises to give up. Its argument is whether the last wait ran out.
Patience = Callable[[bool], float]


class Broken(Exception):
    """A connection to a daemon is of no more use. What was sent on it may have arrived."""


class NotReached(Exception):
    """No daemon of ours answered. Nothing but a nonce was sent."""


class Refused(NotReached):
    """Nothing listens on the port."""


class Blocked(NotReached):
    """This process may not dial loopback. The message is the system's."""


class HungUp(NotReached):
    """The listener closed the connection with no answer, as a dying daemon does."""


class Silent(NotReached):
    """The listener said nothing in time."""


class Unproved(NotReached):
    """The listener answered, but is not ours. The message says what it looks like."""


class Proved(NamedTuple):
    connection: socket.socket
    token: str
    status: Dict[str, Any]


def dial(port: int, seconds: float) -> Proved:
    secret, nonce, deadline = token.read(), os.urandom(16).hex(), Deadline(seconds)
    connection = _connect(port, seconds)
    try:
        status = _ask_status(connection, nonce, deadline)
        if not token.same(str(status.pop("proof", "")), token.proof(secret, nonce, port)):
            raise Unproved(_describe(status))
    except BaseException:
        connection.close()
        raise
    connection.settimeout(None)
    return Proved(connection, secret, status)


def send_head(connection: socket.socket, method: str, path: str, headers: Dict[str, str]) -> None:
    """Begin a request on this very connection. An HTTP client would reconnect unseen."""
    lines = [f"{method} {path} HTTP/1.1", "Host: {}:{}".format(*connection.getpeername())]
    lines += [f"{name}: {value}" for name, value in headers.items()]
    connection.sendall("\r\n".join([*lines, "", ""]).encode("ascii"))


def read_response(connection: socket.socket, patience: Patience) -> http.client.HTTPResponse:
    response = http.client.HTTPResponse(_Reader(connection, patience))  # type: ignore[arg-type]
    response.begin()
    return response


def until(deadline: Deadline) -> Patience:
    """Return a patience that ends at a deadline.

    A socket's own timeout begins anew with each byte, so a listener that drips would never meet it.
    """

    def patience(_is_overdue: bool) -> float:
        left = deadline.left
        if not left:
            raise Silent()
        return left

    return patience


class _Reader(io.RawIOBase):
    """A socket as http.client reads it. Unlike a socket's own file, it can be read on after a timeout."""

    def __init__(self, connection: socket.socket, patience: Patience) -> None:
        self._connection = connection
        self._patience = patience

    def makefile(self, _mode: str) -> io.BufferedReader:
        return io.BufferedReader(self, 2**16)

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


def _connect(port: int, seconds: float) -> socket.socket:
    try:
        return system.connect(port, seconds)
    except ConnectionRefusedError:
        raise Refused() from None
    except socket.timeout:
        raise Silent() from None
    except ConnectionError:
        raise HungUp() from None
    except OSError as error:
        raise Blocked(error.strerror) from None


def _ask_status(connection: socket.socket, nonce: str, deadline: Deadline) -> Dict[str, Any]:
    try:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        send_head(connection, "GET", wire.STATUS_PATH, {wire.NONCE_HEADER: nonce})
        with read_response(connection, until(deadline)) as response:
            # Only a read to the end tells an answer that was cut short from one that is wrong.
            is_small = (response.length or _MAX_STATUS_BYTES) < _MAX_STATUS_BYTES
            status = json.loads(response.read() if is_small else response.read(_MAX_STATUS_BYTES))
    except (OSError, http.client.IncompleteRead):
        raise HungUp() from None
    except (http.client.HTTPException, ValueError, RecursionError):
        return {}
    return status if isinstance(status, dict) else {}


def _describe(status: Dict[str, Any]) -> str:
    if status.get("product") == wire.PRODUCT:
        return "a program that says it is reticle but does not know your token, such as another user's daemon"
    if "running" in status and ("sessionCount" in status or "sessions" in status):
        return "Reticle for Node"
    return "another program"
