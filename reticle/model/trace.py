"""What the app's server did for a page, as the tracer in it saw."""

from typing import Any, Mapping, NamedTuple, Optional, Sequence

from reticle.base.record import internal
from reticle.model.event import Outgoing
from reticle.model.network.request import READ_METHODS
from reticle.model.server import Frame

SELECT = "select"
WRITE_OPS = ("insert", "update", "delete")
# What became of a statement.
OPEN, COMMITTED, ROLLED_BACK, ABANDONED, FAILED = "open", "committed", "rolled back", "never committed", "failed"
# How an exception was met, from the least to the worst.
SWALLOWED, LOGGED, UNCAUGHT = "swallowed", "logged", "uncaught"

MAX_TEMPLATES = 200  # Of one request. A tracer sends no more.

Wrote = Mapping[str, Mapping[str, int]]  # The rows that were committed, by table and operation.


class ServerWork(Outgoing):
    """One thing that the server did. Its `ended` is when it was known how that went."""

    unit: str = ""  # The id of the request or the message that it was done for.
    carrier: Optional[Outgoing] = internal(default=None)  # That request or message, as the page sent it.
    frames: Sequence[Frame] = ()
    values: Sequence[Any] = ()
    error: str = ""

    @property
    def blamed_frames(self) -> Sequence[Frame]:
        return self.frames


class Statement(ServerWork):
    kind = "db"

    op: str
    tables: Sequence[str] = ()  # The one that it writes to is first.
    sql: str = ""
    rows: Optional[int] = None
    times: int = 1  # Past a limit, statements with one text are summed, and lose their values.
    lacks_values: bool = False  # Some were too long, or too many, to be kept.
    fate: str = OPEN
    undone_at: Sequence[Frame] = ()  # The line that failed or rolled back, and took this statement with it.
    cause: str = ""  # The error that did.

    @property
    def table(self) -> str:
        return self.tables[0] if self.tables else "?"

    @property
    def is_write(self) -> bool:
        return self.op in WRITE_OPS

    @property
    def has_stored(self) -> bool:
        return self.is_write and self.fate == COMMITTED and self.rows != 0

    @property
    def blamed_frames(self) -> Sequence[Frame]:
        return self.undone_at or self.frames


class Raised(ServerWork):
    """An exception. `error` is its type and its message."""

    kind = "raised"

    how: str


class Mail(ServerWork):
    kind = "mail"

    to: Sequence[str] = ()
    subject: str = ""
    text: str = ""


class ServiceCall(ServerWork):
    """A request that the server made of another service."""

    kind = "call"

    method: str
    url: str
    status: Optional[int] = None

    @property
    def is_write(self) -> bool:
        return self.method not in READ_METHODS

    @property
    def went_wrong(self) -> bool:
        return bool(self.error) or (self.status or 0) >= 400


class Served(NamedTuple):
    """One of the page's requests or messages, and how much is known of what the server did for it."""

    carrier: Outgoing
    gap: str = ""  # Why something may have been stored unseen.
    is_running: bool = False
    ended: int = 0  # The cursor at which the last of that work ended.
    has_database: bool = False
    stored: Sequence[str] = ()  # What it stored outside a database, such as a file.


class Trace(NamedTuple):
    is_on: bool = False  # Whether the page's server is known to have a tracer.
    served: Sequence[Served] = ()
    work: Sequence[ServerWork] = ()
