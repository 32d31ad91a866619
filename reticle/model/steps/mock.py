"""A rule by which requests are answered in the server's place."""

from typing import Any, Optional

from reticle.base.record import UNSET, Record, internal, key
from reticle.base.schema import refuse
from reticle.compat import arguments

MAX_DELAY_MS = 60_000


class Mock(Record):
    url_contains: str = key(name="urlContains", aliases=arguments.URL_CONTAINS)
    method: Optional[str] = None
    request_contains: Optional[str] = key(default=None, name="requestContains", may_be_blank=False)
    times: Optional[int] = key(default=None, least=1)
    status: Optional[int] = key(default=None, least=200, most=599)
    body: Any = UNSET
    content_type: Optional[str] = key(default=None, name="contentType")
    delay_ms: Optional[int] = key(default=None, name="delayMs", most=MAX_DELAY_MS)
    abort: bool = False
    pattern: str = internal(default="")  # A regular expression that the URL must fit too.

    def validate(self, where: str) -> None:
        if not (self.content_type or "").isprintable():
            raise refuse(f'"contentType" in {where} must be one line of text.')
        if self.abort and self.has_answer:
            raise refuse(f'{where} has both "abort" and an answer. Keep one.')

    @property
    def has_answer(self) -> bool:
        return self.status is not None or self.body is not UNSET or self.content_type is not None

    @property
    def only_delays(self) -> bool:
        """A rule with nothing but a delay lets the real request through, late."""
        return self.delay_ms is not None and not self.abort and not self.has_answer
