"""Opening a connection to a listener that has proved it knows the token.

Each connection is proved by itself, because the port can change hands between two of them.
"""

import http.client
import json
import os
import socket
from typing import Any, Dict, NamedTuple

import gevent

from reticle import system
from reticle.daemon import wire
from reticle.daemon.identity import token

_MAX_STATUS_BYTES = 2**16


class NotReached(Exception):
    """No daemon of ours answered. Nothing but a nonce was sent."""


class Refused(NotReached):
    """Nothing listens on the port."""


class HungUp(NotReached):
    """The listener closed the connection without a word, as a daemon does that is dying."""


class Silent(NotReached):
    """The listener said nothing in time."""


class Unproved(NotReached):
    """The listener answered, but is not ours. The message says what it looks like."""


class Proved(NamedTuple):
    connection: socket.socket
    token: str
    status: Dict[str, Any]


def dial(port: int, seconds: float) -> Proved:
    secret, nonce = token.read(), os.urandom(16).hex()
    connection = socket.socket()
    try:
        with gevent.Timeout(seconds, Silent()):
            status = _ask_status(connection, port, nonce)
        if not token.same(str(status.pop("proof", "")), token.proof(secret, nonce, port)):
            raise Unproved(_describe(status))
    except BaseException:
        connection.close()
        raise
    return Proved(connection, secret, status)


def _ask_status(connection: socket.socket, port: int, nonce: str) -> Dict[str, Any]:
    try:
        connection.connect((system.LOOPBACK, port))
        if connection.getsockname() == connection.getpeername():  # TCP can join a socket to itself on a free port.
            raise Refused()
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with exchange(connection, "GET", wire.STATUS_PATH, {wire.NONCE_HEADER: nonce}) as response:
            # Only a read to the end tells an answer that was cut short from one that is wrong.
            is_small = (response.length or _MAX_STATUS_BYTES) < _MAX_STATUS_BYTES
            status = json.loads(response.read() if is_small else response.read(_MAX_STATUS_BYTES))
    except ConnectionRefusedError:
        raise Refused() from None
    except (OSError, http.client.IncompleteRead):
        raise HungUp() from None
    except (http.client.HTTPException, ValueError, RecursionError):
        return {}
    return status if isinstance(status, dict) else {}


def exchange(connection: socket.socket, method: str, path: str, headers: Dict[str, str]) -> http.client.HTTPResponse:
    """Send a request with no body on this very connection. An HTTP client would reconnect unseen."""
    lines = [f"{method} {path} HTTP/1.1", "Host: {}:{}".format(*connection.getpeername())]
    lines += [f"{name}: {value}" for name, value in headers.items()]
    connection.sendall("\r\n".join([*lines, "", ""]).encode("ascii"))
    response = http.client.HTTPResponse(connection)
    response.begin()
    return response


def _describe(status: Dict[str, Any]) -> str:
    if status.get("product") == wire.PRODUCT:
        return "a program that says it is reticle but does not know your token, such as another user's daemon"
    if "running" in status and ("sessionCount" in status or "sessions" in status):
        return "Reticle for Node"
    return "another program"
