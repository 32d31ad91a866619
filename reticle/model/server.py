"""What the app's own server printed."""

from typing import NamedTuple, Optional, Sequence

from reticle.model.event import Event
from reticle.redact import excerpt_of_ends

_END_CHARACTERS = 1500


class Frame(NamedTuple):
    file: str  # As the server wrote it, which may be a path in a container or a bundle.
    line: int
    column: int = 1
    code: str = ""  # The line's text, where the traceback gives it.


class Place(NamedTuple):
    """Where a frame is in the project."""

    file: str  # From the project folder.
    line: Optional[int] = None

    def __str__(self) -> str:
        return self.file if self.line is None else f"{self.file}:{self.line}"


class Traceback(NamedTuple):
    exception: str
    frames: Sequence[Frame]  # The innermost is first.
    cause: str = ""  # The other end of a chain of exceptions.


class ServerLine(Event):
    """One entry of the output. A traceback is one, with the line that announces it."""

    kind = "server"

    level: str
    text: str
    cut: bool = False
    may_be_error: bool = False  # It names no level that we know, and has a word such as "failed".
    folder: str = ""  # Where the server runs.
    path: Optional[str] = None  # Of the request that it names.
    status: Optional[int] = None  # That request's, if it is a line of an access log.
    traceback: Optional[Traceback] = None

    @property
    def excerpt(self) -> str:
        """Its two ends, where a traceback has its exception and its innermost frames."""
        return excerpt_of_ends(self.text, _END_CHARACTERS)
