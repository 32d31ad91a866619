"""What a tracer sends to every daemon: lines of JSON, each under 256 KB. Each `kind` here is a record's `t`."""

from typing import Any, ClassVar, Dict, List, Optional, Sequence, Type

from reticle.base.record import Record, key
from reticle.model.event import cursor_at
from reticle.model.server import Frame


class Report(Record):
    kind: ClassVar[str]

    id: Optional[str] = None  # Its unit's id. None for work outside any.
    at: float = 0  # Seconds since the epoch.
    frames: Sequence[Any] = ()  # Up to 8 of the project's own, innermost first, each [file, line, column].
    error: str = ""

    @property
    def cursor(self) -> int:
        return cursor_at(self.at)

    @property
    def places(self) -> List[Frame]:
        return [Frame(str(file), int(line), int(column)) for file, line, column in self.frames]


class State(Report):
    """What holds for the whole process. It comes first, and again when it changes."""

    kind = "state"

    databases: Sequence[str] = ()
    gaps: Sequence[str] = ()


class Begin(Report):
    """A request has come, or a socket's message whose CRC-32 is `digest`."""

    kind = "begin"

    method: str = ""
    path: str = ""
    digest: Optional[int] = None
    connection: Any = None
    opened_at: float = key(default=0, name="openedAt")


class Sql(Report):
    """A statement ran. MongoDB gives `op` and `table` in place of `sql`."""

    kind = "sql"

    connection: Any = None
    sql: str = ""
    op: str = ""
    table: str = ""
    values: Sequence[Any] = ()
    rows: Optional[int] = None
    times: int = 1  # How many statements with this text are summed here.
    values_cut: bool = key(default=False, name="valuesCut")
    open: bool = False  # Whether a transaction is open after it.
    aborts: bool = False  # Whether its failure dooms that transaction.


class Commit(Report):
    """The driver committed a transaction, or failed to with `error`."""

    kind = "commit"

    connection: Any = None


class Rollback(Report):
    """The driver rolled a transaction back, perhaps because its connection `closed`."""

    kind = "rollback"

    connection: Any = None
    closed: bool = False


class Thrown(Report):
    """An exception. One object has one `key`, however often it is reported."""

    kind = "raised"

    key: Any = None
    how: str = ""
    type: str = ""
    message: str = ""


class Sent(Report):
    """A mail was handed over, or refused with `error`."""

    kind = "mail"

    to: Sequence[str] = ()
    subject: str = ""
    text: str = ""


class Http(Report):
    """A request to another service. `children` are its units there."""

    kind = "http"

    method: str = "GET"
    url: str = ""
    status: Optional[int] = None
    body: str = ""
    children: Sequence[str] = ()


class Stored(Report):
    """A file was written."""

    kind = "stored"

    what: str = ""


class Rendered(Report):
    """A template was rendered."""

    kind = "template"

    file: str = ""


class Gap(Report):
    """Something may have been stored unseen."""

    kind = "gap"

    why: str = ""


class Answered(Report):
    """The unit has been dealt with, and its work goes on."""

    kind = "answered"

    waiting: str = ""


class End(Report):
    """All the unit's work is over. Any later record is late."""

    kind = "end"


REPORTS: Dict[str, Type[Report]] = {report.kind: report for report in Report.__subclasses__()}
