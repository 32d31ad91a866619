"""A daemon's life, from a listening socket to its exit."""

import os
import socket
from typing import NoReturn

import gevent
from gevent.pool import Group

from reticle import __version__
from reticle.daemon import routes
from reticle.daemon.http import web
from reticle.daemon.identity import pidfile
from reticle.daemon.state import Daemon
from reticle.daemon.transports.sse import SseTransport
from reticle.daemon.transports.streamable import StreamableTransport
from reticle.host import green, log, processes
from reticle.mcp.conversation import PROGRESS_SECONDS
from reticle.settings import Settings

_CLOSE_SECONDS = 15
# The first line loads loguru, which neither the first client nor its first page should wait for.
_ANNOUNCE_AFTER_SECONDS = 2


def serve(
    listener: socket.socket, identity: processes.Identity, settings: Settings, join_now: bool = False
) -> NoReturn:
    """Serve until stopped or idle, then end every browser and exit. `join_now` acts on the settings at once."""
    log.write_to("daemon", settings.port)
    daemon = Daemon(settings)
    green.log_crashes()
    green.on_termination(lambda: daemon.lifetime.end("signal"))
    if join_now:
        daemon.own_caller()
    try:
        _serve_until_the_end(listener, daemon)
        log.event("reticle_daemon_stopping", reason=daemon.lifetime.end_reason)
    finally:
        with gevent.Timeout(_CLOSE_SECONDS, False):
            daemon.workspaces.close()
            pidfile.remove(settings.port, identity)
    os._exit(0)  # An ordinary exit would wait for pool threads that nothing will wake.


def _serve_until_the_end(listener: socket.socket, daemon: Daemon) -> None:
    sse, streamable = SseTransport(daemon), StreamableTransport(daemon)
    server = web.start_server(listener, routes.table(daemon, sse, streamable))
    background = Group()
    background.spawn(_report_and_sweep, sse, streamable)
    background.add(
        gevent.spawn_later(_ANNOUNCE_AFTER_SECONDS, log.event, "reticle_daemon_listening", version=__version__)
    )
    daemon.lifetime.wait()
    server.close()
    if daemon.verify_ports:
        daemon.verify_ports.close()
    sse.close()
    background.kill()


def _report_and_sweep(sse: SseTransport, streamable: StreamableTransport) -> None:
    while True:
        gevent.sleep(PROGRESS_SECONDS)
        sse.report_progress()
        streamable.report_progress()
        streamable.dismiss_idle()
