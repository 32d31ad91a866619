"""What a command does with a daemon: join it, call one tool, stop it."""

import contextlib
import http.client
from typing import Any, Dict, Iterator, Optional

import gevent

from reticle import system, tools
from reticle.daemon import wire
from reticle.daemon.identity import pidfile
from reticle.errors import ReticleError
from reticle.link import presence
from reticle.link.connection import Broken, Connection
from reticle.link.dial import NotReached, dial, exchange
from reticle.mcp.jsonrpc import Message
from reticle.settings import Settings

_ATTEMPTS = 3
_STOP_SECONDS = 20


def connect(starter: presence.Starter, settings: Settings, last_called: Optional[str] = None) -> Connection:
    """Join a working daemon, starting one if need be."""
    for _ in range(_ATTEMPTS):
        starter.ensure(settings)
        with contextlib.suppress(Broken):
            return Connection(settings, last_called)
    raise ReticleError(
        "daemon_unavailable",
        f"the daemon on port {settings.port} keeps dropping the connection. Run `reticle restart`.",
    )


def call_tool(starter: presence.Starter, settings: Settings, name: str, arguments: Dict[str, Any]) -> Message:
    """Return a tool's MCP result. If the daemon dies under it, only a read-only call is made again."""
    last_called = None
    for _ in range(_ATTEMPTS):
        with _watched(connect(starter, settings, last_called)) as connection:
            try:
                result: Message = connection.ask("tools/call", {"name": name, "arguments": arguments})
                return result
            except Broken:
                last_called = connection.instance
                if not tools.is_read_only(name, arguments) or not died(settings.port):
                    break
    raise outcome_unknown(name)


def died(port: int) -> bool:
    """Whether the daemon that has just gone was not meant to."""
    return pidfile.read(port) is not None


def outcome_unknown(tool: str) -> ReticleError:
    return ReticleError(
        "outcome_unknown",
        f"the daemon went away while {tool} was under way, so its outcome is unknown: it may or may not have "
        "happened. It was not sent again. Look at the app before you repeat it.",
    )


def stop(port: int) -> Optional[int]:
    """End the port's daemon and its browsers. Return its pid, or None if none was running."""
    try:
        status = presence.look(port)
    except presence.Frozen as frozen:
        pidfile.remove(port, frozen.identity)  # Without a record, proxies do not take its end for a crash.
        system.end_process(frozen.identity)
        _reap_browsers(port)
        return int(frozen.identity["pid"])
    if status is not None:
        _shut_down(port, status["pid"])
        return int(status["pid"])
    leaving = pidfile.read(port)
    if leaving is not None:
        _see_off(port, leaving)
    return None


def _shut_down(port: int, pid: int) -> None:
    recorded = pidfile.running(port)
    with contextlib.suppress(NotReached, OSError, http.client.HTTPException):
        proved = dial(port, presence.STRANGER_SECONDS)
        with proved.connection, gevent.Timeout(presence.STRANGER_SECONDS, False):
            exchange(proved.connection, "POST", wire.SHUTDOWN_PATH, {"Authorization": f"Bearer {proved.token}"}).close()
    if recorded is not None:
        _see_off(port, recorded)
    else:
        system.wait_for_exit(system.identify(pid), _STOP_SECONDS)


def _see_off(port: int, identity: system.Identity) -> None:
    """Let a daemon finish, kill it if it will not, and tidy up after one that could not."""
    if not system.wait_for_exit(identity, _STOP_SECONDS):
        system.end_process(identity)
    if pidfile.read(port) == identity:
        pidfile.remove(port, identity)
        _reap_browsers(port)


def _reap_browsers(port: int) -> None:
    from reticle.workspace import Workspaces

    Workspaces(port).close()  # A new set reaps the browsers of a dead daemon.


@contextlib.contextmanager
def _watched(connection: Connection) -> Iterator[Connection]:
    watcher = gevent.spawn(connection.watch)
    try:
        yield connection
    finally:
        watcher.kill()
        connection.close()
