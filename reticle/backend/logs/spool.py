"""A server's output on disk, which outlives both the server and the daemon.

Each run has a folder with `run.json` and numbered segments, of which the newest two are kept. A segment holds a JSON
array on each line: the time, then "text" and whole lines, "dropped", or "exit" and the code.
"""

import contextlib
import json
import os
import re
import shutil
import threading
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any, Callable, Dict, Iterator, List, NamedTuple, Optional

from reticle.base.errors import ReticleError
from reticle.host import home, processes

if TYPE_CHECKING:
    from reticle.backend.logs.masker import Masker

SEGMENT_BYTES = 2 * 2**20
MAX_LINE_BYTES = 64 * 1024
_BYTES_A_SECOND = 2**20  # Masking more than this would hold the app up.
_KEPT_RUNS = 8
_LINE_END = re.compile(rb"\r{1,2}\n|\r")  # A terminal adds a CR to a CR LF.


class Piece(NamedTuple):
    time: float
    kind: str
    value: Any = None


class Run(NamedTuple):
    id: str
    project: str
    folder: str
    name: str
    writer: processes.Identity
    starter: Optional[processes.Identity]  # Of a run for --app.

    @property
    def path(self) -> Path:
        return _root() / self.id

    @property
    def is_cleared(self) -> bool:
        return (self.path / "cleared").exists()

    @property
    def is_measured(self) -> bool:
        return (self.path / "lines").exists()

    def mark_cleared(self) -> None:
        with contextlib.suppress(OSError):
            (self.path / "cleared").touch(0o600)


def run_ids() -> List[str]:
    try:
        return os.listdir(str(_root()))
    except (OSError, ReticleError):
        return []


def load_run(run_id: str) -> Optional[Run]:
    try:
        return Run(**json.loads((_root() / run_id / "run.json").read_bytes()))
    except (OSError, ValueError, TypeError):
        return None


def runs() -> List[Run]:
    return list(filter(None, map(load_run, run_ids())))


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
            _root().mkdir(mode=0o700, exist_ok=True)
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
        """Return what takes one stream's bytes. Nothing marks its end."""
        splitter = LineSplitter()
        return lambda data: self._keep(splitter, data)

    def note_exit(self, code: int) -> None:
        with self._lock:
            self._append("exit", code)

    def _keep(self, stream: "LineSplitter", data: bytes) -> None:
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

    def _masked(self, lines: str, stream: "LineSplitter") -> str:
        from reticle.backend.logs.masker import Masker  # With the first line, so that the app does not wait to start.

        self._masker = self._masker or Masker(os.environ)
        return self._masker.mask(lines, stream)

    def _append(self, kind: str, value: Any) -> None:
        pieces = [Piece(time.time(), "dropped")] * self._has_dropped + [Piece(time.time(), kind, value)]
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


class LineSplitter:
    """Gives whole lines, of bounded length, from bytes that are cut anywhere. CR and CR LF become LF."""

    def __init__(self) -> None:
        self._rest = b""
        self._has_lost = False
        self._is_after_cr = False

    def feed(self, data: bytes) -> bytes:
        """With no data, give the unfinished line too."""
        if not data:
            return self._split(b"\n") if self._rest else b""
        is_half_read = self._is_after_cr and data.startswith(b"\n")
        self._is_after_cr = data.endswith(b"\r")
        return self._split(_LINE_END.sub(b"\n", data[1:] if is_half_read else data))

    def _split(self, data: bytes) -> bytes:
        first, newline, more = data.partition(b"\n")
        self._has_lost = self._has_lost or len(self._rest) + len(first) > MAX_LINE_BYTES
        self._rest += first[: MAX_LINE_BYTES - len(self._rest)]
        if not newline:
            return b""
        whole, newline, rest = more.rpartition(b"\n")
        lines, self._rest = self._rest + b"\n" + whole + newline, b""
        return lines + self._split(rest) if rest else lines

    def take_loss(self) -> bool:
        """Whether the end of a line has been left out since this was last asked."""
        has_lost, self._has_lost = self._has_lost, False
        return has_lost


class SpoolReader:
    def __init__(self, run: Run) -> None:
        self.run = run
        self._path = str(run.path)
        self._segment, self._offset = 0, 0

    def read(self) -> Iterator[Piece]:
        """What has been written since the last reading."""
        with contextlib.suppress(OSError):
            for segment in sorted(int(name) for name in os.listdir(self._path) if name.isdigit()):
                if segment >= self._segment:
                    yield from self._read_segment(segment)

    def _read_segment(self, segment: int) -> Iterator[Piece]:
        has_skipped = segment > self._segment + 1 or (segment > self._segment and self._offset <= SEGMENT_BYTES)
        self._segment, self._offset = segment, self._offset if segment == self._segment else 0
        with open(os.path.join(self._path, str(segment)), "rb") as file:
            file.seek(self._offset)
            data = file.read().rpartition(b"\n")
        self._offset += len(data[0] + data[1])
        for line in filter(None, data[0].split(b"\n")):
            with contextlib.suppress(ValueError, TypeError):  # A full disk leaves half a line.
                piece = Piece(*json.loads(line))
                yield from [Piece(piece.time, "dropped")] * has_skipped + [piece]
                has_skipped = False


_roots: Dict[Optional[str], Path] = {}


def _root() -> Path:
    chosen = os.environ.get(home.VARIABLE)
    if chosen not in _roots:
        _roots[chosen] = home.state_dir() / "servers"
    return _roots[chosen]


def _private(name: str, flags: int) -> int:
    return os.open(name, flags, 0o600)
