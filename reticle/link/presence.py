"""Finding out what holds the port, and getting a working daemon onto it."""

import contextlib
import http.client
import re
import time
from typing import Any, Callable, Dict, List, Optional, TypeVar

from reticle import __version__, log, processes, system
from reticle.daemon import wire
from reticle.daemon.identity import pidfile
from reticle.deadline import Deadline
from reticle.errors import ReticleError
from reticle.link import spawn
from reticle.link.dial import (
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
            return None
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
    return _numbers(status["version"]) < _numbers(__version__)


def describe_version(status: Status) -> str:
    """Of a daemon whose version is not this one."""
    fact = f"the daemon is version {status['version']}, and this is {__version__}."
    if is_outdated(status):
        fact += " The first call that finds it idle, with no page open, replaces it."
    return f"{fact} Run `reticle restart` to replace it now."


def ask_to_stop(port: int, only_if_idle: bool = False) -> bool:
    """Say whether the daemon agreed."""
    with contextlib.suppress(NotReached, OSError, http.client.HTTPException):
        proved = dial(port, STRANGER_SECONDS)
        with proved.connection:
            path = wire.SHUTDOWN_PATH + (f"?{wire.IF_IDLE}=1" if only_if_idle else "")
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

    def ensure(self, settings: Settings) -> Status:
        """Return the status of a working daemon on the settings' port, or raise a ReticleError that says why not."""
        self.announce()
        if self._child and (self._child.port != settings.port or self._child.exit_code() is not None):
            self._child = None
        status = self._look(settings.port)
        if status is not None and not _retire(settings.port, status):
            return status
        return self._start(settings)

    def join(
        self, settings: Settings, connect: Callable[[Settings, Optional[str]], _T], last_called: Optional[str] = None
    ) -> _T:
        """Connect to a working daemon, starting one if need be. `last_called` is the instance last sent a call."""
        for _ in range(ATTEMPTS):
            self.ensure(settings)
            with contextlib.suppress(Broken):
                return connect(settings, last_called)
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


def _retire(port: int, status: Status) -> bool:
    """End a daemon of an older version, unless it has a page open or a call under way."""
    if not is_outdated(status) or status["sessionCount"]:
        return False
    identity = processes.identify(status["pid"])
    if not ask_to_stop(port, only_if_idle=True):
        return False
    log.event("reticle_mcp_daemon_replaced", ours=__version__, theirs=status["version"])
    if not processes.wait_for_exit(identity, STOP_SECONDS):
        processes.end_process(identity)
    return True


def _numbers(version: str) -> List[int]:
    return [int(number) for number in re.findall(r"[0-9]+", version)[:3]]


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
