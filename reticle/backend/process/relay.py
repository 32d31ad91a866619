"""Stands between a child and its output. `reticle run` loads this, so it is light and uses threads, not gevent."""

import contextlib
import errno
import os
import sys
import threading
import time
from typing import Callable, Optional

_CHUNK = 65536
_QUIET_SECONDS = 0.05
_MOST_BUFFERED_BYTES = 2**20  # By a pipe or a terminal.
_READER_HAS_GONE = (errno.EPIPE, errno.ECONNRESET, errno.EIO, errno.EINVAL)  # The last is Windows' word for it.


class Relay:
    """The child writes to `inlet`. All of it goes to `keep`, and unchanged to the descriptor `outlet`."""

    def __init__(self, keep: Callable[[bytes], None], outlet: Optional[int], as_terminal: bool) -> None:
        self._keep = keep
        self._outlet = outlet
        self._is_terminal = as_terminal and sys.platform != "win32"
        self._source, self.inlet = _open_terminal() if self._is_terminal else os.pipe()
        self._idle_since: Optional[float] = None
        self._idle_seconds = 0.0  # In the waits that have ended.
        self._bytes_read = 0
        self._thread: threading.Thread  # Made by `start`, as one that was made before a fork cannot start after it.
        self.copy_size()

    def start(self) -> None:
        """Call this once the child has its own copy of `inlet`."""
        os.close(self.inlet)
        self._thread = threading.Thread(target=self._pass_on, daemon=True)
        self._thread.start()

    def close_source(self) -> None:
        """Call this in place of `start` if a fork of this process does the relaying."""
        os.close(self._source)

    @property
    def is_open(self) -> bool:
        return self._thread.is_alive()

    def copy_size(self) -> bool:
        """Give the child's terminal the size of the real one. Say whether that changed it."""
        if sys.platform == "win32" or not self._is_terminal or self._outlet is None:
            return False
        import fcntl
        import termios

        with contextlib.suppress(OSError):
            ours, theirs = (fcntl.ioctl(end, termios.TIOCGWINSZ, bytes(8)) for end in (self.inlet, self._outlet))
            fcntl.ioctl(self.inlet, termios.TIOCSWINSZ, theirs)
            return ours != theirs
        return False

    def drain(self) -> None:
        """Wait until all that has been written so far is passed on. A process that was left behind may write on."""
        most_idle, most_read = self._time_idle() + _QUIET_SECONDS, self._bytes_read + _MOST_BUFFERED_BYTES
        while self.is_open and self._time_idle() < most_idle and self._bytes_read < most_read:
            self._thread.join(_QUIET_SECONDS / 5)

    def join(self) -> None:
        self._thread.join()

    def _pass_on(self) -> None:
        # A terminal ends with an error. So does an outlet that was closed, and the child then learns of that.
        with contextlib.suppress(OSError):
            for data in iter(self._read, b""):
                self._keep(data)
                self._write(data)
        self._keep(b"")
        os.close(self._source)

    def _read(self) -> bytes:
        self._idle_since = time.monotonic()
        data = os.read(self._source, _CHUNK)
        self._idle_since, self._idle_seconds = None, self._time_idle()
        self._bytes_read += len(data)
        return data

    def _time_idle(self) -> float:
        """Return how long it has waited for the child in all."""
        seconds, since = self._idle_seconds, self._idle_since
        return seconds if since is None else seconds + time.monotonic() - since

    def _write(self, data: bytes) -> None:
        while data and self._outlet is not None:
            try:
                data = data[os.write(self._outlet, data) :]
            except BlockingIOError:  # Node leaves a terminal that it shares with us non-blocking.
                time.sleep(0.005)
            except OSError as error:
                if error.errno in _READER_HAS_GONE:
                    raise
                return  # A full disk loses these bytes, and may take the next.


def _open_terminal() -> "tuple[int, int]":
    """Return both ends of a raw pseudo-terminal. The real terminal behind it translates line ends."""
    import tty

    source, inlet = os.openpty()
    tty.setraw(inlet)
    return source, inlet
