"""Which process a port's daemon is. A daemon that ends on purpose removes its record; one that died leaves it."""

import contextlib
import json
import os
from typing import Optional

from reticle.host import home, processes
from reticle.host.processes import Identity

_PREDECESSOR_SECONDS = 3


def read(port: int) -> Optional[Identity]:
    try:
        with open(_path(port), "rb") as file:
            identity = json.load(file)
    except (OSError, ValueError):
        return None
    return identity if isinstance(identity, dict) else None


def running(port: int) -> Optional[Identity]:
    """Return the recorded daemon if that very process still runs."""
    identity = read(port)
    return identity if identity and processes.is_running(identity) else None


def died(port: int) -> bool:
    """Return whether the daemon that has just gone crashed or was killed."""
    return read(port) is not None


def claim(port: int) -> Identity:
    """Record this process, which holds the port, and give the last daemon time to finish closing its browsers."""
    predecessor, identity = read(port), processes.identify(os.getpid())
    home.write_atomically(_path(port), json.dumps(identity).encode(), 0o600)
    if predecessor is not None:
        processes.wait_for_exit(predecessor, _PREDECESSOR_SECONDS)
    return identity


def remove(port: int, identity: Identity) -> None:
    """Remove the record unless a later daemon has replaced it."""
    if read(port) == identity:
        with contextlib.suppress(OSError):
            os.unlink(_path(port))


def _path(port: int) -> str:
    return os.path.join(home.state_dir(), f"daemon-{port}.identity")
