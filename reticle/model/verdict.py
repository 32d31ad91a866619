"""What was found for one part of a claim, and the verdict on the whole."""

from enum import Enum
from typing import Any, Callable, Mapping, NamedTuple, Optional, Sequence, Tuple

from reticle.base.schema import Json
from reticle.model.event import Event
from reticle.model.trace import Wrote

YES, NO, UNKNOWN = "yes", "no", "unknown"


class Finding(NamedTuple):
    truth: str
    fact: str  # What was seen, worded so that it is still right under a `not`.
    certain: bool = False  # Waiting cannot change it.
    by_absence: bool = False  # It rests on something not having been seen.
    fresh: Optional[bool] = None  # True if the action made it so, False if it held before, None if neither applies.
    fleeting: bool = False  # It showed and went away.
    is_routine: bool = False  # Such as that nothing was logged. A yes that has more to tell leaves it out.
    stack: Sequence[str] = ()
    notes: Tuple[str, ...] = ()
    details: Mapping[str, Any] = {}
    subjects: Tuple[Event, ...] = ()  # The requests and console lines that the fact tells of.


class Reason(NamedTuple):
    """Why a verdict is what it is. `str` words it."""

    fact: str
    despite: str = ""  # What spoke for a yes.
    doubt: str = ""  # What keeps the fact from deciding.
    advice: str = ""
    subjects: Tuple[Event, ...] = ()  # The requests and console lines that it tells of.
    cause: str = ""  # What the server says of it.

    def __str__(self) -> str:
        said = ""
        for joint, part in (
            ("", self.fact),
            (", although ", self.despite),
            (", but ", self.doubt),
            ("; ", self.cause),
            ("; ", self.advice),
        ):
            said += (joint if said and part else "") + part
        return said

    def masked(self, mask: Callable[[str], str]) -> "Reason":
        return self._replace(
            fact=mask(self.fact), despite=mask(self.despite), doubt=mask(self.doubt), cause=mask(self.cause)
        )


class FaultKind(Enum):
    UNCAUGHT_ERROR = "uncaught error"
    FAILED_WRITE = "failed write"
    REFUSED_WRITE = "refused write"
    DOUBLED_INSERT = "doubled insert"
    FAILED_PAGE = "failed page"  # The page that the action led to got 400 or above.
    FAILED_READ = "failed read"  # It counts only beside a change that was rolled back.


class Fault(NamedTuple):
    """Something that went wrong in an action's own work."""

    kind: FaultKind
    subject: Event
    fact: str
    at: int  # The cursor at which it became known.
    stack: Sequence[str] = ()
    if_intended: Optional[Json] = None  # The predicate that names it.
    may_be_retried: bool = False  # A later write that worked could not be compared with it.


class Verdict(NamedTuple):
    verified: str
    reason: Reason
    final: bool = True  # Whether it may be given before the timeout.
    rule: str = ""
    stack: Sequence[str] = ()
    source: Optional[str] = None  # The `file:line` that the stack comes to.
    details: Mapping[str, Any] = {}
    notes: Sequence[str] = ()
    fault: Optional[Fault] = None  # The one that decided it.
    is_met: bool = False  # Whether the claim itself holds.
    wrote: Optional[Wrote] = None  # If that is known.
    changed: Sequence[str] = ()  # Of a no: the changed lines that ran, and the changed templates of its page.

    def masked(self, mask: Callable[[str], str]) -> "Verdict":
        details = {name: mask(value) if isinstance(value, str) else value for name, value in self.details.items()}
        return self._replace(reason=self.reason.masked(mask), details=details, notes=[*map(mask, self.notes)])

    def to_json(self) -> Json:
        told = {"verified": self.verified, "pass": self.verified == YES, "because": str(self.reason)}
        return {**told, **self.particulars()}

    def particulars(self) -> Json:
        """Return the keys that come only when they help."""
        if_intended = self.fault.if_intended if self.fault and self.is_met else None
        places = {"source": self.source, "changed": self.changed}
        told = {**places, "ifIntended": if_intended, "evidence": self.details, "notes": self.notes}
        wrote = {} if self.wrote is None else {"wrote": self.wrote}
        return {**wrote, **{name: value for name, value in told.items() if value}}
