"""Knowing a process again, and ending it. One is signalled only if its pid, start time and user are those recorded.

psutil is imported where it is used, to keep it off the start-up path.
"""

import contextlib
import os
import time
from typing import TYPE_CHECKING, Any, Dict, List, Optional

if TYPE_CHECKING:
    import psutil

Identity = Dict[str, Any]  # A pid with its start time and its user, as files keep it.

_KILL_SECONDS = 3.0


def identify(pid: int) -> Identity:
    """Return what tells a process from a later one with its pid. One that is gone matches nothing."""
    import psutil

    try:
        process = psutil.Process(pid)
        started = {"started": round(process.create_time(), 2), **_start_since_boot(pid)}
        return {"pid": pid, **started, "user": process.username()}
    except psutil.Error:
        return {"pid": pid, "started": None, "user": None}


def _start_since_boot(pid: int) -> Dict[str, str]:
    """Return a process's start in Linux's ticks since boot.

    A start by the calendar moves whenever the clock is stepped, as it is after sleep.
    """
    try:
        with open("/proc/sys/kernel/random/boot_id") as boot_id, open(f"/proc/{pid}/stat", "rb") as stat:
            boot, ticks = boot_id.read().strip(), stat.read().rpartition(b")")[2].split()[19]
    except (OSError, IndexError):
        return {}
    return {"sinceBoot": f"{boot}+{int(ticks)}"}


def is_running(identity: Identity) -> bool:
    return _find(identity) is not None


def is_in_another_network(identity: Identity) -> bool:
    """Return whether a process runs in another of Linux's network namespaces, and so has another loopback."""
    try:
        # Each namespace has files of its own here, and unlike /proc/PID/ns/net anyone may look at them.
        is_other = os.stat(f"/proc/{identity['pid']}/net/dev").st_ino != os.stat("/proc/self/net/dev").st_ino
    except (OSError, KeyError):
        return False
    return is_other and is_running(identity)


def wait_for_exit(identity: Identity, seconds: float) -> bool:
    """Wait for a process to end by itself, and say whether it has."""
    process = _find(identity)
    return process is None or _wait([process], seconds)


def end_process(identity: Identity, tree: bool = True) -> bool:
    """Kill a process, and with `tree` its descendants, and wait for that. Say whether it was there to kill."""
    import psutil

    process = _find(identity)
    if process is None:
        return False
    victims = [process]
    if tree:
        with contextlib.suppress(psutil.Error):
            victims += process.children(recursive=True)
    for victim in victims:
        with contextlib.suppress(psutil.Error):
            victim.kill()
    _wait(victims, _KILL_SECONDS)
    return True


def end_marked(variable: str, value: str, also_below: Optional[int] = None) -> None:
    """End each process that has this in its environment, and all below those. They are asked first, then killed."""
    import psutil

    victims = set(psutil.Process(also_below).children(recursive=True) if also_below else ())
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error, OSError):
            if process.environ().get(variable) == value:
                victims.update([process, *process.children(recursive=True)])
    for end in (psutil.Process.terminate, psutil.Process.kill):
        for victim in victims:
            with contextlib.suppress(psutil.Error):
                end(victim)
        if _wait(list(victims), _KILL_SECONDS):
            return


def _find(identity: Identity) -> Optional["psutil.Process"]:
    import psutil

    pid = identity.get("pid")
    if not isinstance(pid, int) or pid <= 0 or identity.get("started") is None:
        return None
    try:
        process = psutil.Process(pid)
    except psutil.Error:
        return None
    found = identify(pid)
    start = "sinceBoot" if "sinceBoot" in identity else "started"  # Only Linux has the first.
    matches = all(identity.get(key) == found.get(key) for key in ("user", start))
    return process if matches and _alive(process) else None


def _alive(process: "psutil.Process") -> bool:
    import psutil

    try:
        # A zombie's other threads may still hold its sockets for a moment.
        return process.is_running() and (process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1)
    except psutil.Error:
        return False


def _wait(processes: List["psutil.Process"], seconds: float) -> bool:
    """Return whether the processes end in time.

    It polls, as psutil's own wait would reap a Popen's child and never ends on a zombie.
    """
    deadline = time.monotonic() + seconds
    while any(_alive(process) for process in processes):
        if time.monotonic() > deadline:
            return False
        time.sleep(0.01)
    return True
