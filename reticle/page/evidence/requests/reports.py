"""What the probe says of requests. Each `kind` is its name for the event."""

from typing import ClassVar, Dict, Optional, Sequence, Type

from reticle.base.record import Record, key


class Report(Record):
    kind: ClassVar[str]

    id: Optional[int] = None  # Of the request, within its document.


class Began(Report):
    kind = "request"

    n: int
    url: str
    method: str = "GET"
    via: str = "fetch"
    repeat: bool = False
    keepalive: bool = False
    parting: bool = False
    opaque: bool = False
    stack: Sequence[str] = ()

    @property
    def number(self) -> int:
        """Within its document. The probe's own requests have no id."""
        return self.id or -self.n


class Ours(Began):
    """One that the probe made itself, for a source map."""

    kind = "ours"


class Answered(Report):
    kind = "response"

    status: Optional[int] = None  # 0 if the page may not know it.
    url: Optional[str] = None  # Where redirects led.
    content_type: str = key(default="", name="contentType")
    forwarded: Optional[str] = None
    server_timing: Optional[str] = key(default=None, name="serverTiming")  # None if the page may not read it.
    error: Optional[str] = None
    aborted: bool = False
    left: bool = False  # It failed as its document was going.


class BodyText(Report):
    kind = "body"

    side: str
    text: str
    cut: bool = False


class Broke(Report):
    kind = "broke"

    error: str


class Streamed(Report):
    kind = "streamed"


class Wrapped(Report):
    """The answer that follows is that of the page's own wrapper of fetch() or XHR."""

    kind = "wrapped"


class Looked(Report):
    kind = "looked"

    aspect: str


class Named(Report):
    kind = "named"

    name: str


class Authorized(Report):
    """It is sent with an Authorization header."""

    kind = "authorized"


class Digested(Report):
    kind = "digest"

    digest: Optional[str] = None


class FormFields(Report):
    kind = "form"

    text: str
    cut: bool = False
    stack: Sequence[str] = ()


class Submitted(Report):
    kind = "submit"

    method: str
    url: str


class Loaded(Report):
    """A document or a script, as a tab with no wire learns of it."""

    kind = "loaded"

    url: str
    via: str
    status: Optional[int] = None
    redirected: bool = False


_OF_A_CALL = (Began, Ours, Answered, BodyText, Broke, Streamed, Wrapped, Looked, Named, Authorized, Digested)
REPORTS: Dict[str, Type[Report]] = {report.kind: report for report in (*_OF_A_CALL, FormFields, Submitted, Loaded)}
