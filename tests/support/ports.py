"""Ports for a process that a test is about to start, or that must stay empty.

They lie below those that the system hands out, and each worker has its own. So nothing else takes one in the meantime.
"""

import contextlib
import itertools
import os
import random
import socket

_FIRST, _LAST, _MAX_WORKERS = 20000, 32000, 32
_worker = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0")[2:]) % _MAX_WORKERS
_own = range(_FIRST + _worker, _LAST, _MAX_WORKERS)
_turns = itertools.cycle(random.SystemRandom().sample(_own, len(_own)))  # Another run may be under way.


def free_port():
    for port in itertools.islice(_turns, len(_own)):
        with socket.socket() as holder, contextlib.suppress(OSError):
            holder.bind(("127.0.0.1", port))
            return port
    raise OSError(f"No port is free from {_FIRST} to {_LAST}.")
