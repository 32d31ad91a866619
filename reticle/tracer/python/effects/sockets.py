"""A unit that writes to a service through a client that is not traced has a gap."""

import _socket
import contextlib
import sys
import weakref
from typing import Any, Dict, Optional

from .. import context, frames
from ..hooks import Observation, before, observe, observe_async

# Their traffic is recorded at a higher level, or stores nothing.
_KNOWN_CLIENTS = {
    *("aiohttp", "asyncpg", "debugpy", "dns", "http", "logging", "psycopg"),
    *("pydevd", "pymongo", "pymysql", "smtplib", "urllib3"),
}
_PLUMBING = {"anyio", "asyncio", "gevent", "socket", "ssl", "uvloop"}

_unknown_peers: Dict[int, Any] = {}  # By descriptor, which a socket keeps when TLS wraps it.
_unknown_writers: "weakref.WeakKeyDictionary[Any, str]" = weakref.WeakKeyDictionary()


def patch_socket(module: Any) -> None:
    observe(module.socket, "connect", _on_connect)
    _patch_sending(module.socket)


def patch_ssl(module: Any) -> None:
    _patch_sending(module.SSLSocket)


def patch_streams(module: Any) -> None:
    for name in ("open_connection", "open_unix_connection"):
        observe_async(module, name, _on_open_stream)
    for name in ("write", "writelines"):
        before(module.StreamWriter, name, lambda writer, *_args, **_kwargs: _add_gap(_unknown_writers.get(writer)))


def patch_loop(loop_class: Any) -> None:
    before(loop_class, "create_connection", lambda *_args, **_kwargs: _add_gap(_unknown_client()))


def _unknown_client() -> Optional[str]:
    """Return the name of the package that is opening a connection, unless it is a known one."""
    if context.is_covered.get():
        return None
    packages = []
    for frame in frames.outwards(sys._getframe()):
        if frames.is_own(frame.f_code):
            packages.append("the project's code")
            break
        packages.append(frames.package_of(frame))
    client = next((package for package in packages if package not in _PLUMBING), None)
    return None if client in _KNOWN_CLIENTS or _KNOWN_CLIENTS.intersection(packages) - {"http", "aiohttp"} else client


def _add_gap(client: Optional[str]) -> None:
    unit = context.current_unit()
    if client is not None and unit is not None:
        unit.add_gap(f"{client} wrote to a service that is not traced")


def _on_connect(socket: Any, _address: Any) -> Observation:
    _unknown_peers.pop(socket.fileno(), None)
    _, error = yield None
    client = _unknown_client() if error is None and socket.type & _socket.SOCK_STREAM else None
    if client is not None:
        _unknown_peers[socket.fileno()] = (socket.getpeername(), client)


def _on_open_stream(*_args: Any, **_kwargs: Any) -> Observation:
    client = _unknown_client()
    streams, error = yield None
    if error is None and client is not None:
        _unknown_writers[streams[1]] = client


def _patch_sending(socket_class: Any) -> None:
    for name in ("send", "sendall"):
        before(socket_class, name, _on_send)


def _on_send(socket: Any, *_args: Any, **_kwargs: Any) -> None:
    if not _unknown_peers:
        return
    peer, client = _unknown_peers.get(socket.fileno(), (None, None))
    with contextlib.suppress(OSError):
        if client is not None and socket.getpeername() == peer:  # Else the descriptor is now another socket's.
            _add_gap(client)
