"""The socket on which tracers report. It is in a private folder, so only the user's own processes reach it."""

import contextlib
import json
import os
import socket
from pathlib import Path
from typing import Optional

import gevent
from gevent.pool import Group

from reticle.backend.traces.folder import socket_folder
from reticle.backend.traces.reader import Reader
from reticle.backend.traces.records import REPORTS
from reticle.backend.traces.units import Units
from reticle.base.errors import ReticleError
from reticle.host import log

_MAX_LINE_BYTES = 2**20
_LINES_A_TURN = 200  # A busy server must not hold up the daemon's calls.


class Listener:
    def __init__(self) -> None:
        self.units = Units()
        self._path: Optional[Path] = None
        self._greenlets = Group()

    def start(self) -> None:
        """Listen, unless that has begun. Where it cannot be done, no server is traced."""
        if self._path or not hasattr(socket, "AF_UNIX"):
            return
        try:
            folder = socket_folder()
            _remove_dead_sockets(folder)
            server = socket.socket(socket.AF_UNIX)
            # A tracer that found the name before it was listened on would take it for dead.
            draft, path = folder / f"{os.getpid()}.new", folder / f"{os.getpid()}-{os.urandom(2).hex()}.sock"
            with contextlib.suppress(FileNotFoundError):
                draft.unlink()
            server.bind(str(draft))
            server.listen(socket.SOMAXCONN)
            draft.rename(path)
        except (OSError, ReticleError) as error:
            log.event("reticle_tracing_unavailable", reason=str(error))
            return
        self._path = path
        self._greenlets.spawn(self._accept, server)

    def close(self) -> None:
        if self._path:
            with contextlib.suppress(OSError):
                self._path.unlink()
        self._greenlets.kill()

    def _accept(self, server: socket.socket) -> None:
        with server:
            while True:
                self._greenlets.spawn(self._read, server.accept()[0])

    def _read(self, connection: socket.socket) -> None:
        reader = Reader(self.units)
        with connection, connection.makefile("rb") as lines, contextlib.closing(reader), contextlib.suppress(OSError):
            for count, line in enumerate(iter(lambda: lines.readline(_MAX_LINE_BYTES), b"")):
                try:
                    record = json.loads(line)
                    if record["t"] in REPORTS:
                        reader.take(REPORTS[record["t"]].load(record))
                except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
                    reader.lose("one of the tracer's records could not be read")
                self.units.news.set()
                if count % _LINES_A_TURN == _LINES_A_TURN - 1:
                    gevent.sleep(0.001)


def _remove_dead_sockets(folder: Path) -> None:
    for path in folder.glob("*.sock"):
        with socket.socket(socket.AF_UNIX) as probe, contextlib.suppress(OSError):
            probe.settimeout(0.2)
            try:
                probe.connect(str(path))
            except ConnectionRefusedError:
                path.unlink()
