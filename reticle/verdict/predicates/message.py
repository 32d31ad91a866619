from typing import Optional

from reticle.base.record import key
from reticle.base.schema import brief
from reticle.compat import arguments
from reticle.model.event import Event, Message
from reticle.model.evidence import Evidence
from reticle.model.network.body import Body
from reticle.model.verdict import Finding
from reticle.verdict.claims.bases import EventPredicate, tally
from reticle.verdict.claims.search import request_has, search, url_has


class MessagePredicate(EventPredicate):
    """Such a message passed on a WebSocket or an event stream."""

    kind = "message"

    url_contains: Optional[str] = key(default=None, name="urlContains", aliases=arguments.URL_CONTAINS)
    direction: Optional[str] = key(default=None, choices=("in", "out"))
    contains: Optional[str] = key(default=None, may_be_blank=False)
    count: Optional[int] = None

    @property
    def is_negative(self) -> bool:
        return self.count == 0

    def expects_fault(self, fault: Event, affirmed: bool) -> bool:
        """Return whether it looks for the words with which a socket's answer tells of this refusal."""
        if not (
            isinstance(fault, Message) and affirmed != self.is_negative and self.contains and self.direction != "out"
        ):
            return False
        signs = [*fault.answer.messages, "error", "false"]
        is_telling = any(self.contains in sign or sign in self.contains for sign in signs)
        return is_telling and request_has(fault.reply, self.contains)

    def fits(self, message: Message) -> Optional[bool]:
        if self.direction not in (None, message.direction) or not url_has(message.url, self.url_contains or ""):
            return False
        return search(Body(message.text, message.cut), self.contains or "", request_has)

    def check(self, evidence: Evidence) -> Finding:
        fits = [self.fits(message) for message in evidence.window(evidence.of(Message), self.since)]
        what = " ".join(filter(None, ["message", self.direction, self.contains and f"with {brief(self.contains)}"]))
        return tally(what, self.count, fits.count(True), self.doubt("message", fits, evidence))
