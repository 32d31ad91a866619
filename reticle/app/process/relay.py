"""Stands between a child and its output. `reticle run` loads this, so it is light and uses threads, not gevent."""

import contextlib
import os
import sys
import threading
import time
from typing import Callable, Optional

_CHUNK = 65536
_QUIET_SECONDS = 0.05


class Relay:
    """The child writes to `inlet`. All of it goes to `keep`, and unchanged to the descriptor `outlet`."""

    def __init__(self, keep: Callable[[bytes], None], outlet: Optional[int], as_terminal: bool) -> None:
        self._keep = keep
        self._outlet = outlet
        self._is_terminal = as_terminal and sys.platform != "win32"
        self._source, self.inlet = _open_terminal() if self._is_terminal else os.pipe()
        self._idle_since: Optional[float] = None
        self._thread = threading.Thread(target=self._pass_on, daemon=True)
        self.copy_size()

    def start(self) -> None:
        """Call this once the child has its own copy of `inlet`."""
        os.close(self.inlet)
        self._thread.start()

    def copy_size(self) -> bool:
        """Give the child's terminal the size of the real one. Say whether that changed it."""
        if sys.platform == "win32" or not self._is_terminal or self._outlet is None:
            return False
        import fcntl
        import termios

        with contextlib.suppress(OSError):
            ours, theirs = (fcntl.ioctl(each, termios.TIOCGWINSZ, bytes(8)) for each in (self._source, self._outlet))
            fcntl.ioctl(self._source, termios.TIOCSWINSZ, theirs)
            return ours != theirs
        return False

    def drain(self) -> None:
        """Wait until all that was written has been passed on. A process that was left behind may hold `inlet` open."""
        began = time.monotonic()
        while self._thread.is_alive():
            idle_since = self._idle_since
            if idle_since is not None and time.monotonic() - max(began, idle_since) > _QUIET_SECONDS:
                return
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
        self._idle_since = None
        return data

    def _write(self, data: bytes) -> None:
        while data and self._outlet is not None:
            try:
                data = data[os.write(self._outlet, data) :]
            except BlockingIOError:  # Node leaves a terminal that it shares with us non-blocking.
                time.sleep(0.005)


def _open_terminal() -> "tuple[int, int]":
    """It passes bytes as they are, as the real terminal behind it translates line ends."""
    import tty

    source, inlet = os.openpty()
    tty.setraw(inlet)
    return source, inlet
