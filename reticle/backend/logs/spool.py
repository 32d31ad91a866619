"""A server's output on disk, which outlives both the server and the daemon.

A run's folder has numbered segments, of which the newest two are kept. A segment holds a JSON
array on each line: the time, then "text" and whole lines, "dropped", or "exit" and the code.
"""

import contextlib
import json
import os
import shutil
import threading
import time
from typing import TYPE_CHECKING, Any, Callable, Iterator, NamedTuple, Optional

from reticle.backend.logs.runs import Run, runs, runs_folder
from reticle.backend.logs.splitter import LineSplitter
from reticle.base.errors import ReticleError
from reticle.host import home, processes

if TYPE_CHECKING:
    from reticle.backend.logs.masker import Masker

SEGMENT_BYTES = 2 * 2**20
_BYTES_A_SECOND = 2**20  # Masking more than this would hold the app up.
_KEPT_RUNS = 8


class Piece(NamedTuple):
    time: float
    kind: str
    value: Any = None


class Spool:
    """Writes one run. It never raises and never waits: output that cannot be kept is marked as dropped."""

    def __init__(
        self, project: str, folder: str, name: str, run_id: str = "", starter: Optional[processes.Identity] = None
    ) -> None:
        self.run = Run(run_id or os.urandom(8).hex(), project, folder, name, {}, starter)
        self._lock = threading.Lock()
        self._masker: Optional[Masker] = None
        self._segment, self._size = 0, 0
        self._second, self._spent = 0, 0
        self._has_dropped = False
        with contextlib.suppress(OSError, ReticleError):
            runs_folder().mkdir(mode=0o700, exist_ok=True)
            self.run.path.mkdir(mode=0o700)

    def announce(self) -> None:
        """Make the run known to readers, and clear away old ones."""
        with contextlib.suppress(OSError, ReticleError):
            fields = self.run._replace(writer=processes.identify(os.getpid()))._asdict()
            home.write_atomically(self.run.path / "run.json", json.dumps(fields).encode(), 0o600)
            ended = [run.path for run in runs() if not processes.is_running(run.writer)]
            for path in sorted(ended, key=lambda path: path.stat().st_mtime)[:-_KEPT_RUNS]:
                shutil.rmtree(str(path), ignore_errors=True)

    def discard(self) -> None:
        with contextlib.suppress(OSError, ReticleError):
            shutil.rmtree(str(self.run.path))

    def stream(self) -> Callable[[bytes], None]:
        """Return a function that takes one stream's bytes. Empty bytes mark the stream's end."""
        splitter = LineSplitter()
        return lambda data: self._keep(splitter, data)

    def note_exit(self, code: int) -> None:
        with self._lock:
            self._append("exit", code)

    def _keep(self, stream: LineSplitter, data: bytes) -> None:
        lines, has_lost = stream.feed(data), stream.take_loss()
        with self._lock:
            if self._second != int(time.time()):
                self._second, self._spent = int(time.time()), 0
            self._spent += len(lines)
            is_flood = bool(lines) and self._spent > _BYTES_A_SECOND
            if lines and not is_flood:
                try:
                    self._append("text", self._masked(lines.decode("utf-8", "replace"), stream))
                except Exception:  # Whatever it is, the server must go on.
                    has_lost = True
            if is_flood or has_lost:
                self._append("dropped", None)

    def _masked(self, lines: str, stream: LineSplitter) -> str:
        from reticle.backend.logs.masker import Masker  # With the first line, so that the app does not wait to start.

        self._masker = self._masker or Masker(os.environ)
        return self._masker.mask(lines, stream)

    def _append(self, kind: str, value: Any) -> None:
        pieces = [Piece(time.time(), "dropped")] if self._has_dropped else []
        pieces.append(Piece(time.time(), kind, value))
        data = "".join(f"\n{json.dumps(piece)}\n" for piece in pieces).encode()
        try:
            if self._size > SEGMENT_BYTES:
                self._segment, self._size = self._segment + 1, 0
                with contextlib.suppress(FileNotFoundError):
                    (self.run.path / str(self._segment - 2)).unlink()
            with open(str(self.run.path / str(self._segment)), "ab", opener=_private) as file:
                self._size += file.write(data)
            self._has_dropped = False
        except (OSError, ReticleError):
            self._has_dropped = True


class SpoolReader:
    def __init__(self, run: Run) -> None:
        self.run = run
        self._path = str(run.path)
        self._segment, self._offset = 0, 0

    def read(self) -> Iterator[Piece]:
        """Yield what has been written since the last reading."""
        with contextlib.suppress(OSError):
            for segment in sorted(int(name) for name in os.listdir(self._path) if name.isdigit()):
                if segment >= self._segment:
                    yield from self._read_segment(segment)

    def _read_segment(self, segment: int) -> Iterator[Piece]:
        has_skipped = segment > self._segment + 1 or (segment > self._segment and self._offset <= SEGMENT_BYTES)
        if segment != self._segment:
            self._segment, self._offset = segment, 0
        with open(os.path.join(self._path, str(segment)), "rb") as file:
            file.seek(self._offset)
            whole, newline, _ = file.read().rpartition(b"\n")
        self._offset += len(whole) + len(newline)
        for line in filter(None, whole.split(b"\n")):
            with contextlib.suppress(ValueError, TypeError):  # A full disk leaves half a line.
                piece = Piece(*json.loads(line))
                if has_skipped:
                    yield Piece(piece.time, "dropped")
                    has_skipped = False
                yield piece


def _private(name: str, flags: int) -> int:
    return os.open(name, flags, 0o600)
