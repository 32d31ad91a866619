"""Cutting a byte stream into lines, without ever holding one that is too long."""

from typing import List, Optional


class LineSplitter:
    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._line: Optional[bytearray] = bytearray()  # None while the rest of a long line is skipped.

    def feed(self, chunk: bytes) -> List[Optional[bytes]]:
        """Return the lines that this chunk ends, but for blank ones. None stands for a line over the limit."""
        lines: List[Optional[bytes]] = []
        for index, piece in enumerate(chunk.split(b"\n")):
            if index:
                if self._line and not self._line.isspace():
                    lines.append(bytes(self._line))
                self._line = bytearray()
            if self._line is not None:
                self._line += piece
                if len(self._line) > self._limit:
                    self._line = None
                    lines.append(None)
        return lines
