"""What a browser or a Node server ran, and which lines of a change that comes to."""

import hashlib
import json
from collections import deque
from typing import Deque, Dict, Iterable, List, NamedTuple, Optional, Sequence, Tuple

from reticle.base.record import Record, internal
from reticle.base.schema import Json

NOT_RUN, RUN, UNSEEN = range(3)
_MAX_UNREAD = 200
_KEEP_RUN = bytes([NOT_RUN, RUN, UNSEEN, RUN]).ljust(256, b"\0")


class Script:
    """One version of a script that a page or a server loaded."""

    def __init__(self, url: str, text: str, length: int, loaded_at: float) -> None:
        self.url = url
        self.text = text
        self.loaded_at = loaded_at
        self.is_inline = False
        self.source_map: Optional[bytes] = None
        self.lost_its_map = False  # It names one that could not be had.
        self.marks = bytearray(length)  # One of the three above for each of its UTF-16 units.
        self.unread: Deque[Tuple[float, bytearray]] = deque(maxlen=_MAX_UNREAD)  # Each count's time and marks.

    @property
    def size(self) -> int:
        return len(self.text) + len(self.marks) + len(self.source_map or b"")

    def add_counts(self, functions: List[Json], at: float) -> None:
        """Add the counts that V8 gives, which are those since the last were taken.

        Ranges nest, and the innermost one decides.
        """
        size = len(self.marks)
        marks = bytearray(size)
        ranges = [(span, function["isBlockCoverage"]) for function in functions for span in function["ranges"]]
        for span, has_blocks in sorted(ranges, key=lambda pair: (pair[0]["startOffset"], -pair[0]["endOffset"])):
            start, end = min(span["startOffset"], size), min(span["endOffset"], size)
            # Of a function that was compiled before counting began, it is known only that it was called.
            if_called = RUN if has_blocks else UNSEEN
            marks[start:end] = bytes([if_called if span["count"] else NOT_RUN]) * (end - start)
        self.unread.append((at, marks))
        merged = int.from_bytes(marks, "big") | int.from_bytes(self.marks, "big")
        self.marks = bytearray(merged.to_bytes(size, "big").translate(_KEEP_RUN))


class Version(NamedTuple):
    """What was measured of a file as it once was."""

    lines: List[int]  # A checksum of each.
    ran: Sequence[int] = ()  # Line numbers, from 1.
    missed: Sequence[int] = ()
    unseen: Sequence[int] = ()


class Source:
    """One version of a file, as it was loaded."""

    def __init__(self, file: str, lines: List[int], runnable: List[int]) -> None:
        self.file = file
        self.lines = lines  # A checksum of each.
        self.runnable = runnable  # The numbers of those that can be seen to run.
        self.id = hashlib.sha256(json.dumps([file, lines, runnable]).encode()).hexdigest()[:12]
        self._elsewhere: Dict[str, Source] = {}

    def at(self, file: str) -> "Source":
        """Return the same under another name."""
        if file not in self._elsewhere:
            self._elsewhere[file] = Source(file, self.lines, self.runnable)
        return self._elsewhere[file]

    def version(self, ran: Iterable[int], unseen: Iterable[int] = ()) -> Version:
        ran, unseen = set(ran), set(unseen)
        return Version(self.lines, sorted(ran), sorted(set(self.runnable) - ran - unseen), sorted(unseen - ran))


class Tick(NamedTuple):
    """The lines of a source that ran shortly before some time."""

    at: float
    source: Source
    ran: Sequence[int]
    unseen: Sequence[int] = ()
    at_startup: Sequence[int] = ()  # Those of them that run as their file is loaded.


class Coverage(Record):
    """Each entry is `file:line` or `file:from-to`."""

    ran: Sequence[str]
    missed: Sequence[str]
    unmeasured: Sequence[str]
    notes: Sequence[str] = ()
    states: Dict[str, Dict[int, str]] = internal(default={})  # The same, by file and line.
