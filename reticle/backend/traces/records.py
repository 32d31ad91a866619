"""What a tracer sends, as docs/tracer.md has it. Each `kind` is a record's `t`."""

from typing import Any, ClassVar, Dict, List, Optional, Sequence, Type

from reticle.base.record import Record, key
from reticle.model.event import cursor_at
from reticle.model.server import Frame


class Report(Record):
    kind: ClassVar[str]

    id: Optional[str] = None  # Its unit's id. None for work outside any.
    at: float = 0
    frames: Sequence[Any] = ()
    error: str = ""

    @property
    def cursor(self) -> int:
        return cursor_at(self.at)

    @property
    def places(self) -> List[Frame]:
        return [Frame(str(file), int(line), int(column)) for file, line, column in self.frames]


class State(Report):
    kind = "state"

    databases: Sequence[str] = ()
    gaps: Sequence[str] = ()


class Begin(Report):
    kind = "begin"

    method: str = ""
    path: str = ""
    digest: Optional[int] = None
    connection: Any = None
    opened_at: float = key(default=0, name="openedAt")


class Sql(Report):
    kind = "sql"

    connection: Any = None
    sql: str = ""
    op: str = ""
    table: str = ""
    values: Sequence[Any] = ()
    rows: Optional[int] = None
    times: int = 1
    values_cut: bool = key(default=False, name="valuesCut")
    open: bool = False
    aborts: bool = False


class Commit(Report):
    kind = "commit"

    connection: Any = None


class Rollback(Report):
    kind = "rollback"

    connection: Any = None
    closed: bool = False


class Thrown(Report):
    kind = "raised"

    key: Any = None
    how: str = ""
    type: str = ""
    message: str = ""


class Sent(Report):
    kind = "mail"

    to: Sequence[str] = ()
    subject: str = ""
    text: str = ""


class Http(Report):
    kind = "http"

    method: str = "GET"
    url: str = ""
    status: Optional[int] = None
    body: str = ""
    children: Sequence[str] = ()


class Stored(Report):
    kind = "stored"

    what: str = ""


class Rendered(Report):
    kind = "template"

    file: str = ""


class Gap(Report):
    kind = "gap"

    why: str = ""


class Answered(Report):
    kind = "answered"

    waiting: str = ""


class End(Report):
    kind = "end"


REPORTS: Dict[str, Type[Report]] = {report.kind: report for report in Report.__subclasses__()}
