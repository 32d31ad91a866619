"""Reads the whole lines that have been added to a file."""

from pathlib import Path
from typing import List


class Tail:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._offset = 0

    def read(self) -> List[bytes]:
        """Return the new lines. A file that has been emptied is read from its start."""
        try:
            size = self._path.stat().st_size
            if size == self._offset:
                return []
            with self._path.open("rb") as file:
                self._offset = file.seek(self._offset if self._offset < size else 0)
                whole, newline, _ = file.read().rpartition(b"\n")
        except OSError:
            return []
        self._offset += len(whole + newline)
        return whole.split(b"\n") if newline else []
