"""What carries a user's data away, besides a first-party write."""

from typing import List, Union

from reticle.model.event import Message
from reticle.model.evidence import Evidence
from reticle.model.request import Request
from reticle.redact import raw
from reticle.verdict.writes import purposes
from reticle.verdict.writes.screen import Reader, holds

Carrier = Union[Request, Message]


def carriers_of(words: str, evidence: Evidence) -> List[Carrier]:
    """The action's WebSocket messages and third-party writes, such as to a hosted database, that sent these words."""
    site = evidence.site
    writes = [
        each
        for each in evidence.own(evidence.requests)
        if each.is_write and not (site.is_first_party(each.url) or site.ignores(each) or each.repeat)
        if not (purposes.may_be_incidental(each) or purposes.is_query(each)) and Reader([each]).is_data(words)
    ]
    messages = [each for each in evidence.own(evidence.of(Message)) if each.direction == "out"]
    return [*writes, *(each for each in messages if holds(raw(each.text).lower(), words.lower()))] if words else []
