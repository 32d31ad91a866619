"""Finding out what holds the port, and getting a working daemon onto it."""

import contextlib
import http.client
import time
from typing import Any, Callable, Dict, Optional, TypeVar

from reticle import __version__
from reticle.base.deadline import Deadline
from reticle.base.errors import ReticleError
from reticle.daemon import wire
from reticle.daemon.identity import pidfile
from reticle.host import log, processes, system
from reticle.link import spawn
from reticle.link.dial import (
    Blocked,
    Broken,
    HungUp,
    NotReached,
    Refused,
    Silent,
    Unproved,
    dial,
    read_response,
    send_head,
    until,
)
from reticle.link.joining import Joining, is_older
from reticle.settings import Settings

Status = Dict[str, Any]
_T = TypeVar("_T")

# A silent listener is a stranger after the first wait, unless it is the recorded daemon, which gets the second too.
STRANGER_SECONDS = 6.0
FROZEN_SECONDS = 7.0
WATCH_SECONDS = 3.0
STOP_SECONDS = 20
ATTEMPTS = 3
_HANGING_UP_SECONDS = 2.0
_START_SECONDS = 30.0
_POLL_SECONDS = 0.01
_MAX_STARTS = 5


class Frozen(ReticleError):
    """Our own daemon holds the port, and does not answer."""

    def __init__(self, port: int, identity: processes.Identity) -> None:
        message = f"the daemon on port {port} (pid {identity['pid']}) does not answer. Run `reticle restart`."
        super().__init__("daemon_frozen", message)
        self.identity = identity


def look(port: int) -> Optional[Status]:
    """Return the status of our daemon, or None if the port is empty. Raise for a frozen daemon or a stranger."""
    patience = time.monotonic() + _HANGING_UP_SECONDS
    suspect = None
    while True:
        try:
            return _status(port, FROZEN_SECONDS if suspect else STRANGER_SECONDS)
        except Refused:
            recorded = pidfile.read(port)
            if recorded and processes.is_in_another_network(recorded):
                raise _loopback_blocked(port, "the daemon runs outside its network") from None
            return None
        except Blocked as refusal:
            raise _loopback_blocked(port, str(refusal)) from None
        except Unproved as listener:
            raise _stranger(port, str(listener)) from None
        except HungUp:
            if time.monotonic() > patience:
                raise _stranger(port, "a program that closes every connection") from None
            time.sleep(_POLL_SECONDS)
        except Silent:
            ours = pidfile.running(port)
            if ours is None:
                raise _stranger(port, "a program that does not answer") from None
            if ours == suspect:
                raise Frozen(port, ours) from None
            suspect = ours
            patience = time.monotonic() + FROZEN_SECONDS + _HANGING_UP_SECONDS


def still_answers(port: int) -> bool:
    """For a client that waits. A daemon that froze is killed; a busy one still answers, and is left alone."""
    try:
        return look(port) is not None
    except Frozen as frozen:
        end_frozen(frozen)
    except ReticleError:
        pass
    return False


def is_outdated(status: Status) -> bool:
    return is_older(status["version"])


def describe_version(status: Status) -> str:
    """Of a daemon whose version is not this one."""
    fact = f"the daemon is version {status['version']}, and this is {__version__}."
    if is_outdated(status):
        fact += " The next call replaces it."
    return f"{fact} Run `reticle restart` to replace it now."


def ask_to_stop(port: int, drain: bool = False) -> bool:
    """Return whether the daemon agreed. With `drain`, it first finishes the calls under way."""
    with contextlib.suppress(NotReached, OSError, http.client.HTTPException):
        proved = dial(port, STRANGER_SECONDS)
        with proved.connection:
            path = wire.SHUTDOWN_PATH + (f"?{wire.DRAIN}=1" if drain else "")
            send_head(proved.connection, "POST", path, {"Authorization": f"Bearer {proved.token}"})
            with read_response(proved.connection, until(Deadline(STRANGER_SECONDS))) as response:
                return response.status == http.client.ACCEPTED
    return False


def end_frozen(frozen: Frozen) -> None:
    log.event("reticle_mcp_daemon_frozen", daemon_pid=frozen.identity["pid"])
    processes.end_process(frozen.identity)


