"""The loop that keeps a daemon behind the proxy.

It connects at start-up, and again at once when a daemon has died. After one that stopped on purpose, or an attempt
that failed, it waits for a call. Settings are read anew each time, so mending a file needs no restart.
"""

import contextlib
import time
from typing import Callable, Optional

from gevent.event import Event

from reticle.base.errors import ReticleError
from reticle.daemon.identity import pidfile
from reticle.host import log
from reticle.link.connection import Connection
from reticle.link.dial import Broken
from reticle.link.joining import Joining
from reticle.link.starter import Starter
from reticle.model.client import ClientKind
from reticle.proxy.editor import Editor
from reticle.proxy.relay import Relay
from reticle.settings import Settings

# Daemons that die this young, this many times in a row with no call sent, are not replaced until a call comes.
_SHORT_LIFE_SECONDS = 10.0
_MAX_SHORT_LIVES = 5


class RespawnLoop:
    def __init__(self, editor: Editor, load: Callable[[Optional[str]], Settings], starter: Starter) -> None:
        self._editor = editor
        self._load = load
        self._starter = starter
        self._settings: Optional[Settings] = None
        self._project_changed = Event()
        self._last_called: Optional[str] = None
        self._short_lives = 0
        editor.on_new_root = self._follow_root

    def run(self) -> None:
        while True:
            if not self._serve_one_connection() and not self._project_changed.is_set():
                self._wait_for_a_call()

    def _serve_one_connection(self) -> bool:
        """Serve until the connection ends, and return whether to connect again without waiting for a call."""
        try:
            with contextlib.closing(self._connect()) as connection:
                return self._relay(connection)
        except Broken:
            return False
        except ReticleError as error:
            self._give_up(error)
        except Exception:
            log.crash("respawn loop")
            self._give_up(
                ReticleError("proxy_fault", "the proxy could not connect; the trace is in its log. Try again.")
            )
        return False

    def _connect(self) -> Connection:
        self._starter.log_last_start()
        self._editor.wait_for_root()
        self._project_changed.clear()
        self._settings = None
        self._settings = settings = self._load(self._editor.root)
        log.write_to("proxy", settings.port)
        joining = Joining(settings=settings, client=ClientKind.EDITOR, last_called=self._last_called)
        return self._starter.join(joining, Connection)

    def _relay(self, connection: Connection) -> bool:
        relay, began = Relay(self._editor, connection, stop=self._project_changed), time.monotonic()
        try:
            relay.run()
        finally:
            if relay.has_sent_calls:
                self._last_called = connection.instance
        if relay.was_dismissed or self._project_changed.is_set():
            return False
        log.event("reticle_mcp_daemon_lost", port=connection.port)
        was_short = not relay.has_sent_calls and time.monotonic() - began < _SHORT_LIFE_SECONDS
        self._short_lives = self._short_lives + 1 if was_short else 0
        return pidfile.died(connection.port) and self._short_lives < _MAX_SHORT_LIVES

    def _give_up(self, error: ReticleError) -> None:
        log.event("reticle_mcp_daemon_unavailable", code=error.code, reason=error.message)
        if not self._project_changed.is_set():
            for entry in self._editor.ledger.give_up_waiting():
                self._editor.fail(entry.call, error)

    def _wait_for_a_call(self) -> None:
        while not len(self._editor.ledger):
            self._editor.has_work.clear()
            self._editor.has_work.wait()

    def _follow_root(self) -> None:
        with contextlib.suppress(ReticleError):
            if self._load(self._editor.root) == self._settings:
                return
        self._project_changed.set()
