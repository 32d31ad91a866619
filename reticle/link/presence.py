"""Finds out what holds the port: our daemon, a frozen one, a stranger or nothing."""

import contextlib
import time
from typing import Any, Dict, Optional

from reticle import __version__
from reticle.base.deadline import Deadline
from reticle.base.errors import ReticleError
from reticle.daemon import wire
from reticle.daemon.identity import pidfile
from reticle.host import log, processes, system
from reticle.link import http, waits
from reticle.link.dial import Blocked, HungUp, NotReached, Refused, Silent, Unproved, dial, until
from reticle.link.joining import is_older

Status = Dict[str, Any]

STOP_SECONDS = 20
_HANGING_UP_SECONDS = 2.0
_POLL_SECONDS = 0.01
_ACCEPTED = 202


class Frozen(ReticleError):
    """Our own daemon holds the port, and does not answer."""

    def __init__(self, port: int, identity: processes.Identity) -> None:
        message = f"the daemon on port {port} (pid {identity['pid']}) does not answer. Run `reticle restart`."
        super().__init__("daemon_frozen", message)
        self.identity = identity


def status_of(port: int) -> Optional[Status]:
    """Return the status of our daemon, or None if the port is empty. Raise for a frozen daemon or a stranger."""
    patience = time.monotonic() + _HANGING_UP_SECONDS
    suspect = None
    while True:
        try:
            return _status(port, waits.FROZEN_SECONDS if suspect else waits.STRANGER_SECONDS)
        except Refused:
            recorded = pidfile.read(port)
            if recorded and processes.is_in_another_network(recorded):
                raise _loopback_blocked(port, "the daemon runs outside its network") from None
            return None
        except Blocked as refusal:
            raise _loopback_blocked(port, str(refusal)) from None
        except Unproved as listener:
            raise stranger_error(port, str(listener)) from None
        except HungUp:
            if time.monotonic() > patience:
                raise stranger_error(port, "a program that closes every connection") from None
            time.sleep(_POLL_SECONDS)
        except Silent:
            ours = pidfile.running(port)
            if ours is None:
                raise stranger_error(port, "a program that does not answer") from None
            if ours == suspect:
                raise Frozen(port, ours) from None
            suspect = ours
            patience = time.monotonic() + waits.FROZEN_SECONDS + _HANGING_UP_SECONDS


def still_answers(port: int) -> bool:
    """Return whether the daemon is still there. One that froze is killed; a busy one still answers."""
    try:
        return status_of(port) is not None
    except Frozen as frozen:
        end_frozen(frozen)
    except ReticleError:
        pass
    return False


def is_outdated(status: Status) -> bool:
    return is_older(status["version"])


def describe_version(status: Status) -> str:
    """Return what to tell the user of a daemon whose version is not this one."""
    fact = f"the daemon is version {status['version']}, and this is {__version__}."
    if is_outdated(status):
        fact += " The next call replaces it."
    return f"{fact} Run `reticle restart` to replace it now."


def ask_to_stop(port: int, drain: bool = False) -> bool:
    """Return whether the daemon agreed. With `drain`, it first finishes the calls under way."""
    with contextlib.suppress(NotReached, OSError, http.NotHttp):
        proved = dial(port, waits.STRANGER_SECONDS)
        with proved.connection:
            path = wire.SHUTDOWN_PATH + (f"?{wire.DRAIN}=1" if drain else "")
            patience = until(Deadline(waits.STRANGER_SECONDS))
            return http.request(proved.connection, "POST", path, proved.authorization, patience).status == _ACCEPTED
    return False


def end_frozen(frozen: Frozen) -> None:
    log.event("reticle_mcp_daemon_frozen", daemon_pid=frozen.identity["pid"])
    processes.end_process(frozen.identity)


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


def stranger_error(port: int, looks_like: str) -> ReticleError:
    process = system.describe_listener(port)
    return ReticleError(
        "port_taken",
        f"port {port} is held by {looks_like}{f' ({process})' if process else ''}. End that program, or give reticle "
        'another port: --port N, RETICLE_PORT, or "port" in .reticle.json.',
    )
