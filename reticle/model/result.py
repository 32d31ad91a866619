"""What came of a step."""

from typing import NamedTuple, Optional, Sequence

from reticle.base.record import Record, internal
from reticle.base.schema import Json
from reticle.model.event import Outgoing
from reticle.model.trace import Wrote
from reticle.model.verdict import YES, Verdict


class Effects(Record):
    """What an action caused, in brief."""

    url: Optional[str] = None
    requests: Sequence[str] = ()
    errors: Sequence[str] = ()
    signals: Sequence[str] = ()
    pending: Sequence[str] = ()
    wrote: Optional[Json] = None


class ActedOn(NamedTuple):
    """What an action's target turned out to be."""

    role: str
    name: str
    is_secret: bool
    cut_at: int = 0  # Its maxlength, if that cut what was typed.


class Result(Record):
    """A command that has more to tell adds keys to this."""

    notes: Sequence[str] = ()
    since: Optional[int] = None
    verdict: Optional[Verdict] = internal(default=None)  # None if nothing was judged.
    effects: Optional[Effects] = internal(default=None)  # Those of an action with no claim.
    faulty_writes: Sequence[Outgoing] = internal(default=())  # Those that speak against an action with no claim.
    acted_on: Optional[ActedOn] = internal(default=None)
    rows: Optional[Wrote] = internal(default=None)  # Those that an action committed, if that is known.
    typed_into: Sequence[str] = internal(default=())  # The tables that got typed text.

    @property
    def failed(self) -> bool:
        return self.verdict is not None and self.verdict.verified != YES
