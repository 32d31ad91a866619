"""Ending a daemon, whatever state it is in, and its browsers."""

from typing import Optional

from reticle.daemon.identity import pidfile
from reticle.host import processes
from reticle.link import presence


def stop(port: int) -> Optional[int]:
    """End the port's daemon and its browsers. Return its pid, or None if none was running."""
    try:
        status = presence.status_of(port)
    except presence.Frozen as frozen:
        pidfile.remove(port, frozen.identity)  # Without a record, proxies do not take its end for a crash.
        processes.end_process(frozen.identity)
        _reap_browsers(port)
        return int(frozen.identity["pid"])
    if status is not None:
        _shut_down(port, status["pid"])
        return int(status["pid"])
    leaving = pidfile.read(port)
    if leaving is not None:
        _wait_or_kill(port, leaving)
    return None


def _shut_down(port: int, pid: int) -> None:
    recorded = pidfile.running(port)
    presence.ask_to_stop(port)
    if recorded is not None:
        _wait_or_kill(port, recorded)
    else:
        processes.wait_for_exit(processes.identify(pid), presence.STOP_SECONDS)


def _wait_or_kill(port: int, identity: processes.Identity) -> None:
    """Let a daemon finish, kill it if it will not, and tidy up after one that could not."""
    if not processes.wait_for_exit(identity, presence.STOP_SECONDS):
        processes.end_process(identity)
    if pidfile.read(port) == identity:
        pidfile.remove(port, identity)
        _reap_browsers(port)


def _reap_browsers(port: int) -> None:
    from reticle.workspace import Workspaces

    Workspaces(port).close()  # A new set reaps the browsers of a dead daemon.
