"""What a browser ran, and which lines of a change that comes to."""

from typing import List, NamedTuple, Optional, Sequence

from reticle.record import Record

NOT_RUN, RUN, UNSEEN = range(3)


class Script:
    """One version of a script that a page loaded."""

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
