"""Gets a working daemon of this version onto the port."""

import contextlib
import time
from typing import Callable, Optional, TypeVar

from reticle import __version__
from reticle.base.errors import ReticleError
from reticle.daemon import wire
from reticle.host import log, processes
from reticle.link import spawn
from reticle.link.dial import Broken
from reticle.link.joining import Joining
from reticle.link.presence import (
    STOP_SECONDS,
    Frozen,
    Status,
    ask_to_stop,
    end_frozen,
    is_outdated,
    status_of,
    stranger_error,
)
from reticle.settings import Settings

_T = TypeVar("_T")

_ATTEMPTS = 3
_START_SECONDS = 30.0
_POLL_SECONDS = 0.01
_MAX_STARTS = 5


class Starter:
    """Makes sure that a daemon runs, and keeps the last one it started so that it can be reaped."""

    def __init__(self, head_start: Optional[spawn.Child] = None) -> None:
        """Take over `head_start`, a daemon that was started before this process could log."""
        self._child = head_start
        self._unlogged = head_start
        self._has_seen_a_daemon = False
        self._replaced: Optional[str] = None  # The version of a daemon that was ended with pages open.

    def ensure(self, settings: Settings) -> Status:
        """Return the status of a working daemon on the settings' port, or raise a ReticleError that says why not."""
        self.log_last_start()
        if self._child and (self._child.port != settings.port or self._child.exit_code() is not None):
            self._child = None
        # An editor that has the older version may start its daemon again before we have started ours.
        for _ in range(_ATTEMPTS):
            status = self._status_unless_frozen(settings.port) or self._start(settings)
            if not is_outdated(status):
                return status
            _retire(settings.port, status)
            if status["sessionCount"]:
                self._replaced = status["version"]
        raise ReticleError(
            "other_version",
            f"each daemon that starts on port {settings.port} is of the older version {status['version']}, and this "
            f"is {__version__}. Reconnect your editors, so that all of them use one installation.",
        )

    def reap(self) -> None:
        """Collect the last daemon that was started, if it has ended."""
        if self._child:
            self._child.exit_code()

    def join(self, joining: Joining, connect: Callable[[Joining], _T]) -> _T:
        """Return a connection to a working daemon, which is started if need be."""
        settings = joining.settings
        for _ in range(_ATTEMPTS):
            self.ensure(settings)
            with contextlib.suppress(Broken):
                connection = connect(joining.replace(replaced=self._replaced))
                self._replaced = None
                return connection
        message = f"the daemon on port {settings.port} keeps dropping the connection. Run `reticle restart`."
        raise ReticleError("daemon_unavailable", message)

    def _start(self, settings: Settings) -> Status:
        deadline, starts = time.monotonic() + _START_SECONDS, 0
        while time.monotonic() < deadline:
            if self._child is None or self._child.exit_code() is not None:
                self._check_last_start(settings.port, starts)
                self._child = self._unlogged = spawn.Child(settings)
                starts += 1
                self.log_last_start()
            time.sleep(_POLL_SECONDS)
            status = self._status_unless_frozen(settings.port)
            if status is not None:
                return status
        raise spawn.start_failure(settings.port, f"it was not listening after {_START_SECONDS:.0f} s.")

    def log_last_start(self) -> None:
        """Log the last start, unless that has been done."""
        child, self._unlogged = self._unlogged, None
        if child is None:
            return
        if not self._has_seen_a_daemon:
            log.event("reticle_mcp_proxy_first_connect_failed", port=child.port)
        self._has_seen_a_daemon = True
        log.event("reticle_mcp_daemon_started", port=child.port, daemon_pid=child.pid)

    def _status_unless_frozen(self, port: int) -> Optional[Status]:
        try:
            status = status_of(port)
        except Frozen as frozen:
            end_frozen(frozen)
            return None
        self._has_seen_a_daemon = self._has_seen_a_daemon or status is not None
        return status

    def _check_last_start(self, port: int, starts: int) -> None:
        """Raise unless another start is worth trying, as it is after a lost race for the port, or a kill."""
        code = self._child.exit_code() if self._child else None
        if self._child and code and code > 0 and code != wire.EXIT_PORT_TAKEN:
            raise spawn.start_failure(port, self._child.end_of_stderr() or f"it exited with code {code}.")
        if starts >= _MAX_STARTS and code == wire.EXIT_PORT_TAKEN:
            raise stranger_error(port, "a program that takes no connections")
        if starts >= _MAX_STARTS and code == 0:
            raise spawn.start_failure(port, "each one that was started exited at once.")


def _retire(port: int, status: Status) -> None:
    """End a daemon of an older version, once its calls under way have ended."""
    identity = processes.identify(status["pid"])
    ask_to_stop(port, drain=True)
    log.event("reticle_mcp_daemon_replaced", ours=__version__, theirs=status["version"])
    if not processes.wait_for_exit(identity, wire.MAX_CALL_SECONDS + STOP_SECONDS):
        processes.end_process(identity)
