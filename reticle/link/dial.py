"""Opening a connection to a listener that has proved it knows the token.

Each connection is proved by itself, because the port can change hands between two of them.
"""

import json
import os
import socket
from typing import Any, Dict

from reticle.base.deadline import Deadline
from reticle.base.struct import Struct
from reticle.daemon import wire
from reticle.daemon.identity import token
from reticle.host import system
from reticle.link import http

_MAX_STATUS_BYTES = 2**16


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


class Proved(Struct):
    connection: socket.socket
    token: str
    status: Dict[str, Any]

    @property
    def authorization(self) -> Dict[str, str]:
        return {"Authorization": f"Bearer {self.token}"}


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
    return Proved(connection=connection, token=secret, status=status)


def until(deadline: Deadline) -> http.Patience:
    """Return a patience that ends at a deadline.

    A socket's own timeout begins anew with each byte, so a listener that drips would never meet it.
    """

    def patience(_is_overdue: bool) -> float:
        left = deadline.left
        if not left:
            raise Silent()
        return left

    return patience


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
        headers = {wire.NONCE_HEADER: nonce, "Connection": "keep-alive"}
        response = http.request(connection, "GET", wire.STATUS_PATH, headers, until(deadline))
        status = json.loads(response.read(_MAX_STATUS_BYTES))
    except OSError:
        raise HungUp() from None
    except (ValueError, RecursionError):
        return {}
    return status if isinstance(status, dict) else {}


def _describe(status: Dict[str, Any]) -> str:
    if status.get("product") == wire.PRODUCT:
        return "a program that says it is reticle but does not know your token, such as another user's daemon"
    if "running" in status and ("sessionCount" in status or "sessions" in status):
        return "Reticle for Node"
    return "another program"
