"""Follows a log that something else writes, across truncation and rotation."""

import contextlib
import os
import stat
import time
from typing import BinaryIO, Iterator, Optional

from reticle.backend.logs.splitter import LineSplitter
from reticle.backend.logs.spool import Piece

_BACKLOG_BYTES = 64 * 1024
_MAX_READ_BYTES = 2**20
_CHUNK = 64 * 1024
_COMPARED_BYTES = 256


class LogFile:
    def __init__(self, path: str, confined_to: Optional[str] = None) -> None:
        """Follow `path`. One that a cloned file gave is `confined_to` the project, whatever links appear later."""
        self.path = path
        self._confined_to = confined_to
        self._file: Optional[BinaryIO] = None
        self._last_read = b""  # The last bytes that were read. If others are there now, the file was begun anew.
        self._splitter = LineSplitter()
        self._is_first_look = True

    @property
    def is_open(self) -> bool:
        return self._file is not None

    def read(self) -> Iterator[Piece]:
        with contextlib.suppress(OSError):
            yield from self._read_new_lines()  # A file that was moved away may have gained lines before that.
            yield from self._open_if_new()
        self._is_first_look = False

    def close(self) -> None:
        if self._file:
            self._file.close()

    def _open_if_new(self) -> Iterator[Piece]:
        real = os.path.realpath(self.path)
        found = os.stat(real)
        is_allowed = not self._confined_to or real.startswith(os.path.join(self._confined_to, ""))
        is_open = self._file and os.path.samestat(found, os.fstat(self._file.fileno()))
        if is_open or not is_allowed or not stat.S_ISREG(found.st_mode):
            return
        self.close()
        self._file = None
        self._file, self._last_read, self._splitter = open(real, "rb", buffering=0), b"", LineSplitter()  # noqa: SIM115
        if self._is_first_look and found.st_size > _BACKLOG_BYTES:
            self._file.seek(-_BACKLOG_BYTES, os.SEEK_END)
        yield from self._read_new_lines()

    def _read_new_lines(self) -> Iterator[Piece]:
        file = self._file
        if file is None:
            return
        found = os.fstat(file.fileno())
        written = min(found.st_mtime, time.time()) if self._is_first_look else time.time()
        file.seek(-len(self._last_read), os.SEEK_CUR)
        if file.read(len(self._last_read)) != self._last_read:
            self._last_read, self._splitter = b"", LineSplitter()
            file.seek(0)
        if found.st_size - file.tell() > _MAX_READ_BYTES:
            file.seek(-_MAX_READ_BYTES, os.SEEK_END)
            yield Piece(written, "dropped")
        for _ in range(_MAX_READ_BYTES // _CHUNK):
            data = file.read(_CHUNK)
            if not data:
                break
            self._last_read = data[-_COMPARED_BYTES:]
            yield Piece(written, "text", self._splitter.feed(data).decode("utf-8", "replace"))
            if self._splitter.take_loss():
                yield Piece(written, "dropped")
