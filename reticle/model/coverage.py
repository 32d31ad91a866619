"""What a browser or a Node server ran, and which lines of a change that comes to."""

from typing import List, NamedTuple, Optional, Sequence

from reticle.record import Record
from reticle.schema import Json

NOT_RUN, RUN, UNSEEN = range(3)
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

    @property
    def size(self) -> int:
        return len(self.text) + len(self.marks) + len(self.source_map or b"")

    def add_counts(self, functions: List[Json]) -> None:
        """Add the counts that V8 gives, which are those since the last were taken.

        Ranges nest, and the innermost speaks for its part.
        """
        size = len(self.marks)
        marks = bytearray(size)
        ranges = [(span, function["isBlockCoverage"]) for function in functions for span in function["ranges"]]
        for span, has_blocks in sorted(ranges, key=lambda pair: (pair[0]["startOffset"], -pair[0]["endOffset"])):
            start, end = min(span["startOffset"], size), min(span["endOffset"], size)
            # Of a function that was compiled before counting began, it is known only that it was called.
            marks[start:end] = bytes([NOT_RUN if not span["count"] else RUN if has_blocks else UNSEEN]) * (end - start)
        merged = int.from_bytes(marks, "big") | int.from_bytes(self.marks, "big")
        self.marks = bytearray(merged.to_bytes(size, "big").translate(_KEEP_RUN))


class Version(NamedTuple):
    """What was measured of a file as it once was."""

    lines: List[int]  # A checksum of each.
    ran: Sequence[int] = ()  # Line numbers, from 1.
    missed: Sequence[int] = ()
    unseen: Sequence[int] = ()


class Coverage(Record):
    """Each entry is `file:line` or `file:from-to`."""

    ran: Sequence[str]
    missed: Sequence[str]
    unmeasured: Sequence[str]
    notes: Sequence[str] = ()