class Starter:
    """Makes sure that a daemon runs, and keeps the last one it started so that it can be reaped."""

    def __init__(self, head_start: Optional[spawn.Child] = None) -> None:
        """`head_start` is a daemon that was started before this process could log."""
        self._child = head_start
        self._unannounced = head_start
        self._has_looked = False
        self._replaced: Optional[str] = None  # The version of a daemon that was ended with pages open.

    def ensure(self, settings: Settings) -> Status:
        """Return the status of a working daemon on the settings' port, or raise a ReticleError that says why not."""
        self.announce()
        if self._child and (self._child.port != settings.port or self._child.exit_code() is not None):
            self._child = None
        # An editor that has the older version may start its daemon again before we have started ours.
        for _ in range(ATTEMPTS):
            status = self._look(settings.port) or self._start(settings)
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

    def join(self, joining: Joining, connect: Callable[[Joining], _T]) -> _T:
        """Return a connection to a working daemon, which is started if need be."""
        settings = joining.settings
        for _ in range(ATTEMPTS):
            self.ensure(settings)
            with contextlib.suppress(Broken):
                connection = connect(joining._replace(replaced=self._replaced))
                self._replaced = None
                return connection
        message = f"the daemon on port {settings.port} keeps dropping the connection. Run `reticle restart`."
        raise ReticleError("daemon_unavailable", message)

    def _start(self, settings: Settings) -> Status:
        deadline, starts = time.monotonic() + _START_SECONDS, 0
        while time.monotonic() < deadline:
            if self._child is None or self._child.exit_code() is not None:
                self._check_last_start(settings.port, starts)
                self._child = self._unannounced = spawn.Child(settings)
                starts += 1
                self.announce()
            time.sleep(_POLL_SECONDS)
            status = self._look(settings.port)
            if status is not None:
                return status
        raise spawn.start_failure(settings.port, f"it was not listening after {_START_SECONDS:.0f} s.")

    def announce(self) -> None:
        """Log the last start, unless that has been done."""
        child, self._unannounced = self._unannounced, None
        if child is None:
            return
        if not self._has_looked:
            log.event("reticle_mcp_proxy_first_connect_failed", port=child.port)
        self._has_looked = True
        log.event("reticle_mcp_daemon_started", port=child.port, daemon_pid=child.pid)

    def _look(self, port: int) -> Optional[Status]:
        try:
            status = look(port)
        except Frozen as frozen:
            end_frozen(frozen)
            return None
        self._has_looked = self._has_looked or status is not None
        return status

    def _check_last_start(self, port: int, starts: int) -> None:
        """Losing the race for the port, or being killed, is worth another try. Failing is not."""
        code = self._child.exit_code() if self._child else None
        if self._child and code and code > 0 and code != wire.EXIT_PORT_TAKEN:
            raise spawn.start_failure(port, self._child.last_words() or f"it exited with code {code}.")
        if starts >= _MAX_STARTS and code == wire.EXIT_PORT_TAKEN:
            raise _stranger(port, "a program that takes no connections")
        if starts >= _MAX_STARTS and code == 0:
            raise spawn.start_failure(port, "each one that was started exited at once.")


def _retire(port: int, status: Status) -> None:
    """End a daemon of an older version, once its calls under way have ended."""
    identity = processes.identify(status["pid"])
    ask_to_stop(port, drain=True)
    log.event("reticle_mcp_daemon_replaced", ours=__version__, theirs=status["version"])
    if not processes.wait_for_exit(identity, wire.MAX_CALL_SECONDS + STOP_SECONDS):
        processes.end_process(identity)


def _loopback_blocked(port: int, cause: str) -> ReticleError:
    return ReticleError(
        "loopback_blocked",
        f"this shell may not use loopback, so it cannot reach port {port}: {cause}. An agent's sandbox does that. "
        "Use reticle's MCP tools, or run the command outside the sandbox, or allow it network access.",
    )


def _status(port: int, seconds: float) -> Status:
    proved = dial(port, seconds)
    proved.connection.close()
    return proved.status


def _stranger(port: int, looks_like: str) -> ReticleError:
    process = system.describe_listener(port)
    return ReticleError(
        "port_taken",
        f"port {port} is held by {looks_like}{f' ({process})' if process else ''}. End that program, or give reticle "
        'another port: --port N, RETICLE_PORT, or "port" in .reticle.json.',
    )
