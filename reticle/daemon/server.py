"""A daemon's life, from a listening socket to its exit."""

import os
import socket
from typing import NoReturn

import gevent
from gevent.pool import Group

from reticle import __version__, green, log, system
from reticle.daemon import record, routes, web
from reticle.daemon.sse import SseTransport
from reticle.daemon.state import Daemon
from reticle.daemon.streamable import StreamableTransport
from reticle.mcp.conversation import PROGRESS_SECONDS
from reticle.settings import SECRET_PREFIX, Settings

_PREDECESSOR_SECONDS = 3
# The first line loads loguru, which the first client should not wait for.
_ANNOUNCE_AFTER_SECONDS = 0.5


def serve(listener: socket.socket, settings: Settings, join_now: bool = False) -> NoReturn:
    """Serve until stopped or idle, then end every browser and exit. `join_now` acts on the settings at once."""
    log.write_to("daemon", settings.port)
    _forget_secrets()
    identity = _take_over(settings.port)
    daemon = Daemon(settings)
    green.log_crashes()
    green.on_termination(lambda: daemon.lifetime.end("signal"))
    if join_now:
        daemon.own_caller()
    try:
        _serve_until_the_end(listener, daemon)
        log.event("reticle_daemon_stopping", reason=daemon.lifetime.end_reason)
    finally:
        daemon.workspaces.close()
    record.remove(settings.port, identity)
    os._exit(0)  # An ordinary exit would wait for pool threads that nothing will wake.


def _forget_secrets() -> None:
    """Secrets travel with each connection. Left here, one project's would reach every project's browser."""
    for name in list(os.environ):
        if name.startswith(SECRET_PREFIX):
            del os.environ[name]


def _take_over(port: int) -> system.Identity:
    """Record this process as the port's daemon, and give the last one time to finish closing its browsers."""
    predecessor = record.read(port)
    identity = system.identify(os.getpid())
    record.write(port, identity)
    if predecessor is not None and predecessor != identity:
        system.wait_for_exit(predecessor, _PREDECESSOR_SECONDS)
    return identity


def _serve_until_the_end(listener: socket.socket, daemon: Daemon) -> None:
    sse, streamable = SseTransport(daemon), StreamableTransport(daemon)
    server = web.start_server(listener, routes.table(daemon, sse, streamable))
    chores = Group()
    chores.spawn(_report_progress, sse, streamable)
    chores.add(gevent.spawn_later(_ANNOUNCE_AFTER_SECONDS, log.event, "reticle_daemon_listening", version=__version__))
    daemon.lifetime.wait()
    server.close()
    sse.close()
    chores.kill()


def _report_progress(sse: SseTransport, streamable: StreamableTransport) -> None:
    while True:
        gevent.sleep(PROGRESS_SECONDS)
        sse.report_progress()
        streamable.report_progress()
