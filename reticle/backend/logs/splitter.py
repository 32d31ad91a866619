"""Cuts a server's output into whole lines."""

import re

MAX_LINE_BYTES = 64 * 1024
_LINE_END = re.compile(rb"\r{1,2}\n|\r")  # A terminal adds a CR to a CR LF.


class LineSplitter:
    """Gives whole lines, of bounded length, from bytes that are cut anywhere. CR and CR LF become LF."""

    def __init__(self) -> None:
        self._rest = b""
        self._has_lost = False
        self._is_after_cr = False

    def feed(self, data: bytes) -> bytes:
        """Return the lines that these bytes complete. With no data, return the unfinished line too."""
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
        """Return whether the end of a line has been left out since this was last asked."""
        has_lost, self._has_lost = self._has_lost, False
        return has_lost
